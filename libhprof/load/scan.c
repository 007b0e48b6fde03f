#include "load/scan.h"

#include "base/system.h"
#include "graph/graph.h"
#include "load/scan_merge.h"

static bool finish_ids(struct hprof_heap *heap, struct hp_id_builder *builder,
                       struct hp_scan_result *result)
{
    struct hp_scan_totals *totals = result->totals.data;
    if (hp_object_records(result) >= HP_MAX_NODES)
        return hp_fail(&heap->error, HPROF_ERROR_LIMIT,
                       "the dump holds %llu objects, and the limit is below %u",
                       (unsigned long long)hp_object_records(result), HP_MAX_NODES);
    return hp_id_builder_finish(builder, &result->ids, &totals->id_shift, &totals->distinct_ids);
}

/* The distance from each sample to the next object is the evidence for its class's size. */
static bool measure_samples(struct hprof_heap *heap, const struct hp_scan_result *result)
{
    const struct hp_scan_totals *totals = result->totals.data;
    struct hp_ids ids;
    if (!hp_ids_open(&ids, &result->ids, totals->id_shift))
        return hp_no_memory(heap);
    struct hp_sample *samples = result->samples.data;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(result->samples, struct hp_sample); i++)
        samples[i].distance = hp_ids_distance(&ids, samples[i].id);
    hp_ids_close(&ids);
    return true;
}

struct scan {
    struct hprof_heap *heap;
    struct hp_pieces pieces;
    struct hp_scan_worker *workers;
    struct hp_id_builder builder;
    atomic_bool has_wrong_guess;
};

static bool count_objects(struct scan *scan, bool may_guess)
{
    struct hprof_heap *heap = scan->heap;
    if (!hp_id_builder_begin(&scan->builder, heap->file.heap_bytes, &heap->store, &heap->work))
        return false;
    if (!hp_list_pieces(&heap->file, may_guess, &scan->pieces))
        return hp_no_memory(heap);
    for (unsigned i = 0; i < heap->work.threads; i++) {
        scan->workers[i].heap = heap;
        scan->workers[i].pieces = scan->pieces.items;
        scan->workers[i].has_wrong_guess = &scan->has_wrong_guess;
        scan->workers[i].adder.builder = &scan->builder;
    }
    if (!hp_work_phase(&heap->work, "counting objects", heap->file.heap_bytes))
        return false;
    if (hp_work_run(&heap->work, scan->pieces.count, hp_scan_piece, scan->workers))
        return true;
    /* What follows a wrong guess is no real sub-record, and may name any number of classes. */
    bool has_guesses = scan->pieces.count > heap->file.segments.count;
    if (!has_guesses || heap->error.status != HPROF_ERROR_LIMIT)
        return false;
    heap->error = (struct hprof_error){0};
    scan->has_wrong_guess = true;
    return true;
}

static bool finish(struct scan *scan, struct hp_scan_result *result)
{
    if (!hp_merge_workers(scan->heap, scan->workers, result))
        return false;
    return finish_ids(scan->heap, &scan->builder, result) && measure_samples(scan->heap, result);
}

/* Leaves `result` empty, and does not fail, where a guess was wrong. */
static bool attempt_scan(struct hprof_heap *heap, bool may_guess, struct hp_scan_result *result)
{
    struct scan scan = {heap, .workers = hp_calloc(heap->work.threads, sizeof *scan.workers)};
    if (!scan.workers)
        return hp_no_memory(heap);
    bool ok = count_objects(&scan, may_guess) && (scan.has_wrong_guess || finish(&scan, result));
    hp_id_builder_free(&scan.builder);
    for (unsigned i = 0; i < heap->work.threads; i++)
        hp_scan_worker_free(&scan.workers[i]);
    free(scan.workers);
    free(scan.pieces.items);
    return ok;
}

/* What was counted after a wrong guess cannot be taken back, so the scan then starts again. */
bool hp_scan(struct hprof_heap *heap, struct hp_scan_result *result)
{
    if (!attempt_scan(heap, true, result))
        return false;
    return result->totals.data || attempt_scan(heap, false, result);
}
