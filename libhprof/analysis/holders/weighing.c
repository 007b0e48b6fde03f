/*
 * In general this takes a search for each holder. But most holders are a single edge that is the
 * only way into its target, and then the dominator tree has the answer already.
 */
#include "analysis/holders/weighing.h"

#include "analysis/portions.h"
#include "index/object_graph.h"
#include "index/tree.h"
#include "model/pass.h"

/* Past so many steps up the dominator tree, a search is the surer way. */
#define MAX_CLIMBED_STEPS (1 << 20)

/* Returns null unless the reference is just one edge in the whole heap. */
static const struct hp_cut_edge *only_edge(const struct hp_cut *cut, uint32_t reference)
{
    const struct hp_cut_edge *found = NULL;
    if (cut->states.items[reference].sources != 1)
        return NULL;
    for (size_t i = 0; i < cut->skipped.count; i++) {
        if (cut->skipped.items[i].reference != reference)
            continue;
        if (found)
            return NULL;
        found = &cut->skipped.items[i];
    }
    return found;
}

static bool has_twin(const struct hp_graph *graph, const struct hp_cut_edge *edge)
{
    unsigned count = 0;
    for (const uint32_t *to = hp_graph_targets(graph, edge->source); *to && count < 2; to++)
        count += *to == edge->target;
    return count != 1;
}

struct entrance_search {
    const struct hprof_heap *heap;
    const struct hp_cut_edge *edge;
    atomic_bool may_have_other;
    atomic_uint_least64_t steps;
};

/* A referrer that the target dominates, as it does its own views, is no way into it. */
static bool is_dominated(struct entrance_search *job, const struct hp_tree *tree, uint32_t node)
{
    for (; node != job->edge->target; node = tree->idom[node])
        if (!node || ++job->steps > MAX_CLIMBED_STEPS)
            return false;
    return true;
}

static void look_for_entrance(void *context, uint32_t begin, uint32_t end)
{
    struct entrance_search *job = context;
    const struct hp_graph graph = *hp_object_graph(job->heap);
    const struct hp_tree tree = hp_tree(job->heap);
    const struct hp_cut_edge edge = *job->edge;
    for (uint32_t node = begin; node < end && !job->may_have_other; node++)
        if (HP_UNLIKELY(hp_graph_has_edge(&graph, node, edge.target)) && node != edge.source &&
            hp_is_reachable(&tree, node) && !is_dominated(job, &tree, node))
            job->may_have_other = true;
}

/* Leaves holder->frees_alone as it is unless the holder is the only way into its target. */
static void weigh_by_dominators(const struct hp_cut *cut, struct hp_holder *holder)
{
    struct hprof_heap *heap = cut->heap;
    const struct hp_tree tree = hp_tree(heap);
    const struct hp_cut_edge *edge = only_edge(cut, holder->reference);
    /* The graph may leave out the edges to a class. */
    if (!edge || tree.idom[edge->target] != edge->source || hp_as_class(heap, edge->target) ||
        has_twin(hp_object_graph(heap), edge))
        return;
    struct entrance_search job = {heap, .edge = edge};
    hp_each_node_range(heap, look_for_entrance, &job);
    if (!job.may_have_other)
        holder->frees_alone = hp_retained_size(&tree, edge->target);
}

static bool weigh_by_search(struct hp_cut *cut, const struct hp_holders *holders,
                            struct hp_holder *alone, uint64_t frees_all)
{
    for (size_t i = 0; i < holders->list.count; i++)
        hp_cut_set(cut, holders->list.items[i].reference, &holders->list.items[i] == alone);
    if (!hp_cut_resume(cut, &(uint64_t){UINT64_MAX}))
        return false;
    struct hp_node_subset restored = {cut->search.reached, .except = cut->marked.data};
    alone->frees_alone = frees_all - hp_sum_nodes(cut->heap, restored).bytes;
    hp_cut_rewind(cut);
    for (size_t i = 0; i < holders->list.count; i++)
        hp_cut_set(cut, holders->list.items[i].reference, true);
    return true;
}

bool hp_weigh_holders(struct hp_cut *cut, struct hp_holders *holders, uint64_t frees_all)
{
    hp_cut_mark(cut);
    for (size_t i = 0; i < holders->list.count; i++) {
        struct hp_holder *holder = &holders->list.items[i];
        if (holders->list.count == 1)
            holder->frees_alone = frees_all;
        else
            weigh_by_dominators(cut, holder);
        if (holder->frees_alone == HPROF_ABSENT &&
            !weigh_by_search(cut, holders, holder, frees_all))
            return false;
    }
    return true;
}
