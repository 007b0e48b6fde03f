/*
 * Dominators by Semi-NCA, in two steps so that the caller can free the graph after the first.
 * Nothing recurses, and no graph takes more than O(m log n).
 *
 * A node's *place* is its number in depth-first preorder, the fringe last. The root's is 0, and a
 * dominator's is always below those of the nodes that it dominates.
 */
#ifndef HP_GRAPH_DOMINATORS_H
#define HP_GRAPH_DOMINATORS_H

#include "graph/graph.h"

/* Edges outside the depth-first tree, in buckets by target, so that each is sorted in the cache. */
#define HP_BUCKET_BITS 16
#define HP_BLOCK_EDGES 681

struct hp_edge_block {
    struct hp_edge_block *previous;
    uint32_t source[HP_BLOCK_EDGES];
    uint16_t target[HP_BLOCK_EDGES]; /* its low bits */
};

struct hp_bucket {
    struct hp_edge_block *last;
    uint32_t room; /* in the last block, which fills from its end */
    uint32_t blocks;
};

/* A node that much of the graph points at. Its sources are kept as a bit for each place. */
#define HP_MAX_HUBS 32

struct hp_dominators {
    struct hp_store *store;
    struct hp_work *work;
    bool prefer_strong;         /* see graph/fringe.h; otherwise a weak edge is like any other */
    uint32_t hubs[HP_MAX_HUBS]; /* a hint, as nodes; the walk turns them into places */
    unsigned hub_count;
    uint32_t reached;
    /* By place: first the depth-first parent, then the semidominator, at last the dominator. */
    struct hp_array above;
    struct hp_array steps; /* the walk as bits: 1 enters the next place, 0 leaves one */
    struct hp_array buckets, blocks, hub_sources;
    struct hp_array weak_edges, fringe, fringe_edges;
    struct hp_array spare; /* 8 bytes a place, which the caller may take over at the end */
};

/* The word of job->hub_sources that has this place's bit for a hub. */
HP_INLINE uint64_t hp_hub_word(unsigned hub_count, unsigned hub, uint32_t place)
{
    return (uint64_t)(place / 64) * hub_count + hub;
}

/* Uses up the graph, and leaves in each `first` the node's place, or 0 where it is not reached. */
bool hp_dominators_walk(struct hp_dominators *job, struct hp_graph *graph);
/* Completes those `places`, and leaves the place of each place's immediate dominator in `above`. */
bool hp_dominators_solve(struct hp_dominators *job, uint32_t *places);
void hp_dominators_free(struct hp_dominators *job);

#endif
