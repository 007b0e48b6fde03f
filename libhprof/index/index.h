/*
 * The parts of the index. A query names those that it needs, and each is then at hand until the
 * heap is closed: mapped from the saved index, or built.
 */
#ifndef HP_HEAP_INDEX_NEED_H
#define HP_HEAP_INDEX_NEED_H

#include "graph/graph.h"
#include "heap/object.h"

enum hp_part {
    HP_PART_CENSUS = 1 << 0,   /* always at hand */
    HP_PART_SHAPES = 1 << 1,   /* each node's class and size; comes with all below but offsets */
    HP_PART_OFFSETS = 1 << 2,  /* each node's record */
    HP_PART_EDGES = 1 << 3,    /* hp_edges() */
    HP_PART_PARENTS = 1 << 4,  /* hp_parent(), hp_is_held() */
    HP_PART_TREE = 1 << 5,     /* hp_tree(), but for the members below */
    HP_PART_PLACES = 1 << 6,   /* the tree with `place` */
    HP_PART_SUBTREES = 1 << 7, /* the tree with `begin`, `end` and `order` */
    HP_PART_LARGEST = 1 << 8,  /* heap/index/largest.h; it alone comes without shapes */
};

bool hp_need(struct hprof_heap *heap, unsigned parts);

/* What linking the objects found. */
struct hp_linkage {
    uint64_t dangling_references, dangling_roots;
    bool roots_inferred;
};

/*
 * Every reference, weak ones included, under the rules of heap->options.edges. The edge from an
 * object to its class is left out where that class is a root. Read it only.
 */
struct hp_graph hp_edges(const struct hprof_heap *heap);

#define HP_UNREACHED UINT32_MAX

/* The node before this on a shortest strong path from the root, else on a weak one, if any. */
static inline uint32_t hp_parent(const struct hprof_heap *heap, uint32_t node)
{
    return HP_COLUMN(heap, HP_PARENTS, uint32_t)[node];
}

/* Whether a root reaches the node without passing a referent. */
static inline bool hp_is_held(const struct hprof_heap *heap, uint32_t node)
{
    return hp_bit(HP_COLUMN(heap, HP_HELD, uint64_t), node);
}

/*
 * The dominator tree. Reachable nodes have *places* from 1 up; the root's is 0. A dominator's place
 * is below those that it dominates, so one sweep passes anything up or down the tree.
 */
struct hp_tree {
    uint32_t places;
    const uint32_t *node, *dominator; /* by place; the latter gives a place */
    const uint64_t *retained;         /* by place */
    const uint32_t *place;            /* by node; 0 where it is unreachable */
    /*
     * `order` lists the places so that p and all that it dominates lie from begin[p] up to end[p].
     * So p's first child is order[begin[p] + 1], and the sibling after a child c is order[end[c]].
     */
    const uint32_t *begin, *end, *order;
};

struct hp_tree hp_tree(const struct hprof_heap *heap);

/* ---- The builders, for need.c ---- */

/* Fills the three arrays of a graph, of which `first` ends with the shift, and builds the shapes
 * too unless they are at hand. */
bool hp_link_objects(struct hprof_heap *heap, struct hp_array arrays[3]);
struct hp_graph hp_graph_in(const struct hprof_heap *heap, const struct hp_array arrays[3]);

bool hp_build_offsets(struct hprof_heap *heap);
bool hp_build_parents(struct hprof_heap *heap);
bool hp_build_tree(struct hprof_heap *heap);
bool hp_build_places(struct hprof_heap *heap);
bool hp_build_subtrees(struct hprof_heap *heap);

#endif
