/* The edges of the heap as a graph of nodes. */
#ifndef HP_INDEX_OBJECT_GRAPH_H
#define HP_INDEX_OBJECT_GRAPH_H

#include "index/nodes.h"

/*
 * It would be the largest part of the saved index, and those who need all of it take longer than
 * linking does. So it is not saved; side_edges.h serves the questions about one node.
 */
extern const struct hp_part hp_object_graph_part;

/*
 * Returns the graph, which must not be changed. It has every edge of model/edge.h and of the roots,
 * except that the edge from an object to its class is left out where that class is itself a root.
 */
static inline const struct hp_graph *hp_object_graph(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_OBJECT_GRAPH);
}

#endif
