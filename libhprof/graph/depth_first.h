/*
 * The depth-first search that numbers the nodes. It sets aside each edge that is not in its tree,
 * so the later phases need neither the graph nor its reverse.
 */
#ifndef HP_GRAPH_DEPTH_FIRST_H
#define HP_GRAPH_DEPTH_FIRST_H

#include "graph/dominator_job.h"

/* This runs after the search, while the nodes that are not in `seen` still have their edges. */
typedef bool hp_unseen_fn(struct hp_dominators *job, const struct hp_graph *graph,
                          const uint64_t *seen);

/*
 * Leaves each node's number, or 0, in `preorder`, which may be graph->first, and each one's parent
 * in job->idom. With job->prefer_strong it follows no weak edge. `gather_unseen` may be null.
 */
bool hp_depth_first(struct hp_dominators *job, const struct hp_graph *graph, uint32_t *preorder,
                    hp_unseen_fn *gather_unseen);

#endif
