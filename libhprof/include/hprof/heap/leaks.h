/* What holds an outsized share of the heap. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_LEAKS_H
#define HPROF_HEAP_LEAKS_H

#include <hprof/heap/path.h>
#include <hprof/heap/tree.h>

HPROF_BEGIN_DECLS

enum hprof_suspect_kind {
    HPROF_SUSPECT_OBJECT = 0,  /* one object retains it */
    HPROF_SUSPECT_GROUP = 1,   /* objects that have no single owner, mostly of one class */
    HPROF_SUSPECT_LOADERS = 2, /* class loaders that repeat one another's classes */
};

struct hprof_suspect {
    enum hprof_suspect_kind kind;
    const struct hprof_object *object; /* for a group, one of its members */
    uint64_t count;                    /* of the members of that class; 1 for an object */
    uint64_t retained;                 /* a part of the reachable bytes */
    const char *description;           /* one or two sentences for people; the wording may change */
    const char *path; /* to where the memory piles up, such as "App.CACHE -> entries -> table" */
    /* The same path with its objects. The last is where the memory piles up. */
    const struct hprof_step *const *steps;
    size_t step_count;
    /* The classes that make up most of `retained`, most bytes first. */
    const struct hprof_portion *const *contents;
    size_t content_count;
};

typedef bool hprof_suspect_fn(void *context, const struct hprof_suspect *suspect);

/* The suspects, most retained bytes first. A healthy heap has none. The class glob is ignored. */
HPROF_API enum hprof_status hprof_heap_leaks(struct hprof_heap *heap,
                                             const struct hprof_query *query,
                                             hprof_suspect_fn *visit, void *context);

HPROF_END_DECLS
#endif
