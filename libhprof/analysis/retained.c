/* Finds the retained set of some objects: what the root no longer reaches without them. */
#include "analysis/portions.h"
#include "analysis/query.h"
#include "graph/search.h"
#include "index/object_graph.h"
#include "index/paths.h"

struct removal {
    struct hprof_heap *heap;
    struct hp_search search; /* It never enters a node that is marked as reached beforehand. */
};

static bool begin(struct removal *job)
{
    struct hprof_heap *heap = job->heap;
    return hp_index_require(heap, &hp_object_graph_part, &hp_paths_part) &&
           hp_search_open(&job->search, hp_object_graph(heap), &heap->store, &heap->work);
}

/*
 * Under the collector's rules, only strong edges from held objects lead into held objects. So the
 * held objects that the strong search misses are closed to the weak one.
 */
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

static void visit_freed(struct removal *job, uint64_t limit, hprof_portion_fn *visit, void *context)
{
    struct hprof_heap *heap = job->heap;
    if (!search_survivors(heap, &job->search))
        return;
    /* Of the reachable nodes, only those that the search entered survive. */
    uint64_t *freed = job->search.reached;
    memset(freed, 0, hp_bits_bytes(heap->ids.nodes));
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (hp_parent(heap, node) != HP_UNREACHED)
            hp_bit_set(freed, node);
    for (uint32_t i = 0; i < job->search.tail; i++)
        hp_bit_clear(freed, job->search.queue[i]);
    hp_visit_portions(heap, (struct hp_node_subset){.nodes = freed}, limit, visit, context);
}

enum hprof_status hp_compute_retained(struct hprof_heap *heap, const struct hprof_query *given,
                                      hprof_portion_fn *visit, void *context)
{
    struct hp_query query;
    struct removal job = {.heap = heap};
    if (hp_query_begin(heap, given, &query) && begin(&job)) {
        for (uint32_t node = 1; node < heap->ids.nodes; node++)
            if (query.chosen[hp_class_of(heap, node)->index])
                hp_bit_set(job.search.reached, node);
        visit_freed(&job, query.limit, visit, context);
    }
    hp_search_close(&job.search);
    return hp_query_end(heap, &query);
}

static bool remove_objects(struct removal *job, const uint64_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t node;
        if (!hp_query_node(job->heap, ids[i], &node))
            return false;
        hp_bit_set(job->search.reached, node);
    }
    return true;
}

enum hprof_status hprof_heap_retained_set(struct hprof_heap *heap, const uint64_t *ids,
                                          size_t count, hprof_portion_fn *visit, void *context)
{
    struct removal job = {.heap = heap};
    hp_query_reset(heap);
    if (begin(&job) && remove_objects(&job, ids, count))
        visit_freed(&job, UINT64_MAX, visit, context);
    hp_search_close(&job.search);
    return heap->error.status;
}
