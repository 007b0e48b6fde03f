/*
 * Reports on soft, weak, final and phantom references. See hprof_heap_references(3). Include
 * <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_REFERENCES_H
#define HPROF_HEAP_REFERENCES_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

enum hprof_reference_kind {
    HPROF_REFERENCE_SOFT = 0,
    HPROF_REFERENCE_WEAK = 1,
    HPROF_REFERENCE_FINAL = 2,
    HPROF_REFERENCE_PHANTOM = 3,
};

struct hprof_reference_row {
    enum hprof_reference_kind kind;
    uint64_t count, cleared; /* reference objects, reachable or not */
    uint64_t queued;         /* HPROF_ABSENT if the runtime has no queues */
    /* What would be freed if all references of this kind, and no others, were cleared. */
    uint64_t held, held_objects;
    /* The bytes that this kind reaches and no stronger kind does, regardless of weaker kinds. */
    uint64_t kept;
    uint64_t processed, nanoseconds; /* as the collector recorded them, or HPROF_ABSENT */
};

/* The objects of one class that are alive only because they wait for their finalizer. */
struct hprof_finalizer_row {
    const struct hprof_class *cls;
    uint64_t count;
    uint64_t queued; /* those that the collector has found so far, or HPROF_ABSENT */
    uint64_t shallow, retained;
};

typedef bool hprof_reference_fn(void *context, const struct hprof_reference_row *row);
typedef bool hprof_finalizer_fn(void *context, const struct hprof_finalizer_row *row);

/* Visits one row for each kind, strongest first. */
HPROF_API enum hprof_status hprof_heap_references(struct hprof_heap *heap,
                                                  hprof_reference_fn *visit, void *context);
/* Visits the finalizer backlog of the matching classes, most retained bytes first. */
HPROF_API enum hprof_status hprof_heap_finalizers(struct hprof_heap *heap,
                                                  const struct hprof_query *query,
                                                  hprof_finalizer_fn *visit, void *context);
/* Returns a static string such as "soft", or NULL for a value that is not in the enum. */
HPROF_API const char *hprof_reference_kind_name(enum hprof_reference_kind kind);

HPROF_END_DECLS
#endif
