/* Explains why an object is alive, and what refers to it. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_PATH_H
#define HPROF_HEAP_PATH_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

enum hprof_via_kind {
    HPROF_VIA_ROOT = 0,      /* a root of the dump; a thread's locals come after that thread */
    HPROF_VIA_FIELD = 1,     /* a field of an instance */
    HPROF_VIA_STATIC = 2,    /* a static field of a class */
    HPROF_VIA_ELEMENT = 3,   /* an element of an array, or one of an object's items */
    HPROF_VIA_ATTRIBUTE = 4, /* one of an object's attributes */
    HPROF_VIA_KEY = 5,       /* the key of one of an object's entries */
    HPROF_VIA_VALUE = 6,     /* the value of one of an object's entries */
    HPROF_VIA_CLASS = 7,     /* from an object to its class */
    HPROF_VIA_SUPER = 8,     /* this kind and those below lead from a class */
    HPROF_VIA_LOADER = 9,
    HPROF_VIA_SIGNERS = 10,
    HPROF_VIA_DOMAIN = 11,
    /* From a class or a ClassValue, for a field of java.lang.Class that the dump lacks. */
    HPROF_VIA_INFERRED = 12,
};

/* An object, and the reference that leads to it. */
struct hprof_step {
    uint64_t depth;                    /* 0 for the object that a root refers to */
    const struct hprof_object *object; /* in merged paths, one of `objects` */
    const char *label;                 /* such as a string's text or a map's size; or NULL */
    enum hprof_via_kind kind;
    const char *via;      /* `table`, `[3]`, `["key"]`, `<class>`, or a root in words */
    const char *weakness; /* "soft", "weak", "final" or "phantom"; NULL if it is strong */
    /* These three are set for HPROF_VIA_ROOT. The thread and the frame may be NULL. */
    enum hprof_root_kind root;
    const char *thread, *frame;
    uint64_t skipped; /* the number of steps that are omitted before this one */
    uint64_t objects; /* the number of objects merged into this step; otherwise 1 */
    uint64_t count;   /* the number of matching objects reached through it; otherwise 1 */
};

typedef bool hprof_step_fn(void *context, const struct hprof_step *step);

/*
 * Visits the steps of a shortest strong path to the object, beginning at the root. If there is no
 * strong path, it gives one through a weak reference. An unreachable object has no steps. If the
 * path has more steps than the query's limit, runs of one class are omitted first, and then the
 * middle of the path.
 */
HPROF_API enum hprof_status hprof_heap_path(struct hprof_heap *heap, uint64_t id,
                                            const struct hprof_query *query, hprof_step_fn *visit,
                                            void *context);
/*
 * Visits the paths to all reachable objects of the matching classes, merged by class and field into
 * a tree. Each step comes before its children, which are sorted by count, highest first. The limit
 * keeps the steps with the highest counts.
 */
HPROF_API enum hprof_status hprof_heap_merged_paths(struct hprof_heap *heap,
                                                    const struct hprof_query *query,
                                                    hprof_step_fn *visit, void *context);
/*
 * Visits what refers to an object. Its roots come first, and for them `object` is the thread or
 * NULL. Reachable objects follow, most retained bytes first, and then unreachable ones. `via` is
 * the reference to `id`, and `count` is the number of all referrers regardless of the limit.
 */
HPROF_API enum hprof_status hprof_heap_referrers(struct hprof_heap *heap, uint64_t id,
                                                 const struct hprof_query *query,
                                                 hprof_step_fn *visit, void *context);

HPROF_END_DECLS
#endif
