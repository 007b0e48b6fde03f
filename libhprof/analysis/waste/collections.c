#include "analysis/waste/collections.h"

#include "index/offsets.h"
#include "java/capacity.h"

/* An array is oversized only if it has at least so many times the slots that it needs. */
#define MIN_OVERSIZE_FACTOR 2

struct collection_class {
    const struct hp_collection_layout *layout; /* It is null unless the class is growable. */
    bool is_plain; /* An instance is nothing but a collection, so an empty one could be dropped. */
    bool is_plain_set;
};

/* A set that wraps the empty map could be dropped along with it. */
static bool charge_empty(struct hp_findings *findings, const struct collection_class *classes,
                         uint32_t node, uint64_t array_bytes)
{
    const struct hprof_heap *heap = findings->heap;
    uint64_t bytes = array_bytes + hp_shallow(heap, node);
    uint32_t parent = hp_parent(heap, node);
    if (parent && classes[hp_class_of(heap, parent)->index].is_plain_set) {
        bytes += hp_shallow(heap, parent);
        node = parent;
    }
    return hp_charge(findings, HPROF_WASTE_EMPTY_COLLECTION, node, bytes, bytes);
}

static bool check_collection(struct hp_findings *findings, const struct collection_class *classes,
                             uint32_t node)
{
    const struct hprof_heap *heap = findings->heap;
    struct hp_object object;
    if (!hp_object_of(heap, node, &object))
        return true;
    const struct collection_class *collection = &classes[object.cls->index];
    struct hp_capacity capacity = hp_read_capacity(heap, &object, collection->layout);

    /* An array of length 0 is shared by all empty collections of a class, and cannot be saved. */
    uint64_t array_bytes = 0;
    if (capacity.slots && hp_claim(findings, capacity.array_node))
        array_bytes = hp_shallow(heap, capacity.array_node);
    if (!capacity.size && collection->is_plain)
        return charge_empty(findings, classes, node, array_bytes);

    if (capacity.slots < capacity.slots_needed * MIN_OVERSIZE_FACTOR)
        return true;
    uint64_t needed = hp_layout_array_size(&heap->vm, HPROF_TYPE_OBJECT, capacity.slots_needed);
    if (array_bytes <= needed)
        return true;
    uint64_t excess = array_bytes - needed;
    return hp_charge(findings, HPROF_WASTE_OVERSIZED_COLLECTION, node, excess, excess);
}

static bool classify(struct hp_findings *findings, const struct hp_class *cls,
                     struct collection_class *collection)
{
    const struct hp_collection_kind *kind = hp_collection_kind(cls);
    collection->is_plain = kind && kind->is_plain;
    collection->is_plain_set = collection->is_plain && kind->is_set;
    struct hp_collection_layout layout;
    if (!hp_growth_layout(cls, &layout))
        return true;
    struct hp_collection_layout *copy = hp_arena_take(&findings->arena, sizeof *copy);
    if (!copy)
        return hp_no_memory(findings->heap);
    *copy = layout;
    collection->layout = copy;
    return true;
}

bool hp_check_collections(struct hp_findings *findings)
{
    struct hprof_heap *heap = findings->heap;
    struct collection_class *classes = hp_findings_per_class(findings, sizeof *classes);
    bool *chosen = hp_findings_per_class(findings, sizeof *chosen);
    if (!classes || !chosen)
        return false;
    if (!hp_work_phase(&heap->work, "checking collections", 1))
        return false;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (cls->objects && !classify(findings, cls, &classes[cls->index]))
            return false;
        chosen[cls->index] = classes[cls->index].layout;
    }
    for (uint32_t node = 0; (node = hp_next_chosen(heap, chosen, node));)
        if (!check_collection(findings, classes, node))
            return false;
    return true;
}
