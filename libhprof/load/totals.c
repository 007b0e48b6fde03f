/* Turns counts and sizes into the histogram, without another pass over the objects. */
#include "base/saturated.h"
#include "load/stages.h"
#include "model/object.h"

#define MAX_TOTAL (1ull << 62)

static uint64_t bytes_of(const struct hprof_heap *heap, const struct hp_class *cls)
{
    if (cls->public.element_type && !cls->sized_singly)
        return hp_array_bytes(&heap->vm, cls);
    if (cls->sized_singly || cls->extras >> HP_EXTRA_SIZE & 1)
        return cls->own_bytes;
    return hp_saturated_product(cls->objects, cls->public.instance_size);
}

static void add_objects(struct hprof_heap *heap, struct hp_class *cls, uint64_t count,
                        uint64_t bytes)
{
    cls->public.count += count;
    cls->public.shallow += bytes;
    heap->summary.objects += count;
    heap->summary.bytes = hp_saturated_sum(heap->summary.bytes, bytes);
}

bool hp_sum_histogram(struct hprof_heap *heap, const struct hp_scan_result *scan)
{
    const struct hp_scan_totals *totals = scan->totals.data;
    struct hprof_summary *summary = &heap->summary;
    summary->classes = HP_ARRAY_COUNT(scan->class_records, uint64_t);
    summary->roots = heap->file.root_records.count;
    summary->instances = totals->instances;
    summary->object_arrays = totals->object_arrays;
    summary->primitive_arrays = totals->primitive_arrays;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (cls->public.element_type)
            cls->public.instance_size = HPROF_ABSENT;
        add_objects(heap, cls, cls->objects, bytes_of(heap, cls));
        /* A runtime's class that takes no room in its heap is not counted as an object. */
        if (cls->record && cls->mirror_size)
            add_objects(heap, heap->classes.mirror, 1, cls->mirror_size);
    }
    return summary->bytes <= MAX_TOTAL ||
           hp_fail(&heap->error, HPROF_ERROR_LIMIT,
                   "the sizes in the dump add up to more than the limit of 2^62 bytes; it is "
                   "likely corrupt, so copy or take it again");
}
