/*
 * Dominators where strong edges are preferred. A node is *held* if strong edges reach it, and
 * *weakly reachable* if the root reaches it only through a weak edge. An edge into a held node
 * counts only if it is strong and comes from a held node.
 *
 * The held nodes are therefore solved alone. The weakly reachable ones follow, in a reduced graph.
 * There, the branches of the dominator tree that lead to a weak edge stand in for all held nodes.
 */
#ifndef HP_GRAPH_WEAKLY_REACHABLE_H
#define HP_GRAPH_WEAKLY_REACHABLE_H

#include "graph/dominator_job.h"

/* Copies the weak edges, before the depth-first search may overwrite graph->first. */
bool hp_list_weak_edges(struct hp_dominators *job, const struct hp_graph *graph);
/* Copies the weakly reachable nodes and their edges. This is a hp_unseen_fn. */
bool hp_gather_weakly_reachable(struct hp_dominators *job, const struct hp_graph *graph,
                                const uint64_t *held);
/* Once the held nodes have their dominators, this adds the others behind them. */
bool hp_solve_weakly_reachable(struct hp_dominators *job, uint32_t *preorder);

#endif
