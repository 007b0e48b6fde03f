#include "analysis/leaks/leaks.h"

#include "index/object_graph.h"

/*
 * The less of the heap something holds, the more bytes it takes to stand out from what any runtime
 * keeps for itself. A suspect meets one of these.
 */
static const struct {
    uint64_t percent, bytes;
} bars[] = {{10, 4 << 20}, {25, 2 << 20}, {50, 256 << 10}};

static uint64_t lowest_bar(uint64_t reachable)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < HP_COUNT(bars); i++)
        lowest = hp_min(lowest, hp_max(reachable / 100 * bars[i].percent, bars[i].bytes));
    return lowest;
}

static int compare_suspects(const void *left, const void *right)
{
    const struct hp_suspect *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->kind, b->kind);
    return order ? order : hp_order(a->node, b->node);
}

static bool find_suspects(struct hp_leaks *leaks)
{
    leaks->graph = *hp_object_graph(leaks->heap);
    leaks->tree = hp_tree(leaks->heap);
    leaks->bar = lowest_bar(leaks->tree.retained[0]);
    if (!hp_list_loaders(leaks) || !hp_find_owners(leaks) || !hp_find_piles(leaks) ||
        !hp_suspect_piles(leaks) || !hp_suspect_loaders(leaks))
        return false;
    HP_SORT(&leaks->suspects, compare_suspects);
    return true;
}

enum hprof_status hprof_heap_leaks(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_suspect_fn *visit, void *context)
{
    struct hp_query query;
    struct hp_leaks leaks = {.heap = heap};
    bool go_on = hp_query_begin(heap, given, &query) &&
                 hp_index_require(heap, HP_STEP_PARTS, &hp_object_graph_part, &hp_subtrees_part) &&
                 hp_steps_open(heap, &query, &leaks.steps) && find_suspects(&leaks);
    for (size_t i = 0; go_on && i < hp_min(leaks.suspects.count, query.limit); i++)
        go_on = hp_tell_suspect(&leaks, &leaks.suspects.items[i], visit, context);
    for (size_t i = 0; i < HP_COUNT(leaks.arrays); i++)
        hp_array_free(&heap->store, &leaks.arrays[i]);
    free(leaks.suspects.items);
    free(leaks.loaders.items);
    hp_map_free(&leaks.loader_of);
    hp_steps_close(&leaks.steps);
    return hp_query_end(heap, &query);
}
