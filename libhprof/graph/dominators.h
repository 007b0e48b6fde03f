/*
 * Finds immediate dominators with the Semi-NCA algorithm. Nothing recurses, and no graph takes more
 * than O(m log n) time.
 *
 * The result is indexed by *preorder* number: the order in which a depth-first search enters the
 * nodes, with the weakly reachable ones last. The root's number is 0, and a dominator's is always
 * lower than those of the nodes that it dominates.
 *
 * There are two steps, so that the caller can free the graph's edges after the first. The caller
 * ends with hp_dominators_free(), even on failure.
 */
#ifndef HP_GRAPH_DOMINATORS_H
#define HP_GRAPH_DOMINATORS_H

#include "graph/dominator_job.h"

/*
 * Gives each node its number in `preorder`, or 0 if it is unreached. A caller that is done with the
 * graph may pass graph->first there.
 */
bool hp_dominators_walk(struct hp_dominators *job, const struct hp_graph *graph,
                        uint32_t *preorder);
/* Adds the weakly reachable nodes to those numbers, and fills job->idom. */
bool hp_dominators_solve(struct hp_dominators *job, uint32_t *preorder);

#endif
