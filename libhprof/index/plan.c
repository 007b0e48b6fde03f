#include "heap/index/plan.h"

#include "heap/scan/census.h"

#define CLASS_EDGES 5 /* to java.lang.Class, superclass, loader, signers and protection domain */

/* Lists the references that the longest instance holds. With null `offsets`, only counts them. */
static uint32_t list_references(const struct hprof_heap *heap, const struct hp_plan *plan,
                                uint32_t *offsets)
{
    uint64_t base = 0, longest = plan->cls->longest;
    uint32_t count = 0;
    for (const struct hp_class *cls = plan->cls; cls; base += cls->own_packed, cls = cls->super) {
        for (uint32_t i = 0; i < cls->field_count; i++) {
            uint64_t offset = base + cls->fields[i].offset;
            if (offset + heap->id_size > longest)
                return count;
            if (cls->fields[i].type != HPROF_TYPE_OBJECT || offset == plan->referent)
                continue;
            if (offsets)
                offsets[count] = (uint32_t)offset;
            count++;
        }
    }
    return count;
}

static bool plan_instances(const struct hprof_heap *heap, struct hp_plans *plans,
                           struct hp_plan *plan)
{
    const struct hp_class *cls = plan->cls;
    struct hp_slot referent = hp_class_referent(cls);
    if (referent.type == HPROF_TYPE_OBJECT && referent.offset < cls->longest)
        plan->referent = (uint32_t)referent.offset;
    plan->count = list_references(heap, plan, NULL);
    uint32_t *offsets = hp_arena_take(&plans->arena, plan->count * sizeof *offsets);
    if (!offsets)
        return false;
    list_references(heap, plan, offsets);
    plan->offsets = offsets;
    if (plan->referent == HP_NO_REFERENT && !cls->extras && !cls->sized_singly &&
        cls->public.instance_size < hp_large_mark(heap)) {
        plan->usual = cls->longest;
        plan->shape |= (uint32_t)cls->public.instance_size;
    }
    return true;
}

/* A class that hangs from the virtual root has that as its dominator, whatever else leads to it. */
static uint32_t class_node(const struct hprof_heap *heap, const struct hp_root_edges *roots,
                           const struct hp_class *cls)
{
    uint32_t node = cls->record ? hp_node(heap, cls->public.id) : 0;
    size_t at = hp_root_edge_index(roots, 0, node);
    return at < roots->list.count && roots->list.items[at] == node ? 0 : node;
}

static bool plan_class(const struct hprof_heap *heap, const struct hp_root_edges *roots,
                       struct hp_plans *plans, const struct hp_class *cls)
{
    struct hp_plan *plan = &plans->by_index[cls->index];
    *plan = (struct hp_plan){.shape = (cls->index + 1) << heap->size_bits,
                             .class_node = class_node(heap, roots, cls),
                             .usual = UINT64_MAX,
                             .referent = HP_NO_REFERENT,
                             .cls = cls};
    if (cls->objects && !cls->public.element_type && !plan_instances(heap, plans, plan))
        return false;
    struct hprof_record record;
    hp_class_record(heap, cls, &record);
    plans->edges += record.as.class_dump.statics.count + CLASS_EDGES +
                    cls->objects * (plan->count + (plan->referent != HP_NO_REFERENT)) +
                    (cls->public.element_type == HPROF_TYPE_OBJECT ? cls->elements : 0);
    return true;
}

static bool map_plans(const struct hp_map *classes, struct hp_plan *by_index, struct hp_map *plans)
{
    for (size_t i = 0; classes->entries && i <= classes->mask; i++) {
        uint64_t id = classes->entries[i].key;
        if (classes->entries[i].value &&
            !hp_map_put(plans, id, (uintptr_t)&by_index[hp_class_in(classes, id)->index]))
            return false;
    }
    return true;
}

bool hp_plans_make(struct hprof_heap *heap, const struct hp_root_edges *roots,
                   struct hp_plans *plans)
{
    plans->by_index = hp_arena_take(&plans->arena, heap->class_count * sizeof *plans->by_index);
    bool ok = plans->by_index;
    for (uint32_t i = 0; ok && i < heap->class_count; i++)
        ok = plan_class(heap, roots, plans, &heap->classes[i]);
    /* Instances that are shorter than their class says have fewer references. */
    plans->edges = hp_min(plans->edges + hp_census_of(heap)->tail_references,
                          heap->outline.heap_bytes / heap->id_size);
    plans->edges += heap->nodes + roots->list.count;
    return (ok && map_plans(&heap->class_of_instances, plans->by_index, &plans->instances) &&
            map_plans(&heap->class_of_arrays, plans->by_index, &plans->arrays)) ||
           hp_no_memory(heap);
}

void hp_plans_free(struct hp_plans *plans)
{
    hp_map_free(&plans->instances);
    hp_map_free(&plans->arrays);
    hp_arena_free(&plans->arena);
}
