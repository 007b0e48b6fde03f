/*
 * Valhalla's flat values. HotSpot dumps each as an instance with a counter for its id, but in the
 * heap it lies inside its holder and has no header.
 */
#include "load/stages.h"
#include "model/class_table.h"
#include "model/defects.h"
#include "model/pass.h"
#include "model/vm_names.h"

/* In a JVM's dump, an id of 1 beside classes at aligned addresses can be nothing else. */
static bool has_flat_values(const struct hprof_heap *heap)
{
    const struct hp_class *unsafe = hp_class_named(heap, HP_UNSAFE_CLASS);
    return heap->dialect == HP_DIALECT_HOTSPOT && hp_node(heap, 1) && unsafe &&
           !hp_id_is_flat(unsafe->public.id | heap->classes.mirror->public.id);
}

static bool count_flat(void *counts, const struct hp_object *object, unsigned worker,
                       struct hprof_error *error)
{
    (void)worker, (void)error;
    if (hp_id_is_flat(object->id) && !object->as_class && !object->cls->public.element_type)
        __atomic_fetch_add((uint64_t *)counts + object->cls->index, 1, __ATOMIC_RELAXED);
    return true;
}

static void size_class(const struct hprof_heap *heap, struct hp_class *cls, uint64_t count)
{
    uint64_t size = 0;
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; size < cls->public.instance_size && hp_fields_next(&fields, &slot);)
        size += hp_type_width(slot.type, heap->vm.reference);
    cls->flat_size = hp_max(size, 1);
    cls->sized_singly = true;
    cls->own_bytes = count * cls->flat_size + (cls->objects - count) * cls->public.instance_size;
    cls->public.size_source = HPROF_SIZE_MODELLED;
}

bool hp_size_flat_values(struct hprof_heap *heap)
{
    if (!has_flat_values(heap))
        return true;
    uint64_t *counts = hp_heap_alloc(heap, heap->classes.count * sizeof *counts), total = 0;
    if (!counts || !hp_each_object(heap, "counting flat values", NULL, count_flat, counts))
        return false;
    HP_FOR_EACH_CLASS (cls, heap) {
        total += counts[cls->index];
        if (counts[cls->index] && !cls->sized_singly && !cls->extras &&
            cls->public.instance_size <= UINT32_MAX)
            size_class(heap, cls, counts[cls->index]);
    }
    return hp_add_defect(heap, HPROF_ABSENT, HPROF_SEVERITY_NOTE,
                         "%llu instances are flat values within other objects; each counts its "
                         "fields and no header, and its holder counts one reference too many",
                         (unsigned long long)total);
}
