/* The dump's roots, and the edges that they add to the graph. */
#ifndef HP_HEAP_INDEX_ROOTS_H
#define HP_HEAP_INDEX_ROOTS_H

#include "graph/graph.h"
#include "heap/object.h"

/* Root number `index`, in file order and below heap->summary.roots. */
struct hprof_root hp_root_at(const struct hprof_heap *heap, uint64_t index);

/* Whether such a root is an edge from its thread. */
static inline bool hp_root_is_local(enum hprof_root_kind kind)
{
    return kind == HPROF_ROOT_JAVA_FRAME || kind == HPROF_ROOT_JNI_LOCAL ||
           kind == HPROF_ROOT_NATIVE_STACK || kind == HPROF_ROOT_THREAD_BLOCK;
}

/* Fills heap->threads, once. */
bool hp_map_threads(struct hprof_heap *heap);
/* After that: the node that a root hangs from, which is its thread's or the virtual root's. */
uint32_t hp_root_holder(const struct hprof_heap *heap, const struct hprof_root *root);

struct hp_root_edges {
    HP_LIST(uint64_t) list; /* holder << 32 | target: sorted, and each once */
    uint64_t dangling;
};

/* The caller frees edges->list.items, even on failure. */
bool hp_list_root_edges(struct hprof_heap *heap, struct hp_root_edges *edges);

/* The index of the first edge that is not below this one. */
static inline size_t hp_root_edge_index(const struct hp_root_edges *edges, uint64_t holder,
                                        uint32_t target)
{
    return hp_count_below(edges->list.items, edges->list.count, sizeof(uint64_t),
                          holder << 32 | target);
}

static inline bool hp_may_lack_roots(const struct hprof_heap *heap)
{
    return heap->summary.damaged || heap->dialect == HP_DIALECT_SERVICEABILITY;
}

/*
 * For such a dump, with HP_PART_SHAPES: where its roots are lost, or miss much of it, appends
 * stand-ins to the root's list, which has room for every node. Sets `*end` behind it.
 */
bool hp_infer_roots(struct hprof_heap *heap, const struct hp_graph *graph, uint32_t **end);

#endif
