/* The part takes two passes over the edges: one counts the referrers, and one lists them. */
#include "index/referrers.h"

#include "index/inferred_edges.h"
#include "model/edge.h"
#include "model/pass.h"

#define NODES_PER_TASK (1 << 16)

struct referrers {
    struct hp_array end; /* For each node, a uint64_t says where its entries end. */
    struct hp_array entries;
};

struct reversal {
    struct hprof_heap *heap;
    uint64_t *end;
    uint64_t *entries; /* It is null in the first pass. */
    uint64_t capacity;
};

static bool add_entry(const struct reversal *job, uint64_t target_id, uint64_t source,
                      uint64_t position, struct hprof_error *error)
{
    uint32_t target = hp_node(job->heap, target_id);
    if (!target)
        return true;
    if (position > UINT32_MAX)
        return hp_fail(error, HPROF_ERROR_LIMIT,
                       "the roots, or the references of one object, exceed the limit of 2^32; the "
                       "dump is likely corrupt, so copy or take it again");
    uint64_t at = __atomic_fetch_add(&job->end[target], 1, __ATOMIC_RELAXED);
    if (!job->entries)
        return true;
    if (at >= job->capacity)
        return hp_fail_file_changed(error, 0);
    job->entries[at] = source << 32 | position;
    return true;
}

static bool add_object(void *context, const struct hp_object *object, unsigned worker,
                       struct hprof_error *error)
{
    (void)worker;
    const struct reversal *job = context;
    uint32_t source = hp_ids_find(&job->heap->ids, object->id);
    if (!source || !hp_is_first_record(job->heap, object))
        return true;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge) && edge.kind != HPROF_VIA_CLASS;)
        if (!add_entry(job, edge.target, source, edges.position - 1, error))
            return false;
    return true;
}

static bool add_all(struct reversal *job, const char *phase)
{
    struct hprof_heap *heap = job->heap;
    for (uint64_t i = 0; i < hp_all_roots_count(heap); i++)
        if (!add_entry(job, hp_all_roots_at(heap, i).id, 0, i, &heap->error))
            return false;
    return hp_each_object(heap, phase, NULL, add_object, job);
}

/* Threads add to a list in any order, so each list is sorted afterwards. */
static bool sort_lists(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker;
    const struct reversal *job = context;
    uint64_t last = hp_min(job->heap->ids.nodes, (task + 1) * NODES_PER_TASK);
    for (uint64_t node = hp_max(task * NODES_PER_TASK, 1); node < last; node++) {
        uint64_t begin = job->end[node - 1], end = job->end[node], at = begin + 1;
        if (end < begin)
            return hp_fail_file_changed(error, 0);
        while (at < end && job->entries[at - 1] < job->entries[at])
            at++;
        if (at < end)
            hp_sort(job->entries + begin, end - begin, sizeof *job->entries, hp_compare_u64);
    }
    return true;
}

static const void *open_referrers(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_offsets_part, &hp_inferred_edges_part, &hp_all_roots_part)
               ? self
               : NULL;
}

static bool build_referrers(struct hprof_heap *heap, void *self)
{
    struct referrers *referrers = self;
    if (!open_referrers(heap, self))
        return false;
    if (!hp_heap_array(heap, &referrers->end, heap->ids.nodes, sizeof(uint64_t)))
        return false;
    struct reversal job = {heap, .end = referrers->end.data};
    if (!add_all(&job, "counting referrers"))
        return false;
    /* Each count becomes the start of its list, which the second pass advances to its end. */
    for (uint32_t node = 0; node < heap->ids.nodes; node++) {
        job.capacity += job.end[node];
        job.end[node] = job.capacity - job.end[node];
    }
    if (!hp_heap_array(heap, &referrers->entries, job.capacity + 1, sizeof(uint64_t)))
        return false;
    job.entries = referrers->entries.data;
    if (!add_all(&job, "listing referrers"))
        return false;
    return hp_work_run(&heap->work, heap->ids.nodes / NODES_PER_TASK + 1, sort_lists, &job);
}

const struct hp_part hp_referrers_part = {.id = HP_PART_REFERRERS,
                                          .version = 1,
                                          .size = sizeof(struct referrers),
                                          .columns = HP_COLUMNS(struct referrers),
                                          .build = build_referrers,
                                          .open = open_referrers};

struct hp_referrers hp_referrers_of(const struct hprof_heap *heap, uint32_t node)
{
    const struct referrers *referrers = hp_part_view(heap, HP_PART_REFERRERS);
    const uint64_t *end = referrers->end.data;
    uint64_t begin = node ? end[node - 1] : 0;
    return (struct hp_referrers){(const uint64_t *)referrers->entries.data + begin,
                                 end[node] - begin};
}
