/* Finds the retained set of some classes: what the root no longer reaches without their objects. */
#include "analysis/portions.h"
#include "analysis/query.h"
#include "base/system.h"
#include "graph/search.h"
#include "index/object_graph.h"
#include "index/paths.h"

/*
 * Under the collector's rules, only strong edges from held objects lead into held objects. So the
 * held objects that the strong search misses are closed to the weak one.
 */
static bool search_survivors(struct hprof_heap *heap, struct hp_search *search)
{
    hp_search_add(search, 0, 0);
    if (heap->options.edges != HPROF_EDGES_GC)
        return hp_search_all(search);
    return hp_search_strong_then_weak(search,
                                      &(struct hp_weak_rules){.closed = hp_paths(heap)->held});
}

static bool add_up_freed(struct hprof_heap *heap, const bool *chosen, struct hp_search *search,
                         struct hprof_portion *portions)
{
    /* The search never enters a node that is marked as reached beforehand. */
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (chosen[hp_class_of(heap, node)->index])
            hp_bit_set(search->reached, node);
    if (!hp_work_phase(&heap->work, "tracing what would stay", heap->ids.nodes))
        return false;
    if (!search_survivors(heap, search))
        return false;
    /* Only the nodes that the search entered survive. */
    memset(search->reached, 0, hp_bits_bytes(heap->ids.nodes));
    for (uint32_t i = 0; i < search->tail; i++)
        hp_bit_set(search->reached, search->queue[i]);
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (!hp_bit(search->reached, node) && hp_parent(heap, node) != HP_UNREACHED)
            hp_portions_add(heap, portions, node);
    return true;
}

static bool find_freed(struct hprof_heap *heap, const bool *chosen, struct hprof_portion *portions)
{
    struct hp_search search;
    bool ok = hp_search_open(&search, hp_object_graph(heap), &heap->store, &heap->work);
    if (ok)
        ok = add_up_freed(heap, chosen, &search, portions);
    hp_search_close(&search);
    return ok;
}

static void visit_retained_set(struct hprof_heap *heap, const struct hp_query *query,
                               hprof_portion_fn *visit, void *context)
{
    if (!hp_index_require(heap, &hp_object_graph_part, &hp_paths_part))
        return;
    struct hprof_portion *portions = hp_calloc(heap->classes.count, sizeof *portions);
    if (!portions) {
        hp_no_memory(heap);
        return;
    }
    if (find_freed(heap, query->chosen, portions)) {
        size_t count = hp_min(hp_portions_sort(heap, portions), query->limit);
        for (size_t i = 0; i < count; i++)
            if (!visit(context, &portions[i]))
                break;
    }
    free(portions);
}

enum hprof_status hp_compute_retained(struct hprof_heap *heap, const struct hprof_query *given,
                                      hprof_portion_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        visit_retained_set(heap, &query, visit, context);
    return hp_query_end(heap, &query);
}
