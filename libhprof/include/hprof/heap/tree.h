/* What owns what: the dominator tree, and the retained set of a group. Include <hprof/heap.h>. */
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
    uint64_t limit; /* keeps so many of the largest branches, the top included; default: all */
    uint64_t depth; /* levels below the top; default: all */
    enum hprof_grouping grouping;
    bool no_values; /* as in struct hprof_query */
    HPROF_END_OF_RELEASE(uint64_t);
};

/* Objects of one class, package or loader whose dominators are all in the branch above. */
struct hprof_branch {
    uint64_t depth;                    /* 0 for the top */
    const struct hprof_object *object; /* the one that retains most; NULL for the virtual root */
    const char *name;                  /* of the class, package or loader; "class X" for X itself */
    uint64_t count;
    uint64_t shallow;  /* of these objects */
    uint64_t retained; /* of these objects and all branches below, given or left out */
    uint64_t omitted;  /* the part of that which is in branches directly below that are left out */
    bool chained;      /* some dominate others: a chain or a tree is collapsed into this branch */
    /* For a single object; each may be NULL. `via` is how its dominator refers to it. */
    const char *via, *label;
};

/* Some of a class's objects. */
struct hprof_portion {
    const struct hprof_class *cls;
    uint64_t count, shallow;
};

typedef bool hprof_branch_fn(void *context, const struct hprof_branch *branch);
typedef bool hprof_portion_fn(void *context, const struct hprof_portion *portion);

/* Each branch comes before those below it, the largest first. An unreachable object has none. */
HPROF_API enum hprof_status hprof_heap_tree(struct hprof_heap *heap,
                                            const struct hprof_tree_query *query,
                                            hprof_branch_fn *visit, void *context);
/*
 * All that would be freed together with the reachable objects of the matching classes, these
 * included: by class, most bytes first.
 */
HPROF_API enum hprof_status hprof_heap_retained(struct hprof_heap *heap,
                                                const struct hprof_query *query,
                                                hprof_portion_fn *visit, void *context);

HPROF_END_DECLS
#endif
