/* Finds the retained set of some objects: what the root no longer reaches without them. */
#include "analysis/portions.h"
#include "analysis/query.h"
#include "base/system.h"
#include "graph/search.h"
#include "index/object_graph.h"
#include "index/paths.h"

/* The search never enters a node that is marked as reached beforehand. */
static bool remove_objects(struct hprof_heap *heap, const uint64_t *ids, size_t count,
                           struct hp_search *search)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t node;
        if (!hp_query_node(heap, ids[i], &node))
            return false;
        hp_bit_set(search->reached, node);
    }
    return true;
}

/* Under the collector's rules, a weak edge never keeps a held object alive. */
static bool search_survivors(struct hprof_heap *heap, struct hp_search *search)
{
    if (!hp_work_phase(&heap->work, "tracing what would stay", heap->ids.nodes))
        return false;
    hp_search_add(search, 0, 0);
    if (heap->options.edges != HPROF_EDGES_GC)
        return hp_search_all(search);
    return hp_search_strong_then_weak(search,
                                      &(struct hp_weak_rules){.closed = hp_paths(heap)->held});
}

static void visit_freed(struct hprof_heap *heap, struct hp_search *search, hprof_portion_fn *visit,
                        void *context)
{
    struct hprof_portion *portions = hp_calloc(heap->classes.count, sizeof *portions);
    if (!portions) {
        hp_no_memory(heap);
        return;
    }
    memset(search->reached, 0, hp_bits_bytes(heap->ids.nodes));
    for (uint32_t i = 0; i < search->tail; i++)
        hp_bit_set(search->reached, search->queue[i]);
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (!hp_bit(search->reached, node) && hp_parent(heap, node) != HP_UNREACHED)
            hp_portions_add(heap, portions, node);
    size_t count = hp_portions_sort(heap, portions);
    for (size_t i = 0; i < count; i++)
        if (!visit(context, &portions[i]))
            break;
    free(portions);
}

enum hprof_status hprof_heap_retained_set(struct hprof_heap *heap, const uint64_t *ids,
                                          size_t count, hprof_portion_fn *visit, void *context)
{
    hp_query_reset(heap);
    if (!hp_index_require(heap, &hp_object_graph_part, &hp_paths_part))
        return heap->error.status;
    struct hp_search search;
    bool is_open = hp_search_open(&search, hp_object_graph(heap), &heap->store, &heap->work);
    if (is_open && remove_objects(heap, ids, count, &search) && search_survivors(heap, &search))
        visit_freed(heap, &search, visit, context);
    hp_search_close(&search);
    return heap->error.status;
}
