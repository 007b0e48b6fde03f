/*
 * The edges of the object graph that the dominator tree and the node table do not imply. Most edges
 * lead from a node's dominator to it, or from an object to its class. So this part takes a fraction
 * of the graph's room, and is saved in its place to answer who refers to a node.
 */
#ifndef HP_INDEX_SIDE_EDGES_H
#define HP_INDEX_SIDE_EDGES_H

#include "index/tree.h"

/* It includes hp_dominators_part. */
extern const struct hp_part hp_side_edges_part;

/* Makes the set of the objects with an edge to `node`. */
bool hp_find_referrers(struct hprof_heap *heap, uint32_t node, struct hp_array *sources);

/* Whether the virtual root has an edge to the node, for a recorded or an inferred root. */
bool hp_is_root_target(const struct hprof_heap *heap, uint32_t node);

#endif
