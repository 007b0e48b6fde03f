/*
 * The public queries whose answers the index saves (index/answers.h). Those are the ones that pass
 * over the whole heap. Each function here says what its answer depends on, and calls the analysis
 * if the index does not have it.
 */
#include "analysis/query.h"
#include "analysis/recorded/row_types.h"
#include "base/options.h"
#include "index/answers.h"

/* Defines the two functions that stand between a typed callback and the untyped rows. */
#define ROWS(row, callback)                                                      \
    static bool record_##row(void *answer, const struct hprof_##row *computed)   \
    {                                                                            \
        return hp_answer_add(answer, computed);                                  \
    }                                                                            \
    static bool deliver_##row(hp_any_fn *visit, void *context, const void *data) \
    {                                                                            \
        return ((callback *)visit)(context, data);                               \
    }                                                                            \
    static const struct hp_answer_rows rows_of_##row = {&hp_##row##_type, deliver_##row}

ROWS(suspect, hprof_suspect_fn);
ROWS(owner_row, hprof_owner_fn);
ROWS(waste_row, hprof_waste_fn);
ROWS(thread, hprof_thread_fn);
ROWS(loader, hprof_loader_fn);
ROWS(histogram_row, hprof_histogram_fn);
ROWS(portion, hprof_portion_fn);
ROWS(finalizer_row, hprof_finalizer_fn);
ROWS(step, hprof_step_fn);
ROWS(branch, hprof_branch_fn);
ROWS(finding, hprof_finding_fn);
ROWS(reference_row, hprof_reference_fn);
ROWS(native_row, hprof_native_fn);
ROWS(buffer_owner, hprof_buffer_owner_fn);

#define BEGIN(row) hp_answer_begin(heap, __func__, &rows_of_##row, (hp_any_fn *)visit, context)

/* Options that cannot be read bypass the index, so that the analysis reports them. */
static void depend_on_query(struct hp_answer *answer, const struct hprof_query *given)
{
    HP_ASSERT_LAST_MEMBER(struct hprof_query, reserved);
    struct hprof_query query;
    answer->is_recording &= hp_options_copy(&query, sizeof query, given);
    hp_answer_depends_on_text(answer, query.class_glob);
    hp_answer_depends_on(answer, query.limit);
    hp_answer_depends_on(answer, query.retained);
    hp_answer_depends_on(answer, query.no_values);
    /* The members after those of the first release have no padding between them. */
    for (size_t at = offsetof(struct hprof_query, unreachable); at < sizeof query; at++)
        hp_answer_depends_on(answer, ((const uint8_t *)&query)[at]);
}

/*
 * Where a limit only cuts the list short, one recording of all rows serves every limit. This
 * returns the query that the analysis is to run, which may be in `copy`.
 */
static const struct hprof_query *
depend_on_list(struct hp_answer *answer, const struct hprof_query *given, struct hprof_query *copy)
{
    answer->is_recording &= hp_options_copy(copy, sizeof *copy, given);
    if (!answer->is_recording)
        return given;
    if (copy->limit)
        answer->remaining = copy->limit;
    copy->limit = 0;
    depend_on_query(answer, copy);
    return copy;
}

static void depend_on_tree_query(struct hp_answer *answer, const struct hprof_tree_query *given)
{
    struct hprof_tree_query query;
    answer->is_recording &= hp_options_copy(&query, sizeof query, given);
    hp_answer_depends_on(answer, query.id);
    hp_answer_depends_on(answer, query.limit);
    hp_answer_depends_on(answer, query.depth);
    hp_answer_depends_on(answer, query.grouping);
    hp_answer_depends_on(answer, query.no_values);
}

