/*
 * Stands in for roots, and for referrers, that a dump has lost or never had. Likelier roots come
 * first, and each round adds only what is still unreached, so that owners keep what they own.
 */
#include "heap/index/need.h"
#include "heap/index/roots.h"

/* In a dump that lacks only local variables, a smaller structure is more likely garbage. */
#define LEAST_LOCAL_SHARE 20
#define LEAST_LOCAL_BYTES (1 << 20)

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

static uint64_t bytes_reached_since(const struct inference *job, uint32_t position)
{
    uint64_t bytes = 0;
    for (; position < job->search.tail; position++)
        bytes += hp_shallow(job->heap, job->search.queue[position]);
    return bytes;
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

/* Adds roots until all is reached, and then forgets what they reached. */
static bool try_the_rest(struct inference *job)
{
    struct hp_search *search = &job->search;
    uint32_t before = search->tail;
    for (uint32_t node = 1; node < job->heap->nodes; node++) {
        add_root(job, node);
        if (search->head < search->tail && !hp_search_run(search, true))
            return false;
    }
    for (; search->tail > before; search->head = --search->tail) {
        uint32_t node = search->queue[search->tail - 1];
        search->reached[node / 64] &= ~(1ull << node % 64);
    }
    return true;
}

/* A collector pads the heap with these. */
static bool may_be_filler(const struct hprof_heap *heap, uint32_t node)
{
    return hp_class_of(heap, node)->public.element_type == HPROF_TYPE_INT;
}

/*
 * Roots what nothing else leads to, one node of each cycle, where that holds `least` bytes. No
 * candidate reaches a later one, so going through them backwards passes over all that have owners.
 */
static bool root_sources(struct inference *job, uint64_t least)
{
    uint32_t *first = job->end;
    if (!try_the_rest(job))
        return false;
    uint32_t *last = job->end, *kept = last;
    for (uint32_t *candidate = last; candidate > first;) {
        uint32_t before = job->search.tail, node = *--candidate;
        if (!hp_search_add(&job->search, node, 0))
            continue;
        if (!hp_search_run(&job->search, true))
            return false;
        if (!least ||
            (bytes_reached_since(job, before) >= least && !may_be_filler(job->heap, node)))
            *--kept = node;
    }
    job->end = first + (last - kept);
    memmove(first, kept, (size_t)(last - kept) * sizeof *kept);
    memset(job->end, 0, (size_t)(last - job->end) * sizeof *last);
    return true;
}

static bool infer(struct inference *job)
{
    struct hprof_heap *heap = job->heap;
    uint64_t bytes = heap->summary.bytes;
    hp_search_add(&job->search, 0, 0);
    if (!hp_search_run(&job->search, true))
        return false;
    if (!heap->summary.damaged)
        return root_classes(job, true) &&
               (heap->options.edges == HPROF_EDGES_MAT ||
                root_sources(job, hp_max(bytes / LEAST_LOCAL_SHARE, LEAST_LOCAL_BYTES)));
    heap->summary.roots_inferred |=
        job->search.tail <= heap->nodes / 2 || bytes_reached_since(job, 1) < bytes / 4 * 3;
    return !heap->summary.roots_inferred || (root_classes(job, true) && root_unreferenced(job) &&
                                             root_classes(job, false) && root_sources(job, 0));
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
