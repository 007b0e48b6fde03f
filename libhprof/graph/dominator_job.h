/* The state that the phases of dominators.h hand on to each other. */
#ifndef HP_GRAPH_DOMINATOR_JOB_H
#define HP_GRAPH_DOMINATOR_JOB_H

#include "graph/graph.h"

/*
 * The edges outside the depth-first tree are kept in buckets, by the high bits of their target's
 * preorder number. One bucket is small enough to be sorted in the cache.
 */
#define HP_BUCKET_BITS 16
#define HP_BLOCK_EDGES 681 /* This makes a block just under 4 KiB. */

struct hp_edge_block {
    struct hp_edge_block *previous;
    uint32_t source[HP_BLOCK_EDGES];
    uint16_t target[HP_BLOCK_EDGES]; /* These are the low bits. */
};

struct hp_bucket {
    struct hp_edge_block *last;
    uint32_t room; /* So many edges still fit the last block, which fills from its end. */
    uint32_t blocks;
};

/* A *hub* is a node that much of the graph points at. Its sources are kept as a bitmap instead. */
#define HP_MAX_HUBS 32

struct hp_dominators {
    /* The caller sets these. */
    struct hp_store *store;
    struct hp_work *work;
    bool prefer_strong; /* Without this a weak edge is like any other; see weakly_reachable.h. */
    uint32_t hubs[HP_MAX_HUBS]; /* These nodes are only a hint. They become preorder numbers. */
    unsigned hub_count;

    /* These are the result. The caller may take over the arrays. */
    uint32_t reached;
    struct hp_array walked; /* This is the set of the nodes that the depth-first search entered. */
    /* By preorder number, this holds the parent, then the semidominator, and at last the idom. */
    struct hp_array idom;

    struct hp_array spare; /* It has 8 bytes for each preorder number, for one phase at a time. */
    struct hp_array steps; /* This is the search as bits: 1 enters the next node, 0 leaves one. */
    struct hp_array buckets, blocks, hub_sources;
    struct hp_array weak_edges, weakly_reachable, inner_edges;
};

/* Returns the index of the word of `hub_sources` that has one source's bit for a hub. */
HP_INLINE uint64_t hp_hub_word(unsigned hub_count, unsigned hub, uint32_t source)
{
    return (uint64_t)(source / 64) * hub_count + hub;
}

static inline bool hp_job_array(struct hp_dominators *job, struct hp_array *array, uint64_t count,
                                size_t item_size)
{
    return hp_array_make(job->store, array, count * item_size, job->work->error);
}

static inline void hp_dominators_free(struct hp_dominators *job)
{
    struct hp_array *arrays[] = {
        &job->idom,        &job->spare,       &job->steps,      &job->buckets,
        &job->blocks,      &job->hub_sources, &job->weak_edges, &job->weakly_reachable,
        &job->inner_edges, &job->walked};
    for (size_t i = 0; i < HP_COUNT(arrays); i++)
        hp_array_free(job->store, arrays[i]);
}

#endif
