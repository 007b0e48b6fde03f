#include "analysis/selection.h"

#include "index/nodes.h"
#include "index/offsets.h"
#include "model/pass.h"

struct collector {
    uint64_t *offsets;
    uint64_t capacity;
    _Atomic uint64_t count;
};

static void add_offset(struct collector *collector, uint64_t offset)
{
    uint64_t index = collector->count++;
    if (index < collector->capacity)
        collector->offsets[index] = offset;
}

static bool add_object(void *context, const struct hp_object *object, unsigned worker,
                       struct hprof_error *error)
{
    (void)worker, (void)error;
    add_offset(context, object->offset);
    return true;
}

static void add_samples(const struct hprof_heap *heap, const bool *chosen,
                        struct collector *collector)
{
    HP_FOR_EACH_CLASS (cls, heap)
        for (uint32_t i = 0; chosen[cls->index] && i < cls->sample_count; i++)
            add_offset(collector, cls->samples[i].offset);
}

static void add_nodes(const struct hprof_heap *heap, const bool *chosen,
                      struct collector *collector)
{
    const struct hp_node_table *table = hp_node_table(heap);
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        uint32_t type = hp_table_type(table, node);
        if (type < heap->classes.count && chosen[type])
            add_offset(collector, hp_offset_of(heap, node));
    }
}

/* Records that repeat an id are no nodes, so there the table would give another answer. */
static bool can_use_nodes(const struct hprof_heap *heap)
{
    return hp_node_table(heap) && hp_part_view(heap, HP_PART_OFFSETS) && !heap->ids.has_duplicates;
}

bool hp_select(struct hprof_heap *heap, const bool *chosen, struct hp_selection *selection)
{
    *selection = (struct hp_selection){0};
    struct collector collector = {0};
    bool all_are_sampled = true;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!chosen[cls->index])
            continue;
        collector.capacity += cls->objects;
        all_are_sampled &= cls->sample_count == cls->objects;
    }
    if (!collector.capacity)
        return true;
    if (!hp_heap_array(heap, &selection->offsets, collector.capacity, sizeof(uint64_t)))
        return false;
    collector.offsets = selection->offsets.data;
    if (all_are_sampled)
        add_samples(heap, chosen, &collector);
    else if (can_use_nodes(heap))
        add_nodes(heap, chosen, &collector);
    else if (!hp_each_object(heap, "finding objects", chosen, add_object, &collector))
        return false;
    selection->count = hp_min(collector.count, collector.capacity);
    hp_sort(collector.offsets, selection->count, sizeof(uint64_t), hp_compare_u64);
    return true;
}

void hp_selection_free(struct hprof_heap *heap, struct hp_selection *selection)
{
    hp_array_free(&heap->store, &selection->offsets);
}

bool hp_selection_next(const struct hprof_heap *heap, const struct hp_selection *selection,
                       uint64_t *position, struct hp_object *object)
{
    const uint64_t *offsets = selection->offsets.data;
    while (*position < selection->count)
        if (hp_object_at(heap, offsets[(*position)++], object))
            return true;
    return false;
}
