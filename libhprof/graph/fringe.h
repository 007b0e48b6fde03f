/*
 * The *fringe* is what the root reaches only through a weak edge; all else that it reaches is
 * *held*. Where strong edges are preferred, no edge from the fringe or weak edge into a held node
 * counts. So the held nodes are solved alone, and the fringe afterwards: as a small graph in which
 * the branches of the dominator tree that lead to it stand in for everything held.
 */
#ifndef HP_GRAPH_FRINGE_H
#define HP_GRAPH_FRINGE_H

#include "graph/dominators.h"

/* Before the walk: takes the weak edges out of the graph. */
bool hp_fringe_cut(struct hp_dominators *job, struct hp_graph *graph);
/* After it, while the lists of nodes that are not `held` can still be found: copies the fringe. */
bool hp_fringe_gather(struct hp_dominators *job, struct hp_graph *graph, const uint64_t *held);
/* Once the held nodes have their dominators: gives the fringe the places behind theirs. */
bool hp_fringe_solve(struct hp_dominators *job, uint32_t *places);

#endif
