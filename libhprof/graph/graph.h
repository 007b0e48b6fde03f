/*
 * A directed graph of integers. Node 0 is the root, and no edge leads to it.
 *
 * Each node's targets are a list that ends with 0, anywhere in one pool, so threads can fill the
 * pool in any order. Lists begin at multiples of 2^shift, which lets 32 bits address any pool.
 * Position 0 is the empty list. Nodes without a weak edge may share a list of one edge. A list may
 * name its own node, or one target twice.
 */
#ifndef HP_GRAPH_GRAPH_H
#define HP_GRAPH_GRAPH_H

#include "store/array.h"
#include "store/bits.h"

#define HP_MAX_NODES 4000000000u

struct hp_graph {
    uint32_t nodes; /* the root included */
    unsigned shift;
    uint64_t words; /* of the pool */
    uint32_t *first;
    uint32_t *pool;
    const uint64_t *weak; /* the set of nodes whose first edge is weak */
};

HP_INLINE uint32_t *hp_graph_targets(const struct hp_graph *graph, uint32_t node)
{
    return graph->pool + ((uint64_t)graph->first[node] << graph->shift);
}

HP_INLINE const uint32_t *hp_graph_strong_targets(const struct hp_graph *graph, uint32_t node)
{
    return hp_graph_targets(graph, node) + hp_bit(graph->weak, node);
}

#endif
