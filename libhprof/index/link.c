#include "index/link.h"

#include "base/system.h"
#include "index/infer.h"
#include "index/inferred_edges.h"
#include "index/link_worker.h"
#include "model/pass.h"

struct hp_graph hp_graph_in(const struct hprof_heap *heap, const struct hp_graph_columns *columns)
{
    uint32_t *first = columns->first.data;
    return (struct hp_graph){.nodes = heap->ids.nodes,
                             .shift = first[heap->ids.nodes],
                             .words = HP_ARRAY_COUNT(columns->pool, uint32_t),
                             .first = first,
                             .pool = columns->pool.data,
                             .weak = columns->weak.data};
}

void hp_graph_columns_free(struct hprof_heap *heap, struct hp_graph_columns *columns)
{
    hp_array_free(&heap->store, &columns->first);
    hp_array_free(&heap->store, &columns->pool);
    hp_array_free(&heap->store, &columns->weak);
}

/* Any node may become an inferred root, and the virtual root's list needs room for that. */
static uint64_t max_inferred_roots(const struct hprof_heap *heap)
{
    return hp_may_lack_roots(heap) ? heap->ids.nodes : 0;
}

static bool make_columns(struct hp_link_job *job, struct hp_graph_columns *graph,
                         struct hp_node_columns *table)
{
    struct hprof_heap *heap = job->heap;
    uint64_t nodes = heap->ids.nodes, shared_lists = heap->classes.count;
    hp_pool_plan(&job->pool, nodes + shared_lists,
                 job->plans.max_edges + shared_lists + max_inferred_roots(heap), heap->work.threads,
                 heap->index->min_edge_shift);
    if (!hp_heap_array(heap, &table->words, nodes, sizeof(uint32_t)) ||
        !hp_heap_array(heap, &table->totals, 1, sizeof(struct hp_link_totals)))
        return false;
    if (!hp_heap_array(heap, &graph->first, nodes + 1, sizeof(uint32_t)) ||
        !hp_heap_node_set(heap, &graph->weak) ||
        !hp_heap_array(heap, &graph->pool, job->pool.capacity, sizeof(uint32_t)))
        return false;
    job->words = table->words.data;
    job->first = graph->first.data;
    job->first[nodes] = job->pool.shift;
    job->weak = graph->weak.data;
    job->pool.words = graph->pool.data;
    return true;
}

static void write_shared_lists(struct hp_link_job *job)
{
    for (uint32_t i = 0; i < job->heap->classes.count; i++) {
        struct hp_plan *plan = &job->plans.by_index[i];
        if (!plan->class_node)
            continue;
        uint32_t *list = hp_pool_take(&job->pool, 1);
        *list = plan->class_node;
        plan->shared_list = hp_pool_end(&job->pool, &(struct hp_pool_room){0}, list, list + 1);
    }
}

static bool run_workers(struct hp_link_job *job)
{
    struct hprof_heap *heap = job->heap;
    struct hp_array root_sources;
    if (!hp_heap_node_set(heap, &root_sources))
        return false;
    struct hp_root_edges roots = hp_root_edges(heap);
    for (size_t i = 0; i < roots.count; i++)
        if (hp_root_edge_source(&roots.items[i]))
            hp_bit_set(root_sources.data, hp_root_edge_source(&roots.items[i]));
    job->root_sources = root_sources.data;
    for (unsigned i = 0; i < heap->work.threads; i++)
        job->workers[i].job = job;
    bool ok = hp_each_run(heap, "linking objects", hp_link_run, job);
    hp_array_free(&heap->store, &root_sources);
    return ok;
}

static bool merge_workers(const struct hp_link_job *job, struct hp_node_columns *table)
{
    struct hp_link_totals *totals = table->totals.data;
    totals->dangling_roots = hp_root_edges(job->heap).dangling;
    totals->roots_inferred = job->heap->summary.roots_inferred;
    HP_LIST(struct hp_large_size) large = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < job->heap->work.threads; i++) {
        const struct hp_link_worker *worker = &job->workers[i];
        totals->dangling_references += worker->dangling;
        ok = HP_APPEND(&large, worker->large_sizes.items, worker->large_sizes.count);
    }
    HP_SORT(&large, hp_compare_u64);
    table->large_sizes = HP_ARRAY_FROM_LIST(large);
    return ok || hp_no_memory(job->heap);
}

/* The virtual root's list comes last, so the unused room behind it can be given back. */
static bool link_root(struct hp_link_job *job, struct hp_graph_columns *columns,
                      const struct hp_node_columns *table)
{
    struct hprof_heap *heap = job->heap;
    struct hp_root_edges roots = hp_root_edges_from(heap, 0);
    uint32_t *begin = hp_pool_take(&job->pool, roots.count + max_inferred_roots(heap));
    if (!begin)
        return hp_fail_file_changed(&heap->error, 0);
    uint32_t *end = hp_put_root_edges(roots, begin);
    job->first[0] = hp_pool_end(&job->pool, &(struct hp_pool_room){0}, begin, end);
    if (hp_may_lack_roots(heap)) {
        struct hp_graph graph = hp_graph_in(heap, columns);
        struct hp_node_table nodes = hp_node_table_in(heap, table);
        struct hp_link_totals *totals = table->totals.data;
        if (!hp_infer_roots(heap, &graph, &nodes, &end, &totals->roots_inferred))
            return false;
    }
    hp_array_trim(&heap->store, &columns->pool,
                  (uint64_t)(end + 1 - job->pool.words) * sizeof *end);
    return true;
}

static bool run_job(struct hp_link_job *job, struct hp_graph_columns *graph,
                    struct hp_node_columns *table)
{
    if (!hp_plans_make(job->heap, &job->plans) || !make_columns(job, graph, table))
        return false;
    write_shared_lists(job);
    if (!run_workers(job) || !merge_workers(job, table))
        return false;
    return link_root(job, graph, table);
}

bool hp_link_objects(struct hprof_heap *heap, struct hp_graph_columns *graph,
                     struct hp_node_columns *nodes, bool with_offsets)
{
    if (!hp_index_require(heap, &hp_root_edges_part, &hp_inferred_edges_part))
        return false;
    struct hp_link_job job = {heap, .size_bits = hp_size_bits(heap)};
    job.workers = hp_calloc(heap->work.threads, sizeof *job.workers);
    if (!job.workers)
        return hp_no_memory(heap);
    struct hp_offset_columns offsets = {0};
    job.offsets = with_offsets && !hp_part_view(heap, HP_PART_OFFSETS) ? &offsets : NULL;
    bool ok = (!job.offsets || hp_offsets_begin(heap, &offsets)) && run_job(&job, graph, nodes);
    if (job.offsets)
        ok = hp_offsets_end(heap, &offsets, ok);
    for (unsigned i = 0; i < heap->work.threads; i++)
        free(job.workers[i].large_sizes.items);
    free(job.workers);
    hp_plans_free(&job.plans);
    return ok;
}
