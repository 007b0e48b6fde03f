/* Turns the result of depth_first.h into semidominators, and those into immediate dominators. */
#ifndef HP_GRAPH_SEMI_NCA_H
#define HP_GRAPH_SEMI_NCA_H

#include "graph/dominator_job.h"

bool hp_semi_nca(struct hp_dominators *job);

#endif
