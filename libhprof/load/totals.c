/* Turns counts and sizes into the bytes of each class and of the heap, with no pass over objects.
 */
#include "heap/object.h"
#include "heap/scan/census.h"

#define MAX_TOTAL (1ull << 62)

static uint64_t saturated_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

uint64_t hp_array_bytes(const struct hprof_vm_layout *vm, const struct hp_class *cls)
{
    enum hprof_type type = cls->public.element_type;
    uint64_t width = hp_type_width(type, vm->reference);
    uint64_t bytes = saturated_product(cls->elements, width);
    for (uint64_t length = 0; cls->residues && length < HP_RESIDUES_EACH; length++) {
        uint64_t overhead = hp_layout_array_size(vm, type, length) - length * width;
        bytes = hp_saturated_sum(bytes, cls->residues[length] * overhead);
    }
    return bytes;
}

static uint64_t bytes_of(const struct hprof_heap *heap, const struct hp_class *cls)
{
    if (cls->public.element_type)
        return hp_array_bytes(&heap->vm, cls);
    if (cls->sized_singly || cls->extras >> HP_EXTRA_SIZE & 1)
        return cls->own_bytes;
    return saturated_product(cls->objects, cls->public.instance_size);
}

static void add_objects(struct hprof_heap *heap, struct hp_class *cls, uint64_t count,
                        uint64_t bytes)
{
    cls->public.count += count;
    cls->public.shallow += bytes;
    heap->summary.objects += count;
    heap->summary.bytes = hp_saturated_sum(heap->summary.bytes, bytes);
}

bool hp_add_up(struct hprof_heap *heap)
{
    const struct hp_census *census = hp_census_of(heap);
    struct hprof_summary *summary = &heap->summary;
    summary->classes = HP_LENGTH(heap, HP_CLASS_RECORDS, uint64_t);
    summary->roots = HP_LENGTH(heap, HP_ROOT_RECORDS, uint64_t);
    summary->instances = census->instances;
    summary->object_arrays = census->object_arrays;
    summary->primitive_arrays = census->primitive_arrays;
    for (struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count; cls++) {
        if (cls->public.element_type)
            cls->public.instance_size = HPROF_ABSENT;
        add_objects(heap, cls, cls->objects, bytes_of(heap, cls));
        /* A runtime's class that occupies nothing in its heap is no object there. */
        if (cls->record && cls->mirror_size)
            add_objects(heap, heap->mirror_class, 1, cls->mirror_size);
    }
    return summary->bytes <= MAX_TOTAL ||
           hp_fail(&heap->error, HPROF_ERROR_LIMIT,
                   "the sizes in the dump add up to more than the limit of 2^62 bytes; it is "
                   "likely corrupt, so copy or take it again");
}
