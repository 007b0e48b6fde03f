/* Infers the roots that a damaged dump has lost, or that its producer never writes. */
#ifndef HP_INDEX_INFER_H
#define HP_INDEX_INFER_H

#include "graph/graph.h"
#include "index/node_table.h"

/*
 * Where the dump's own roots miss much of it, this appends further ones to the virtual root's list,
 * which ends at `*end` and has room for every node. It moves `*end` on, and sets `*inferred`.
 */
bool hp_infer_roots(struct hprof_heap *heap, const struct hp_graph *graph,
                    const struct hp_node_table *nodes, uint32_t **end, bool *inferred);

#endif
