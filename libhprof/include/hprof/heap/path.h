/* Why an object is alive, and who refers to it. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_PATH_H
#define HPROF_HEAP_PATH_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

enum hprof_via_kind {
    HPROF_VIA_ROOT = 0,      /* a root of the dump; a thread's locals come behind that thread */
    HPROF_VIA_FIELD = 1,     /* of an instance */
    HPROF_VIA_STATIC = 2,    /* of a class */
    HPROF_VIA_ELEMENT = 3,   /* of an array, or one of an object's items */
    HPROF_VIA_ATTRIBUTE = 4, /* of an object's attributes */
    HPROF_VIA_KEY = 5,       /* of an object's entries */
    HPROF_VIA_VALUE = 6,     /* likewise */
    HPROF_VIA_CLASS = 7,     /* from an object to its class */
    HPROF_VIA_SUPER = 8,     /* this and the rest: from a class */
    HPROF_VIA_LOADER = 9,
    HPROF_VIA_SIGNERS = 10,
    HPROF_VIA_DOMAIN = 11,
};

/* An object, and the reference that leads to it. */
struct hprof_step {
    uint64_t depth;                    /* 0 for what a root names */
    const struct hprof_object *object; /* in merged paths, one of `objects` */
    const char *label;                 /* such as a string's text or a map's size; or NULL */
    enum hprof_via_kind kind;
    const char *via;           /* `table`, `[3]`, `["key"]`, `<class>`, or a root in words */
    const char *weakness;      /* "soft", "weak", "final" or "phantom"; NULL where it is strong */
    enum hprof_root_kind root; /* for HPROF_VIA_ROOT, as are the next two, which may be NULL */
    const char *thread, *frame;
    uint64_t skipped; /* so many steps before this one are left out */
    uint64_t objects; /* how many are merged in this step; else 1 */
    uint64_t count;   /* how many of the objects asked for are reached through it; else 1 */
};

typedef bool hprof_step_fn(void *context, const struct hprof_step *step);

/*
 * A shortest strong path, from the root on; failing that, one through a weak reference; for an
 * unreachable object, nothing. Where it has more steps than the query's limit, runs of one class
 * and then its middle are left out.
 */
HPROF_API enum hprof_status hprof_heap_path(struct hprof_heap *heap, uint64_t id,
                                            const struct hprof_query *query, hprof_step_fn *visit,
                                            void *context);
/*
 * The paths to all reachable objects of the matching classes, merged by class and field into a
 * tree. A step comes before those below it, the highest count first; the limit keeps the highest
 * counts.
 */
HPROF_API enum hprof_status hprof_heap_merged_paths(struct hprof_heap *heap,
                                                    const struct hprof_query *query,
                                                    hprof_step_fn *visit, void *context);
/*
 * Who refers to an object: first its roots, where `object` is the thread or NULL; then reachable
 * objects, most retained bytes first; then the others. `via` is the reference to `id`, and `count`
 * the number of all referrers, whatever the limit.
 */
HPROF_API enum hprof_status hprof_heap_referrers(struct hprof_heap *heap, uint64_t id,
                                                 const struct hprof_query *query,
                                                 hprof_step_fn *visit, void *context);

HPROF_END_DECLS
#endif
