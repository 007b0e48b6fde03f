/*
 * This folder works on directed graphs of integers, and knows nothing about heaps. It has the
 * breadth-first search (search.h) and dominators (dominators.h).
 *
 * Node 0 is the root, and no edge leads to it. Each node's targets are a list that ends with 0. The
 * lists lie anywhere in one pool, so that threads can write them in any order (pool.h). A list
 * begins at a multiple of 2^shift, which lets 32 bits address a pool of any size. Position 0 is the
 * empty list. A list may name its own node, or one target twice.
 *
 * A node may have one weak edge, which is then the first in its list. Nodes without a weak edge may
 * share a list that has a single target.
 */
#ifndef HP_GRAPH_GRAPH_H
#define HP_GRAPH_GRAPH_H

#include "store/array.h"
#include "store/bits.h"

#define HP_MAX_NODES 4000000000u
/* A loop over a list of nodes prefetches the data of the one that is so far ahead. */
#define HP_LOOKAHEAD 32

struct hp_graph {
    uint32_t nodes; /* This includes the root. */
    unsigned shift;
    uint64_t words;  /* This is the length of the pool. */
    uint32_t *first; /* Each node has the position of its list here, divided by 2^shift. */
    uint32_t *pool;
    const uint64_t *weak; /* This is the set of nodes whose first edge is weak. */
};

HP_INLINE uint32_t *hp_graph_targets(const struct hp_graph *graph, uint32_t node)
{
    return graph->pool + ((uint64_t)graph->first[node] << graph->shift);
}

HP_INLINE const uint32_t *hp_graph_strong_targets(const struct hp_graph *graph, uint32_t node)
{
    return hp_graph_targets(graph, node) + hp_bit(graph->weak, node);
}

HP_INLINE bool hp_graph_has_edge(const struct hp_graph *graph, uint32_t source, uint32_t node)
{
    const uint32_t *target = hp_graph_targets(graph, source);
    while (*target && *target != node)
        target++;
    return *target;
}

#endif
