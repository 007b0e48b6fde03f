/*
 * Who holds some objects, and what clearing references would free. Include <hprof/heap.h>.
 *
 * A *reference* is an edge as a programmer would name it, such as "shop.Cart.items". A *holder* of
 * some objects is a reference that must be cleared before they can be freed. Their holders together
 * are a cut between the roots and the objects, with no member to spare.
 */
#ifndef HPROF_HEAP_HOLDERS_H
#define HPROF_HEAP_HOLDERS_H

#include <hprof/heap/path.h>
#include <hprof/heap/tree.h>

HPROF_BEGIN_DECLS

/* Each comment shows how a reference of that kind is spelled. */
enum hprof_holder_kind {
    HPROF_HOLDER_FIELD = 0,        /* shop.Cart.items, in every instance */
    HPROF_HOLDER_STATIC = 1,       /* shop.App.CACHE */
    HPROF_HOLDER_THREAD_LOCAL = 2, /* thread-local shop.App.CONTEXT */
    HPROF_HOLDER_VARIABLE = 3,     /* #'shop.core/cache in Clojure, or module.name in Python */
    HPROF_HOLDER_LOCAL = 4,        /* local in shop.App.run */
    HPROF_HOLDER_THREAD = 5,       /* thread in shop.App.run */
    HPROF_HOLDER_ROOT = 6,         /* jni-global root */
};

struct hprof_holder {
    const char *reference;
    enum hprof_holder_kind kind;
    uint64_t count; /* so many of the objects were found through it; others may be there too */
    /* The bytes that clearing only this reference frees. hprof_heap_holders() leaves it absent. */
    uint64_t frees_alone;
    const char *path; /* such as "App.CACHE (Cache) -> entries (HashMap)" */
    const struct hprof_step *const *steps;
    size_t step_count;
    bool has_more; /* clearing all that are listed is not enough, because the search gave up */
};

struct hprof_holder_query {
    size_t size;
    /* One of these two gives the objects. The glob is as in struct hprof_query. */
    uint64_t id;
    const char *class_glob;
    /*
     * These references count as cleared. Each is spelled as a holder's is, with or without the
     * package. One that matches no reference, or several, is HPROF_ERROR_NOT_FOUND.
     */
    const char *const *cleared;
    size_t cleared_count;
    uint64_t limit; /* the maximum number of rows, or of steps in one path; default: all */
    bool no_values; /* as in struct hprof_query */
    HPROF_END_OF_RELEASE(uint64_t);
};

typedef bool hprof_holder_fn(void *context, const struct hprof_holder *holder);

/* Visits all holders of the objects, each with a path through it to one of them. */
HPROF_API enum hprof_status hprof_heap_holders(struct hprof_heap *heap,
                                               const struct hprof_holder_query *query,
                                               hprof_holder_fn *visit, void *context);
/*
 * Visits the path to the object, or the merged paths to the class's objects, that remain once the
 * references are cleared. The steps are those of hprof_heap_path() and hprof_heap_merged_paths().
 */
HPROF_API enum hprof_status hprof_heap_remaining_paths(struct hprof_heap *heap,
                                                       const struct hprof_holder_query *query,
                                                       hprof_step_fn *visit, void *context);
/*
 * Visits what is freed once the references are cleared, by class and with the most bytes first. If
 * the query also gives objects, those count as freed too.
 */
HPROF_API enum hprof_status hprof_heap_freed(struct hprof_heap *heap,
                                             const struct hprof_holder_query *query,
                                             hprof_portion_fn *visit, void *context);

HPROF_END_DECLS
#endif
