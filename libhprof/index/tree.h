/*
 * The dominator tree with its retained sizes.
 *
 * The tree knows each reachable node by its *preorder* number, which it got in the depth-first
 * search of the graph (graph/dominators.h). The root's is 0. A dominator's number is lower than
 * those of the nodes that it dominates, so one sweep passes any figure up or down the tree.
 */
#ifndef HP_INDEX_TREE_H
#define HP_INDEX_TREE_H

#include "index/nodes.h"

/* The first part is the tree itself. Each of the others includes it, and adds members below. */
extern const struct hp_part hp_dominators_part, hp_preorder_part, hp_subtrees_part;

struct hp_tree {
    /* The arrays are indexed by preorder number, of which there are `count`. */
    uint32_t count;
    const uint32_t *node;
    const uint32_t *idom; /* This is the preorder number of the immediate dominator. */
    const uint64_t *retained;
    const struct hprof_reachability *reachability;

    /* hp_preorder_part adds each node's number. An unreachable node has 0. */
    const uint32_t *preorder;

    /*
     * hp_subtrees_part adds these. `order` lists the numbers so that p and all that it dominates
     * lie from begin[p] up to end[p]. The first child of p is therefore order[begin[p] + 1], and
     * the sibling after a child c is order[end[c]].
     */
    const uint32_t *begin, *end, *order;
};

/* The members of parts that are not ready are null. */
struct hp_tree hp_tree(const struct hprof_heap *heap);

#endif
