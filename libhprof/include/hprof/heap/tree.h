/* The dominator tree, and the retained set of a group of objects. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_TREE_H
#define HPROF_HEAP_TREE_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

enum hprof_grouping {
    HPROF_GROUP_BY_CLASS = 0,
    HPROF_GROUP_BY_PACKAGE = 1,
    HPROF_GROUP_BY_LOADER = 2,
};

struct hprof_tree_query {
    size_t size;
    uint64_t id;    /* the object at the top; default: the virtual root */
    uint64_t limit; /* the number of largest branches to keep, with the top; default: all */
    uint64_t depth; /* levels below the top; default: all */
    enum hprof_grouping grouping;
    bool no_values; /* as in struct hprof_query */
    HPROF_END_OF_RELEASE(uint64_t);
};

/* The objects of one class, package or loader whose dominators are all in the parent branch. */
struct hprof_branch {
    uint64_t depth;                    /* 0 for the top */
    const struct hprof_object *object; /* the one that retains most; NULL for the virtual root */
    const char *name;                  /* of the class, package or loader; "class X" for X itself */
    uint64_t count;
    uint64_t shallow;  /* of these objects */
    uint64_t retained; /* of these objects and all branches below, even omitted ones */
    uint64_t omitted;  /* the part of `retained` that is in omitted child branches */
    bool chained;      /* a chain or tree of objects is collapsed into this branch */
    /*
     * These are set for a single object, and may be NULL. `via` is its dominator's reference to it.
     */
    const char *via, *label;
    /* `omitted` is in at least so many branches, counting those at every depth. */
    uint64_t omitted_branches;
};

/* Some of a class's objects. */
struct hprof_portion {
    const struct hprof_class *cls;
    uint64_t count, shallow;
};

typedef bool hprof_branch_fn(void *context, const struct hprof_branch *branch);
typedef bool hprof_portion_fn(void *context, const struct hprof_portion *portion);

/*
 * Visits each branch before its children, which are sorted by size, largest first. An unreachable
 * object has no branches.
 */
HPROF_API enum hprof_status hprof_heap_tree(struct hprof_heap *heap,
                                            const struct hprof_tree_query *query,
                                            hprof_branch_fn *visit, void *context);
/*
 * Visits the retained set of the matching classes: their reachable objects, and everything that
 * would be freed with them. It is grouped by class, most bytes first.
 */
HPROF_API enum hprof_status hprof_heap_retained(struct hprof_heap *heap,
                                                const struct hprof_query *query,
                                                hprof_portion_fn *visit, void *context);
/*
 * Does the same for the objects with these ids, in any order and with any repeats. Each call
 * searches the whole graph. An id that matches no object fails with HPROF_ERROR_NOT_FOUND.
 */
HPROF_API enum hprof_status hprof_heap_retained_set(struct hprof_heap *heap, const uint64_t *ids,
                                                    size_t count, hprof_portion_fn *visit,
                                                    void *context);

HPROF_END_DECLS
#endif
