/* The dominator tree with its retained sizes. */
#ifndef HP_INDEX_TREE_H
#define HP_INDEX_TREE_H

#include "index/nodes.h"
#include "store/numbers.h"

/*
 * The first part is the tree itself. It is made from the object graph where that is ready, and
 * otherwise from a graph of its own, which takes less memory. The second part includes the first.
 */
extern const struct hp_part hp_dominators_part, hp_subtrees_part;

struct hp_tree {
    uint32_t count;            /* So many nodes are reachable, with the virtual root. */
    const uint64_t *reachable; /* This is the set of them, without the virtual root. */
    const uint64_t *held;      /* These are the ones that are not just weakly reachable. */
    const struct hprof_reachability *reachability;

    /* These are indexed by node, and are 0 for any node that is not in `reachable`. */
    const uint32_t *idom;
    struct hp_numbers retained;

    /*
     * hp_subtrees_part adds these. `order` lists the nodes so that n and all that it dominates lie
     * from begin[n] up to end[n]. The first child of n is therefore order[begin[n] + 1], and the
     * sibling after a child c is order[end[c]].
     */
    const uint32_t *begin, *end, *order;
};

/* The members of a part that is not ready are null. */
struct hp_tree hp_tree(const struct hprof_heap *heap);

/* It is false for node 0. */
HP_INLINE bool hp_is_reachable(const struct hp_tree *tree, uint32_t node)
{
    return hp_bit(tree->reachable, node);
}

/* Returns 0 for node 0 and for an unreachable node. */
HP_INLINE uint64_t hp_retained_size(const struct hp_tree *tree, uint32_t node)
{
    return hp_number(tree->retained, node);
}

#endif
