/*
 * Likelier roots are added first, and each round adds only what is still unreached. An object that
 * has a referrer in the dump therefore keeps it as its owner.
 */
#include "index/infer.h"

#include "graph/search.h"
#include "model/class_table.h"

/*
 * A dump that lacks only local variables gets a root for an unreached structure only if that has at
 * least 1/20 of the heap and 1 MiB. A smaller one is more likely garbage.
 */
#define MIN_LOCAL_SHARE 20
#define MIN_LOCAL_BYTES (1 << 20)

struct inference {
    struct hprof_heap *heap;
    const struct hp_node_table *nodes;
    struct hp_search search;
    uint32_t *end;
    bool inferred;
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
        bytes += hp_table_size(job->nodes, job->search.queue[position]);
    return bytes;
}

static bool root_classes(struct inference *job, bool boot_only)
{
    const struct hprof_heap *heap = job->heap;
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->record && !(boot_only && cls->public.loader_id))
            add_root(job, hp_class_node(heap, cls));
    return hp_search_all(&job->search);
}

static bool root_unreferenced(struct inference *job)
{
    const struct hp_graph *graph = job->search.graph;
    struct hp_array referenced;
    if (!hp_heap_array(job->heap, &referenced, hp_bits_bytes(graph->nodes), 1))
        return false;
    for (uint32_t node = 1; node < graph->nodes; node++)
        for (const uint32_t *target = hp_graph_targets(graph, node); *target; target++)
            if (*target != node)
                hp_bit_set(referenced.data, *target);
    for (uint32_t node = 1; node < graph->nodes; node++)
        if (!hp_bit(referenced.data, node))
            add_root(job, node);
    hp_array_free(&job->heap->store, &referenced);
    return hp_search_all(&job->search);
}

/* Adds roots until every node is reached, and then forgets what they reached. */
static bool list_candidates(struct inference *job)
{
    struct hp_search *search = &job->search;
    uint32_t before = search->tail;
    for (uint32_t node = 1; node < job->heap->ids.nodes; node++) {
        add_root(job, node);
        if (search->head < search->tail && !hp_search_all(search))
            return false;
    }
    for (; search->tail > before; search->head = --search->tail) {
        uint32_t node = search->queue[search->tail - 1];
        hp_bit_clear(search->reached, node);
    }
    return true;
}

/* A collector fills the gaps in the heap with int arrays. */
static bool may_be_filler(const struct inference *job, uint32_t node)
{
    return hp_class_of_type(job->heap, hp_table_type(job->nodes, node))->public.element_type ==
           HPROF_TYPE_INT;
}

/*
 * Adds a root for each structure that nothing else leads to and that has at least `min_bytes`. For
 * a cycle it picks one node. No candidate reaches a later one, so going through them backwards
 * skips each candidate that another one owns.
 */
static bool root_sources(struct inference *job, uint64_t min_bytes)
{
    uint32_t *first = job->end;
    if (!list_candidates(job))
        return false;
    uint32_t *last = job->end, *kept = last;
    for (uint32_t *candidate = last; candidate > first;) {
        uint32_t before = job->search.tail, node = *--candidate;
        if (!hp_search_add(&job->search, node, 0))
            continue;
        if (!hp_search_all(&job->search))
            return false;
        if (!min_bytes ||
            (bytes_reached_since(job, before) >= min_bytes && !may_be_filler(job, node)))
            *--kept = node;
    }
    job->end = first + (last - kept);
    memmove(first, kept, (size_t)(last - kept) * sizeof *kept);
    memset(job->end, 0, (size_t)(last - job->end) * sizeof *last);
    return true;
}

/* A damaged dump's own roots are enough if they reach half of its objects and 3/4 of its bytes. */
static bool roots_reach_enough(const struct inference *job)
{
    const struct hprof_heap *heap = job->heap;
    return job->search.tail > heap->ids.nodes / 2 &&
           bytes_reached_since(job, 1) >= heap->summary.bytes / 4 * 3;
}

static bool infer_lost_roots(struct inference *job)
{
    job->inferred |= !roots_reach_enough(job);
    if (!job->inferred)
        return true;
    if (!root_classes(job, true) || !root_unreferenced(job))
        return false;
    return root_classes(job, false) && root_sources(job, 0);
}

static bool infer_classes_and_locals(struct inference *job)
{
    const struct hprof_heap *heap = job->heap;
    if (!root_classes(job, true))
        return false;
    if (heap->options.edges == HPROF_EDGES_MAT)
        return true;
    return root_sources(job, hp_max(heap->summary.bytes / MIN_LOCAL_SHARE, MIN_LOCAL_BYTES));
}

static bool infer(struct inference *job)
{
    hp_search_add(&job->search, 0, 0);
    if (!hp_search_all(&job->search))
        return false;
    return job->heap->summary.damaged ? infer_lost_roots(job) : infer_classes_and_locals(job);
}

bool hp_infer_roots(struct hprof_heap *heap, const struct hp_graph *graph,
                    const struct hp_node_table *nodes, uint32_t **end, bool *inferred)
{
    if (!hp_work_phase(&heap->work, "inferring roots", heap->ids.nodes))
        return false;
    struct inference job = {heap, nodes, .end = *end, .inferred = *inferred};
    bool ok = hp_search_open(&job.search, graph, &heap->store, &heap->work) && infer(&job);
    hp_search_close(&job.search);
    *end = job.end;
    *inferred = job.inferred;
    return ok;
}
