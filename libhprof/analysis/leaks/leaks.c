/* Answers hprof_heap_leaks() by running the stages that suspect.h describes. */
#include "analysis/leaks/accumulation.h"
#include "analysis/leaks/claims.h"
#include "analysis/leaks/loader_suspects.h"
#include "analysis/leaks/point_suspects.h"
#include "analysis/leaks/structure.h"
#include "analysis/leaks/suspect_row.h"
#include "analysis/owners/owners.h"
#include "analysis/query.h"

struct leak_query {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_ownership ownership;
    struct hp_leak_threshold threshold;
    struct hp_points points;
    hp_suspect_list suspects;
};

static bool find_candidates(struct leak_query *job)
{
    struct hp_ownership *ownership = &job->ownership;
    if (!hp_find_accumulation_points(&ownership->tree, &ownership->builder.threads, &job->threshold,
                                     &job->points))
        return false;
    if (!hp_add_point_suspects(&ownership->tree, &job->threshold, &job->points, &job->suspects))
        return false;
    for (size_t i = 0; i < job->suspects.count; i++)
        hp_find_structure(ownership, &job->suspects.items[i]);
    return hp_add_loader_suspects(ownership, &job->suspects);
}

static bool find_suspects(struct leak_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_ownership_open(heap, job->query.no_values, &job->ownership))
        return false;
    job->threshold = hp_leak_threshold(hp_tree(heap).reachability->reachable_bytes);
    if (!hp_ownership_attribute(&job->ownership) || !find_candidates(job))
        return false;
    hp_owner_tree_drop_weights(&job->ownership.tree);
    if (!hp_claim_objects(&job->ownership, &job->points, &job->threshold, &job->suspects))
        return false;
    HP_SORT(&job->suspects, hp_compare_suspects);
    return true;
}

static void visit_suspects(struct leak_query *job, hprof_suspect_fn *visit, void *context)
{
    for (size_t i = 0; i < hp_min(job->suspects.count, job->query.limit); i++)
        if (!hp_visit_suspect(&job->ownership, &job->suspects.items[i],
                              job->threshold.reachable_bytes, visit, context))
            return;
}

enum hprof_status hp_compute_leaks(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_suspect_fn *visit, void *context)
{
    struct leak_query job = {.heap = heap};
    if (hp_query_begin(heap, given, &job.query) && find_suspects(&job))
        visit_suspects(&job, visit, context);
    for (size_t i = 0; i < job.suspects.count; i++)
        hp_holders_free(&job.suspects.items[i].holders);
    free(job.suspects.items);
    hp_array_free(&heap->store, &job.points.label_array);
    /* The findings, which usually follow, name owners too. */
    if (!heap->error.status)
        hp_owners_adopt(&job.ownership);
    hp_ownership_close(&job.ownership);
    return hp_query_end(heap, &job.query);
}
