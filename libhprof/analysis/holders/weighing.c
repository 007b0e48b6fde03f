/*
 * In general this takes a search for each holder. But most holders are a single edge that is the
 * only way into its target, and then the dominator tree has the answer already.
 */
#include "analysis/holders/weighing.h"

#include "analysis/portions.h"
#include "index/object_graph.h"
#include "index/tree.h"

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

/* Whether the target dominates all of these nodes that are reachable, as it does its own views. */
static bool dominates_all(const struct hprof_heap *heap, uint32_t target, const uint64_t *nodes)
{
    const struct hp_tree tree = hp_tree(heap);
    uint32_t steps = 0;
    for (uint64_t base = 0; base < heap->ids.nodes; base += 64)
        for (uint64_t left = nodes[base / 64] & tree.reachable[base / 64]; left; left &= left - 1)
            for (uint32_t at = hp_lowest_bit(base, left); at != target; at = tree.idom[at])
                if (!at || ++steps > MAX_CLIMBED_STEPS)
                    return false;
    return true;
}

/* Leaves holder->frees_alone as it is unless the holder is the only way into its target. */
static bool weigh_by_dominators(const struct hp_cut *cut, struct hp_holder *holder)
{
    struct hprof_heap *heap = cut->heap;
    const struct hp_tree tree = hp_tree(heap);
    const struct hp_cut_edge *edge = only_edge(cut, holder->reference);
    /* The graph may leave out the edges to a class. */
    if (!edge || tree.idom[edge->target] != edge->source || hp_as_class(heap, edge->target) ||
        has_twin(hp_object_graph(heap), edge))
        return true;
    struct hp_array referrers;
    if (!hp_find_referrers(heap, edge->target, &referrers))
        return false;
    hp_bit_clear(referrers.data, edge->source);
    if (dominates_all(heap, edge->target, referrers.data))
        holder->frees_alone = hp_retained_size(&tree, edge->target);
    hp_array_free(&heap->store, &referrers);
    return true;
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
        else if (!weigh_by_dominators(cut, holder))
            return false;
        if (holder->frees_alone == HPROF_ABSENT &&
            !weigh_by_search(cut, holders, holder, frees_all))
            return false;
    }
    return true;
}
