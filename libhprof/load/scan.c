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

static bool run_workers(struct hprof_heap *heap, struct hp_scan_worker *workers,
                        struct hp_id_builder *builder, struct hp_scan_result *result)
{
    for (unsigned i = 0; i < heap->work.threads; i++) {
        workers[i].heap = heap;
        workers[i].adder.builder = builder;
    }
    if (!hp_id_builder_begin(builder, heap->file.heap_bytes, &heap->store, &heap->work))
        return false;
    if (!hp_work_phase(&heap->work, "counting objects", heap->file.heap_bytes))
        return false;
    if (!hp_work_run(&heap->work, heap->file.segments.count, hp_scan_span, workers))
        return false;
    if (!hp_merge_workers(heap, workers, result))
        return false;
    return finish_ids(heap, builder, result) && measure_samples(heap, result);
}

bool hp_scan(struct hprof_heap *heap, struct hp_scan_result *result)
{
    struct hp_scan_worker *workers = hp_calloc(heap->work.threads, sizeof *workers);
    if (!workers)
        return hp_no_memory(heap);
    struct hp_id_builder builder;
    bool ok = run_workers(heap, workers, &builder, result);
    hp_id_builder_free(&builder);
    for (unsigned i = 0; i < heap->work.threads; i++)
        hp_scan_worker_free(&workers[i]);
    free(workers);
    return ok;
}
