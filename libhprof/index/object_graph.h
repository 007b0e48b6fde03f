/* The edges of the heap as a graph of nodes. */
#ifndef HP_INDEX_OBJECT_GRAPH_H
#define HP_INDEX_OBJECT_GRAPH_H

#include "index/nodes.h"

extern const struct hp_part hp_object_graph_part;

/* Requires the graph for a result that is saved in its place, so it is not saved itself. */
bool hp_require_unsaved_graph(struct hprof_heap *heap);

/*
 * Returns the graph, which must not be changed. It has every edge of model/edge.h and of the roots,
 * except that the edge from an object to its class is left out where that class is itself a root.
 */
static inline const struct hp_graph *hp_object_graph(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_OBJECT_GRAPH);
}

/* Makes the set of the objects with an edge to `node`, in one pass over the graph. */
bool hp_find_referrers(struct hprof_heap *heap, uint32_t node, struct hp_array *sources);

#endif
