/*
 * The dump's roots. A root on a thread's stack is an edge from that thread, where the thread is in
 * the dump. Every other root is an edge from the virtual root. index/root_edges.h lists the edges.
 */
#ifndef HP_MODEL_ROOTS_H
#define HP_MODEL_ROOTS_H

#include "model/heap.h"

/* Decodes a root. They are numbered in file order, below heap->file.root_records.count. */
struct hprof_root hp_root_at(const struct hprof_heap *heap, uint64_t number);

/* Whether a root of this kind is an edge from its thread. */
static inline bool hp_root_is_local(enum hprof_root_kind kind)
{
    return kind == HPROF_ROOT_JAVA_FRAME || kind == HPROF_ROOT_JNI_LOCAL ||
           kind == HPROF_ROOT_NATIVE_STACK || kind == HPROF_ROOT_THREAD_BLOCK;
}

/* Whether a root of this kind names a frame. */
static inline bool hp_root_has_frame(enum hprof_root_kind kind)
{
    return kind == HPROF_ROOT_JAVA_FRAME || kind == HPROF_ROOT_JNI_LOCAL ||
           kind == HPROF_ROOT_JNI_MONITOR;
}

/* Whether a root of this kind names the thread on whose stack it lies. */
static inline bool hp_root_is_on_stack(enum hprof_root_kind kind)
{
    return hp_root_is_local(kind) || hp_root_has_frame(kind);
}

/* Whether the dump may have lost roots or never had them, so that some have to be inferred. */
static inline bool hp_may_lack_roots(const struct hprof_heap *heap)
{
    return heap->summary.damaged || heap->dialect == HP_DIALECT_SERVICEABILITY;
}

#endif