enum hprof_status hprof_heap_leaks(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_suspect_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(suspect);
    struct hprof_query copy;
    given = depend_on_list(&answer, given, &copy);
    if (!hp_answer_replay(&answer))
        hp_compute_leaks(heap, given, record_suspect, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_owners(struct hprof_heap *heap, const struct hprof_query *given,
                                    hprof_owner_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(owner_row);
    struct hprof_query copy;
    given = depend_on_list(&answer, given, &copy);
    if (!hp_answer_replay(&answer))
        hp_compute_owners(heap, given, record_owner_row, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_waste(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_waste_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(waste_row);
    struct hprof_query copy;
    given = depend_on_list(&answer, given, &copy);
    if (!hp_answer_replay(&answer))
        hp_compute_waste(heap, given, record_waste_row, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_threads(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_thread_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(thread);
    struct hprof_query copy;
    given = depend_on_list(&answer, given, &copy);
    if (!hp_answer_replay(&answer))
        hp_compute_threads(heap, given, record_thread, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_loaders(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_loader_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(loader);
    struct hprof_query copy;
    given = depend_on_list(&answer, given, &copy);
    if (!hp_answer_replay(&answer))
        hp_compute_loaders(heap, given, record_loader, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_histogram(struct hprof_heap *heap, const struct hprof_query *given,
                                       hprof_histogram_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(histogram_row);
    struct hprof_query copy;
    /* The plain histogram is known once the heap is open. */
    answer.is_recording &=
        hp_options_copy(&copy, sizeof copy, given) && (copy.retained || copy.unreachable);
    given = depend_on_list(&answer, given, &copy);
    if (!hp_answer_replay(&answer))
        hp_compute_histogram(heap, given, record_histogram_row, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_retained(struct hprof_heap *heap, const struct hprof_query *given,
                                      hprof_portion_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(portion);
    depend_on_query(&answer, given);
    if (!hp_answer_replay(&answer))
        hp_compute_retained(heap, given, record_portion, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_finalizers(struct hprof_heap *heap, const struct hprof_query *given,
                                        hprof_finalizer_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(finalizer_row);
    depend_on_query(&answer, given);
    if (!hp_answer_replay(&answer))
        hp_compute_finalizers(heap, given, record_finalizer_row, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_merged_paths(struct hprof_heap *heap, const struct hprof_query *given,
                                          hprof_step_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(step);
    depend_on_query(&answer, given);
    if (!hp_answer_replay(&answer))
        hp_compute_merged_paths(heap, given, record_step, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_referrers(struct hprof_heap *heap, uint64_t id,
                                       const struct hprof_query *given, hprof_step_fn *visit,
                                       void *context)
{
    struct hp_answer answer = BEGIN(step);
    hp_answer_depends_on(&answer, id);
    depend_on_query(&answer, given);
    if (!hp_answer_replay(&answer))
        hp_compute_referrers(heap, id, given, record_step, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_tree(struct hprof_heap *heap, const struct hprof_tree_query *given,
                                  hprof_branch_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(branch);
    depend_on_tree_query(&answer, given);
    if (!hp_answer_replay(&answer))
        hp_compute_tree(heap, given, record_branch, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_findings(struct hprof_heap *heap, hprof_finding_fn *visit,
                                      void *context)
{
    struct hp_answer answer = BEGIN(finding);
    if (!hp_answer_replay(&answer))
        hp_compute_findings(heap, record_finding, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_references(struct hprof_heap *heap, hprof_reference_fn *visit,
                                        void *context)
{
    struct hp_answer answer = BEGIN(reference_row);
    if (!hp_answer_replay(&answer))
        hp_compute_references(heap, record_reference_row, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_native(struct hprof_heap *heap, hprof_native_fn *visit, void *context)
{
    struct hp_answer answer = BEGIN(native_row);
    if (!hp_answer_replay(&answer))
        hp_compute_native(heap, record_native_row, &answer);
    return hp_answer_end(&answer);
}

enum hprof_status hprof_heap_buffer_owners(struct hprof_heap *heap, hprof_buffer_owner_fn *visit,
                                           void *context)
{
    struct hp_answer answer = BEGIN(buffer_owner);
    if (!hp_answer_replay(&answer))
        hp_compute_buffer_owners(heap, record_buffer_owner, &answer);
    return hp_answer_end(&answer);
}
