#include "graph/dominators.h"

#include "graph/depth_first.h"
#include "graph/semi_nca.h"
#include "graph/weakly_reachable.h"

bool hp_dominators_walk(struct hp_dominators *job, const struct hp_graph *graph, uint32_t *preorder)
{
    if (!job->prefer_strong)
        return hp_depth_first(job, graph, preorder, NULL);
    return hp_list_weak_edges(job, graph) &&
           hp_depth_first(job, graph, preorder, hp_gather_weakly_reachable);
}

bool hp_dominators_solve(struct hp_dominators *job, uint32_t *preorder)
{
    return hp_semi_nca(job) && hp_solve_weakly_reachable(job, preorder);
}
