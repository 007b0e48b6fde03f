/* The retained set of a group: what the root no longer reaches once the group is gone. */
#include "base/system.h"
#include "heap/query/portions.h"
#include "heap/query/query.h"

/*
 * Under the collector's rules only strong edges from held objects lead into held objects, so those
 * that the strong search has missed are closed to the weak one.
 */
static bool search_rest(struct hprof_heap *heap, struct hp_search *search)
{
    hp_search_add(search, 0, 0);
    if (heap->options.edges == HPROF_EDGES_GC) {
        if (!hp_search_run(search, false))
            return false;
        const uint64_t *held = HP_COLUMN(heap, HP_HELD, uint64_t);
        for (uint64_t i = 0; i < HP_LENGTH(heap, HP_HELD, uint64_t); i++)
            search->reached[i] |= held[i];
        for (uint32_t i = 0; i < search->head; i++)
            if (hp_bit(search->graph->weak, search->queue[i]))
                hp_search_add(search, *hp_graph_targets(search->graph, search->queue[i]), 0);
    }
    return hp_search_run(search, true);
}

static bool add_up_freed(struct hprof_heap *heap, const bool *chosen, struct hp_search *search,
                         struct hprof_portion *portions)
{
    for (uint32_t node = 1; node < heap->nodes; node++)
        if (chosen[hp_class_of(heap, node)->index])
            hp_bit_set(search->reached, node);
    if (!hp_work_phase(&heap->work, "tracing what would stay", heap->nodes) ||
        !search_rest(heap, search))
        return false;
    memset(search->reached, 0, hp_bits_bytes(heap->nodes));
    for (uint32_t i = 0; i < search->tail; i++)
        hp_bit_set(search->reached, search->queue[i]);
    for (uint32_t node = 1; node < heap->nodes; node++)
        if (!hp_bit(search->reached, node) && hp_parent(heap, node) != HP_UNREACHED)
            hp_portions_add(heap, portions, node);
    return true;
}

static bool find_freed(struct hprof_heap *heap, const bool *chosen, struct hprof_portion *portions)
{
    struct hp_graph graph = hp_edges(heap);
    struct hp_array reached = {0}, queue = {0};
    bool ok =
        hp_make(heap, &reached, hp_bits_bytes(heap->nodes), 1) &&
        hp_make(heap, &queue, heap->nodes, sizeof(uint32_t)) &&
        add_up_freed(heap, chosen,
                     &(struct hp_search){&graph, &heap->work, reached.data, .queue = queue.data},
                     portions);
    hp_array_free(&heap->store, &reached);
    hp_array_free(&heap->store, &queue);
    return ok;
}

enum hprof_status hprof_heap_retained(struct hprof_heap *heap, const struct hprof_query *given,
                                      hprof_portion_fn *visit, void *context)
{
    struct hp_query query;
    struct hprof_portion *portions = NULL;
    if (hp_query_begin(heap, given, &query) && hp_need(heap, HP_PART_EDGES | HP_PART_PARENTS) &&
        ((portions = hp_calloc(heap->class_count, sizeof *portions)) || hp_no_memory(heap)) &&
        find_freed(heap, query.chosen, portions)) {
        size_t count = hp_min(hp_portions_sort(heap, portions), query.limit);
        for (size_t i = 0; i < count && visit(context, &portions[i]); i++)
            continue;
    }
    free(portions);
    return hp_query_end(heap, &query);
}
