/*
 * Stands in for roots, and for referrers, that a damaged dump has lost. Likelier roots come first,
 * and each round adds only what is still unreached, so that owners keep what they own.
 */
#include "heap/index/need.h"
#include "heap/index/roots.h"

struct inference {
    struct hprof_heap *heap;
    struct hp_search search;
    uint32_t *end;
};

static void add_root(struct inference *job, uint32_t node)
{
    if (hp_search_add(&job->search, node, 0))
        *job->end++ = node;
}

static bool root_classes(struct inference *job, bool boot_only)
{
    const struct hprof_heap *heap = job->heap;
    for (const struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count; cls++)
        if (cls->record && !(boot_only && cls->public.loader_id))
            add_root(job, hp_node(heap, cls->public.id));
    return hp_search_run(&job->search, true);
}

static bool root_unreferenced(struct inference *job)
{
    const struct hp_graph *graph = job->search.graph;
    struct hp_array referenced;
    if (!hp_make(job->heap, &referenced, hp_bits_bytes(graph->nodes), 1))
        return false;
    for (uint32_t node = 1; node < graph->nodes; node++)
        for (const uint32_t *target = hp_graph_targets(graph, node); *target; target++)
            if (*target != node)
                hp_bit_set(referenced.data, *target);
    for (uint32_t node = 1; node < graph->nodes; node++)
        if (!hp_bit(referenced.data, node))
            add_root(job, node);
    hp_array_free(&job->heap->store, &referenced);
    return hp_search_run(&job->search, true);
}

/* What is left hangs from cycles. */
static bool root_the_rest(struct inference *job)
{
    for (uint32_t node = 1; node < job->heap->nodes; node++) {
        add_root(job, node);
        if (!hp_search_run(&job->search, true))
            return false;
    }
    return true;
}

static bool infer(struct inference *job)
{
    struct hprof_heap *heap = job->heap;
    hp_search_add(&job->search, 0, 0);
    if (!hp_search_run(&job->search, true))
        return false;
    heap->summary.roots_inferred |= job->search.tail <= heap->nodes / 2;
    return !heap->summary.roots_inferred || (root_classes(job, true) && root_unreferenced(job) &&
                                             root_classes(job, false) && root_the_rest(job));
}

bool hp_infer_roots(struct hprof_heap *heap, const struct hp_graph *graph, uint32_t **end)
{
    struct hp_array reached = {0}, queue = {0};
    bool ok = hp_work_phase(&heap->work, "inferring roots", heap->nodes) &&
              hp_make(heap, &reached, hp_bits_bytes(heap->nodes), 1) &&
              hp_make(heap, &queue, heap->nodes, sizeof(uint32_t));
    struct inference job = {heap, {graph, &heap->work, reached.data, .queue = queue.data}, *end};
    ok = ok && infer(&job);
    *end = job.end;
    hp_array_free(&heap->store, &reached);
    hp_array_free(&heap->store, &queue);
    return ok;
}
