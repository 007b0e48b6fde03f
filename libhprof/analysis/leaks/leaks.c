/* Answers hprof_heap_leaks() by running the stages that suspect.h describes. */
#include "analysis/leaks/accumulation.h"
#include "analysis/leaks/description.h"
#include "analysis/leaks/loader_suspects.h"
#include "analysis/leaks/path_text.h"
#include "analysis/leaks/point_suspects.h"
#include "analysis/owners/owners.h"
#include "analysis/owners/ownership.h"
#include "analysis/query.h"
#include "base/system.h"
#include "index/object_graph.h"

/* The results of the stages. Each stage is given only those that it reads. */
struct leak_query {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_ownership ownership;
    struct hp_leak_threshold threshold;
    struct hp_points points;
    hp_suspect_list suspects;
};

static int compare_suspects(const void *left, const void *right)
{
    const struct hp_suspect *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->kind, b->kind);
    return order ? order : hp_order(a->node, b->node);
}

static bool find_suspects(struct leak_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_index_require(heap, HP_STEP_PARTS, &hp_object_graph_part, &hp_subtrees_part))
        return false;
    job->threshold = hp_leak_threshold(hp_tree(heap).retained[0]);
    if (!hp_ownership_open(heap, job->query.no_values, &job->ownership) ||
        !hp_ownership_attribute(&job->ownership))
        return false;
    if (!hp_find_accumulation_points(&job->ownership.tree, &job->ownership.builder.threads,
                                     &job->threshold, &job->points))
        return false;
    if (!hp_add_point_suspects(&job->ownership.tree, &job->threshold, &job->points, &job->suspects))
        return false;
    if (!hp_add_loader_suspects(&job->ownership.tree, &job->ownership.loaders, &job->threshold,
                                &job->suspects))
        return false;
    HP_SORT(&job->suspects, compare_suspects);
    return true;
}

static bool visit_suspect(const struct leak_query *job, const struct hp_suspect *suspect,
                          const struct hp_suspect_path *path, hprof_suspect_fn *visit,
                          void *context)
{
    struct hprof_object object = hp_describe(job->heap, suspect->node);
    char description[HP_DESCRIPTION_SIZE];
    hp_suspect_description(suspect, &object, job->threshold.reachable_bytes, description);

    const struct hprof_step *steps[HP_MAX_SUSPECT_STEPS];
    for (size_t i = 0; i < path->count; i++)
        steps[i] = &path->steps[i].public;
    const struct hprof_portion *contents[HP_MAX_CONTENTS];
    for (size_t i = 0; i < suspect->content_count; i++)
        contents[i] = &suspect->contents[i];

    struct hprof_suspect row = {.kind = suspect->kind,
                                .object = &object,
                                .count = suspect->count,
                                .retained = suspect->retained,
                                .description = description,
                                .path = path->text,
                                .steps = steps,
                                .step_count = path->count,
                                .contents = contents,
                                .content_count = suspect->content_count};
    return visit(context, &row);
}

static void visit_suspects(const struct leak_query *job, hprof_suspect_fn *visit, void *context)
{
    struct hp_suspect_path *path = hp_malloc(sizeof *path);
    if (!path) {
        hp_no_memory(job->heap);
        return;
    }
    for (size_t i = 0; i < hp_min(job->suspects.count, job->query.limit); i++) {
        const struct hp_suspect *suspect = &job->suspects.items[i];
        if (!hp_suspect_path(&job->ownership.builder, &job->ownership.tree, suspect, path))
            break;
        if (!visit_suspect(job, suspect, path, visit, context))
            break;
    }
    free(path);
}

enum hprof_status hprof_heap_leaks(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_suspect_fn *visit, void *context)
{
    struct leak_query job = {.heap = heap};
    if (hp_query_begin(heap, given, &job.query) && find_suspects(&job))
        visit_suspects(&job, visit, context);
    free(job.suspects.items);
    hp_array_free(&heap->store, &job.points.label_array);
    if (!heap->error.status)
        hp_owners_adopt(&job.ownership);
    hp_ownership_close(&job.ownership);
    return hp_query_end(heap, &job.query);
}
