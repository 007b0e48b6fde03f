/* Lists the roots and the objects that refer to one object. */
#include "analysis/paths/step.h"
#include "analysis/query.h"
#include "index/side_edges.h"
#include "index/top_k.h"

struct referrer_query {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_step_builder builder;
    uint64_t id;
    uint32_t node;
    hprof_step_fn *visit;
    void *context;

    struct hp_array sources; /* This is the set of nodes with an edge to the object. */
    struct hp_top_k largest; /* These are the referring objects that retain most. */
    uint64_t total;          /* This counts all referrers, whatever the limit is. */
};

/* A thread whose stack alone holds the object is listed among the roots instead. */
static bool refers_only_by_root(const struct referrer_query *job, uint32_t source)
{
    struct hp_object object;
    struct hp_edge edge;
    return hp_root_between(&job->builder.roots, source, job->node) &&
           !hp_find_edge_from(job->heap, source, job->id, &object, &edge);
}

static void offer_source(struct referrer_query *job, const struct hp_tree *tree, uint32_t source)
{
    if (!job->query.chosen[hp_class_of(job->heap, source)->index] ||
        refers_only_by_root(job, source))
        return;
    /* Adding 1 ranks a reachable object that retains nothing above the unreachable ones. */
    uint64_t rank = hp_retained_size(tree, source) + hp_is_reachable(tree, source);
    hp_top_k_offer(&job->largest, (struct hp_candidate){rank, source});
    job->total++;
}

static bool find_referring_objects(struct referrer_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_find_referrers(heap, job->node, &job->sources))
        return false;
    struct hp_tree tree = hp_tree(heap);
    const uint64_t *sources = job->sources.data;
    for (uint64_t base = 0; base < heap->ids.nodes; base += 64)
        for (uint64_t word = sources[base / 64]; word; word &= word - 1)
            offer_source(job, &tree, hp_lowest_bit(base, word));
    hp_top_k_sort(&job->largest);
    return true;
}

/* The functions below return false on failure, at the limit, and where the caller stops. */

static bool visit_step(struct referrer_query *job, struct hp_step *step)
{
    step->public.count = job->total;
    return job->visit(job->context, &step->public) && --job->query.limit > 0;
}

static bool visit_root(struct referrer_query *job, uint32_t thread, const struct hprof_root *root)
{
    struct hp_step step;
    hp_step_begin(&job->builder, thread, &step);
    return hp_step_set_root(&job->builder, root, &step) && visit_step(job, &step);
}

static bool visit_roots(struct referrer_query *job)
{
    const struct hp_root_table *roots = &job->builder.roots;
    size_t first, count = hp_roots_of_target(roots, job->node, &first);
    bool is_inferred_root =
        !hp_root_between(roots, 0, job->node) && hp_is_root_target(job->heap, job->node);
    job->total += count + is_inferred_root;
    for (size_t i = first; i < first + count; i++) {
        const struct hp_root_entry *entry = &roots->entries.items[i];
        if (!visit_root(job, hp_root_entry_source(entry), &entry->root))
            return false;
    }
    return !is_inferred_root || visit_root(job, 0, NULL);
}

static bool visit_object(struct referrer_query *job, uint32_t source)
{
    struct hp_step step;
    struct hp_object object;
    struct hp_edge edge;
    if (!hp_find_edge_from(job->heap, source, job->id, &object, &edge))
        return --job->query.limit > 0;
    hp_step_begin(&job->builder, source, &step);
    return hp_step_set_edge(&job->builder, &object, &edge, false, &step) && visit_step(job, &step);
}

static void visit_referrers(struct referrer_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_query_node(heap, job->id, &job->node))
        return;
    /* These come first, so that one graph serves them and the dominator tree. */
    if (!hp_index_require(heap, &hp_side_edges_part) || !hp_index_require(heap, HP_STEP_PARTS))
        return;
    if (!hp_step_builder_open(heap, job->query.no_values, &job->builder))
        return;
    if (!hp_top_k_begin(heap, &job->largest, job->query.limit, heap->ids.nodes))
        return;
    if (!find_referring_objects(job))
        return;
    if (!job->query.narrowed && !visit_roots(job))
        return;
    for (uint64_t i = 0; i < job->largest.count; i++)
        if (!visit_object(job, job->largest.items[i].node))
            return;
}

enum hprof_status hp_compute_referrers(struct hprof_heap *heap, uint64_t id,
                                       const struct hprof_query *given, hprof_step_fn *visit,
                                       void *context)
{
    struct referrer_query job = {.heap = heap, .id = id, .visit = visit, .context = context};
    if (hp_query_begin(heap, given, &job.query))
        visit_referrers(&job);
    hp_array_free(&heap->store, &job.sources);
    hp_array_free(&heap->store, &job.largest.array);
    hp_step_builder_close(&job.builder);
    return hp_query_end(heap, &job.query);
}
