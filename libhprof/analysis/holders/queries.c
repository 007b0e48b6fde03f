/* The public queries about holders, and about a heap in which some references are cleared. */
#include "analysis/holders/holders.h"
#include "analysis/holders/reference_lookup.h"
#include "analysis/paths/merged.h"
#include "analysis/paths/path_text.h"
#include "analysis/portions.h"
#include "analysis/query.h"
#include "base/options.h"
#include "index/paths.h"
#include "index/tree.h"

struct holder_query {
    struct hprof_heap *heap;
    struct hp_query query;
    uint32_t node; /* It is 0 unless one object was asked for. */
    struct hp_array targets;
    struct hp_ownership ownership;
    struct hp_holder_finder finder;
};

static bool mark_targets(struct holder_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_heap_node_set(heap, &job->targets))
        return false;
    if (job->node)
        hp_bit_set(job->targets.data, job->node);
    for (uint32_t node = 1; job->query.narrowed && node < heap->ids.nodes; node++)
        if (job->query.chosen[hp_class_of(heap, node)->index])
            hp_bit_set(job->targets.data, node);
    return true;
}

static bool clear_references(struct holder_query *job, const struct hprof_holder_query *options)
{
    for (size_t i = 0; i < options->cleared_count; i++) {
        uint32_t reference = hp_find_reference(&job->ownership.references, options->cleared[i]);
        if (!reference || !hp_cut_clear(&job->finder.cut, reference))
            return false;
    }
    job->ownership.builder.filter = hp_cut_step_filter(&job->finder.cut);
    return true;
}

/* Whatever this returns, end() follows. */
static bool begin(struct holder_query *job, const struct hprof_holder_query *given,
                  bool needs_targets)
{
    struct hprof_heap *heap = job->heap;
    struct hprof_holder_query options;
    hp_query_reset(heap);
    if (!hp_options_copy(&options, sizeof options, given))
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    if (options.id ? options.class_glob != NULL : needs_targets && !options.class_glob)
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, "the query needs either an id or a class");
    struct hprof_query query = {sizeof query, options.class_glob, options.limit,
                                .no_values = options.no_values};
    if (!hp_query_begin(heap, &query, &job->query))
        return false;
    if (options.id && !hp_query_node(heap, options.id, &job->node))
        return false;
    if (!hp_ownership_open(heap, options.no_values, &job->ownership))
        return false;
    if (!hp_holder_finder_open(&job->finder, &job->ownership))
        return false;
    return clear_references(job, &options) && mark_targets(job);
}

static enum hprof_status end(struct holder_query *job)
{
    hp_array_free(&job->heap->store, &job->targets);
    hp_holder_finder_close(&job->finder);
    hp_ownership_close(&job->ownership);
    return hp_query_end(job->heap, &job->query);
}

/* ---- What is freed ---- */

static void visit_freed(struct holder_query *job, hprof_portion_fn *visit, void *context)
{
    struct hp_node_subset freed = {hp_tree(job->heap).reachable,
                                   .except = job->finder.cut.search.reached};
    hp_visit_portions(job->heap, freed, job->query.limit, visit, context);
}

enum hprof_status hprof_heap_freed(struct hprof_heap *heap, const struct hprof_holder_query *query,
                                   hprof_portion_fn *visit, void *context)
{
    struct holder_query job = {.heap = heap};
    if (begin(&job, query, false) && hp_cut_run(&job.finder.cut, job.targets.data))
        visit_freed(&job, visit, context);
    return end(&job);
}

/* ---- The paths that remain ---- */

static void visit_remaining(struct holder_query *job, hprof_step_fn *visit, void *context)
{
    const struct hp_search *search = &job->finder.cut.search;
    for (uint32_t node = 1; node < job->heap->ids.nodes; node++)
        if (!hp_bit(search->reached, node))
            search->parent[node] = HP_UNREACHED;
    struct hp_paths paths = {search->parent, hp_paths(job->heap)->held};
    if (job->node)
        hp_visit_public_path(&job->ownership.builder, paths.parent, job->node, job->query.limit,
                             visit, context);
    else
        hp_visit_merged_paths(&job->ownership.builder, &paths, &job->query, visit, context);
}

enum hprof_status hprof_heap_remaining_paths(struct hprof_heap *heap,
                                             const struct hprof_holder_query *query,
                                             hprof_step_fn *visit, void *context)
{
    struct holder_query job = {.heap = heap};
    if (begin(&job, query, true) && hp_index_require(heap, &hp_paths_part) &&
        hp_cut_run(&job.finder.cut, NULL))
        visit_remaining(&job, visit, context);
    return end(&job);
}

/* ---- All holders ---- */

/* The path's steps are named as they were in its round, before the later holders were cleared. */
static void visit_holders(struct holder_query *job, const struct hp_holders *holders,
                          hprof_holder_fn *visit, void *context)
{
    struct hp_cut *cut = &job->finder.cut;
    struct hp_described_path path = {0};
    for (size_t i = 0; i < holders->list.count; i++)
        hp_cut_set(cut, holders->list.items[i].reference, false);
    for (size_t i = 0; i < holders->list.count; i++) {
        const struct hp_holder *holder = &holders->list.items[i];
        const struct hp_named_reference named = *hp_reference(cut->references, holder->reference);
        struct hp_path_style style = {.max_steps = job->query.limit, .shows_classes = true};
        if (!hp_describe_path(&job->ownership.builder, &holder->path, &style, &path))
            break;
        struct hprof_holder row = {.reference = named.name,
                                   .kind = named.kind,
                                   .count = holder->targets,
                                   .frees_alone = HPROF_ABSENT,
                                   .path = path.text,
                                   .steps = path.public_steps.items,
                                   .step_count = path.public_steps.count,
                                   .has_more = !holders->is_complete};
        if (!visit(context, &row))
            break;
        hp_cut_set(cut, holder->reference, true);
    }
    hp_described_path_free(&path);
}

enum hprof_status hprof_heap_holders(struct hprof_heap *heap,
                                     const struct hprof_holder_query *query, hprof_holder_fn *visit,
                                     void *context)
{
    struct holder_query job = {.heap = heap};
    struct hp_holders holders = {0};
    if (begin(&job, query, true) &&
        hp_find_holders(&job.finder, &(struct hp_targets){.nodes = job.targets.data}, &holders))
        visit_holders(&job, &holders, visit, context);
    hp_holders_free(&holders);
    return end(&job);
}
