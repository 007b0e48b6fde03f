/*
 * Finds leak suspects, which retain an unusually large share of the heap. Include <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_LEAKS_H
#define HPROF_HEAP_LEAKS_H

#include <hprof/heap/holders.h>

HPROF_BEGIN_DECLS

enum hprof_suspect_kind {
    HPROF_SUSPECT_OBJECT = 0,  /* a single object retains the memory */
    HPROF_SUSPECT_GROUP = 1,   /* objects that have no single owner, mostly of one class */
    HPROF_SUSPECT_LOADERS = 2, /* dead class loaders of one class */
};

struct hprof_suspect {
    enum hprof_suspect_kind kind;
    const struct hprof_object *object; /* for a group, one of its members */
    uint64_t count;          /* the number of members of that class; 1 for a single object */
    uint64_t retained;       /* its bytes, none of which is part of another suspect */
    const char *description; /* a few sentences for people; the wording may change */
    /* The path to the accumulation point, such as "App.CACHE -> entries -> table". */
    const char *path;
    /* The same path with its objects. The last step is the accumulation point. */
    const struct hprof_step *const *steps;
    size_t step_count;
    /* The classes that make up most of `retained`, most bytes first. */
    const struct hprof_portion *const *contents;
    size_t content_count;
    /* The references that must all be cleared to free it, the one that owns most of it first. */
    const struct hprof_holder *const *holders;
    size_t holder_count;
    /* What clearing them all frees, which may include other suspects. Absent without holders. */
    uint64_t frees_all;
};

typedef bool hprof_suspect_fn(void *context, const struct hprof_suspect *suspect);

/*
 * Visits the suspects, most retained bytes first. A healthy heap has none. The query's class glob
 * is ignored.
 */
HPROF_API enum hprof_status hprof_heap_leaks(struct hprof_heap *heap,
                                             const struct hprof_query *query,
                                             hprof_suspect_fn *visit, void *context);

HPROF_END_DECLS
#endif
