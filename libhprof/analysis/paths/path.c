/* The way to one object, and those who refer to it. */
#include "analysis/paths/steps.h"
#include "index/object_graph.h"
#include "index/paths.h"
#include "index/top_k.h"

struct caller {
    hprof_step_fn *visit;
    void *context;
};

static bool hand_over(void *context, const struct hp_step *step)
{
    const struct caller *caller = context;
    return caller->visit(caller->context, &step->public);
}

enum hprof_status hprof_heap_path(struct hprof_heap *heap, uint64_t id,
                                  const struct hprof_query *given, hprof_step_fn *visit,
                                  void *context)
{
    struct hp_query query;
    struct hp_steps steps = {0};
    uint32_t node;
    if (hp_query_begin(heap, given, &query) && hp_query_node(heap, id, &node) &&
        hp_index_require(heap, HP_STEP_PARTS, &hp_paths_part) &&
        hp_steps_open(heap, &query, &steps) && hp_parent(heap, node) != HP_UNREACHED)
        hp_trace(&steps, hp_paths(heap)->parent, node, query.limit, hand_over,
                 &(struct caller){visit, context});
    hp_steps_close(&steps);
    return hp_query_end(heap, &query);
}

struct referrers {
    struct hp_steps steps;
    struct hp_query query;
    struct hp_top_k best;
    uint32_t node;
    uint64_t id, count;
    bool inferred;
};

static bool leads_to(const struct hp_graph *graph, uint32_t from, uint32_t node)
{
    const uint32_t *target = hp_graph_targets(graph, from);
    while (*target && *target != node)
        target++;
    return *target;
}

static bool find_via(const struct referrers *job, uint32_t from, struct hp_object *object,
                     struct hp_edge *via)
{
    return hp_object_of(job->steps.heap, from, object) &&
           hp_find_edge(job->steps.heap, object, job->id, via);
}

static void find_referrers(struct referrers *job)
{
    const struct hprof_heap *heap = job->steps.heap;
    const struct hp_graph graph = *hp_object_graph(heap);
    struct hp_tree tree = hp_tree(heap);
    struct hp_object object;
    struct hp_edge via;
    job->inferred = !hp_root_of(&job->steps, job->node, 0) && leads_to(&graph, 0, job->node);
    for (uint32_t from = 1; from < graph.nodes; from++) {
        if (HP_LIKELY(!leads_to(&graph, from, job->node)) ||
            !job->query.chosen[hp_class_of(heap, from)->index] ||
            (hp_root_of(&job->steps, job->node, from) && !find_via(job, from, &object, &via)))
            continue;
        uint32_t place = tree.preorder[from];
        hp_top_k_offer(&job->best,
                       (struct hp_candidate){place ? tree.retained[place] + 1 : 0, from, place});
        job->count++;
    }
    hp_top_k_sort(&job->best);
}

static void visit_referrers(struct referrers *job, hprof_step_fn *visit, void *context)
{
    struct hp_steps *steps = &job->steps;
    size_t first = hp_hold_index(steps, job->node, 0);
    size_t recorded = hp_hold_index(steps, job->node + 1, 0) - first;
    uint64_t roots = job->query.narrowed ? 0 : recorded + job->inferred;
    bool go_on = true;
    for (uint64_t i = 0; go_on && i < hp_min(roots + job->best.count, job->query.limit); i++) {
        struct hp_step step;
        struct hp_object object;
        struct hp_edge via;
        if (i < roots) {
            const struct hp_hold *hold = i < recorded ? &steps->holds.items[first + i] : NULL;
            hp_step_begin(steps, hold ? (uint32_t)hold->edge : 0, &step);
            go_on = hp_step_by_root(steps, hold ? &hold->root : NULL, &step);
        } else {
            hp_step_begin(steps, job->best.items[i - roots].node, &step);
            if (!find_via(job, step.node, &object, &via))
                continue;
            go_on = hp_step_by_edge(steps, &object, &via, false, &step);
        }
        step.public.count = roots + job->count;
        go_on = go_on && visit(context, &step.public);
    }
}

enum hprof_status hprof_heap_referrers(struct hprof_heap *heap, uint64_t id,
                                       const struct hprof_query *given, hprof_step_fn *visit,
                                       void *context)
{
    struct referrers job = {.id = id};
    if (hp_query_begin(heap, given, &job.query) && hp_query_node(heap, id, &job.node) &&
        hp_index_require(heap, HP_STEP_PARTS, &hp_object_graph_part) &&
        hp_steps_open(heap, &job.query, &job.steps) &&
        hp_top_k_begin(heap, &job.best, job.query.limit, heap->ids.nodes)) {
        find_referrers(&job);
        visit_referrers(&job, visit, context);
    }
    hp_array_free(&heap->store, &job.best.array);
    hp_steps_close(&job.steps);
    return hp_query_end(heap, &job.query);
}
