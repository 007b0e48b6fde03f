#include "index/plan.h"

#include "index/node_table.h"
#include "index/root_edges.h"
#include "model/class_table.h"
#include "model/edge.h"

/*
 * Counts the reference fields that the longest instance of a class holds, and lists their offsets
 * unless `offsets` is null. Sets `*has_referent` where one of them is weak.
 */
static uint32_t list_references(const struct hprof_heap *heap, const struct hp_class *cls,
                                uint32_t *offsets, bool *has_referent)
{
    uint32_t count = 0;
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);) {
        if (slot.offset + heap->file.id_size > cls->longest)
            break;
        if (slot.type != HPROF_TYPE_OBJECT)
            continue;
        *has_referent |= slot.field->is_referent;
        if (offsets)
            offsets[count] = (uint32_t)slot.offset;
        count++;
    }
    return count;
}

static bool plan_instances(const struct hprof_heap *heap, struct hp_plans *plans,
                           const struct hp_class *cls)
{
    struct hp_plan *plan = &plans->by_index[cls->index];
    bool has_referent = false;
    plan->count = list_references(heap, cls, NULL, &has_referent);
    uint32_t *offsets = hp_arena_take(&plans->arena, plan->count * sizeof *offsets);
    if (!offsets)
        return false;
    list_references(heap, cls, offsets, &has_referent);
    plan->offsets = offsets;
    unsigned size_bits = hp_size_bits(heap);
    bool is_ordinary = !has_referent && !cls->extras && !cls->sized_singly &&
                       !cls->has_inferred_edges &&
                       cls->public.instance_size < hp_size_mask(size_bits);
    if (is_ordinary) {
        plan->usual_length = cls->longest;
        plan->word = hp_node_word(size_bits, cls->index, cls->public.instance_size);
    }
    return true;
}

static bool plan_class(const struct hprof_heap *heap, struct hp_plans *plans,
                       const struct hp_class *cls)
{
    struct hp_plan *plan = &plans->by_index[cls->index];
    *plan = (struct hp_plan){.word = hp_node_word(hp_size_bits(heap), cls->index, 0),
                             .class_node = hp_class_edge(heap, cls),
                             .usual_length = UINT64_MAX};
    if (cls->objects && !cls->public.element_type && !plan_instances(heap, plans, cls))
        return false;
    struct hprof_record record;
    hp_class_record(heap, cls, &record);
    plans->max_edges += record.as.class_dump.statics.count + HP_CLASS_LINKS + 1;
    plans->max_edges += cls->objects * plan->count;
    if (cls->public.element_type == HPROF_TYPE_OBJECT)
        plans->max_edges += cls->elements;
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

bool hp_plans_make(struct hprof_heap *heap, struct hp_plans *plans)
{
    plans->arena.backing = plans->instances.backing = hp_heap_backing(heap);
    plans->by_index = hp_arena_take(&plans->arena, heap->classes.count * sizeof *plans->by_index);
    if (!plans->by_index)
        return hp_no_memory(heap);
    HP_FOR_EACH_CLASS (cls, heap)
        if (!plan_class(heap, plans, cls))
            return hp_no_memory(heap);
    /* Instances that are shorter than their class says have fewer references. */
    plans->max_edges = hp_min(plans->max_edges + heap->file.tail_references,
                              heap->file.heap_bytes / heap->file.id_size);
    plans->max_edges += heap->ids.nodes + hp_root_edges(heap).count + heap->inferred.count;
    if (!map_plans(&heap->classes.of_instances, plans->by_index, &plans->instances))
        return hp_no_memory(heap);
    return map_plans(&heap->classes.of_arrays, plans->by_index, &plans->arrays) ||
           hp_no_memory(heap);
}

void hp_plans_free(struct hp_plans *plans)
{
    hp_map_free(&plans->instances);
    hp_map_free(&plans->arrays);
    hp_arena_free(&plans->arena);
}
