#include "analysis/waste/collections.h"

#include "java/capacity.h"

/* An array is oversized only if it has at least so many times the slots that it needs. */
#define MIN_OVERSIZE_FACTOR 2
/* These stand in for a number of slots, which is at most half of UINT32_MAX where it is noted. */
#define IS_DROPPABLE UINT32_MAX
#define IS_WELL_SIZED (UINT32_MAX - 1)

struct hp_collection_class {
    const struct hp_collection_layout *layout; /* It is null unless the class is growable. */
    bool is_plain; /* An instance is nothing but a collection, so an empty one could be dropped. */
    bool is_plain_set;
};

/* A set that wraps the empty map could be dropped along with it. */
static bool charge_empty(struct hp_findings *findings, const struct hp_collection_class *classes,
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

void hp_note_collection(const struct hp_collection_check *check, const struct hp_object *object,
                        uint32_t node)
{
    const struct hp_collection_class *collection = &check->classes[object->cls->index];
    struct hp_capacity capacity =
        hp_read_capacity(check->findings->heap, object, collection->layout);
    /* An array of length 0 is shared by all empty collections of a class, and cannot be saved. */
    ((uint32_t *)check->findings->notes.data)[node] = capacity.slots ? capacity.array_node : 0;
    uint32_t *need = (uint32_t *)check->needs.data + node;
    if (!capacity.size && collection->is_plain)
        *need = IS_DROPPABLE;
    else if (capacity.slots < capacity.slots_needed * MIN_OVERSIZE_FACTOR)
        *need = IS_WELL_SIZED;
    else
        *need = (uint32_t)capacity.slots_needed;
}

static bool check_collection(const struct hp_collection_check *check, uint32_t node)
{
    struct hp_findings *findings = check->findings;
    const struct hprof_heap *heap = findings->heap;
    uint32_t array = ((const uint32_t *)findings->notes.data)[node];
    uint32_t need = ((const uint32_t *)check->needs.data)[node];
    uint64_t array_bytes = array && hp_claim(findings, array) ? hp_shallow(heap, array) : 0;
    if (need == IS_DROPPABLE)
        return charge_empty(findings, check->classes, node, array_bytes);
    if (need == IS_WELL_SIZED)
        return true;
    uint64_t needed = hp_layout_array_size(&heap->vm, HPROF_TYPE_OBJECT, need);
    if (array_bytes <= needed)
        return true;
    uint64_t excess = array_bytes - needed;
    return hp_charge(findings, HPROF_WASTE_OVERSIZED_COLLECTION, node, excess, excess);
}

static bool classify(struct hp_findings *findings, const struct hp_class *cls,
                     struct hp_collection_class *collection)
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

bool hp_collections_begin(struct hp_findings *findings, struct hp_collection_check *check)
{
    struct hprof_heap *heap = findings->heap;
    check->findings = findings;
    check->classes = hp_findings_per_class(findings, sizeof *check->classes);
    check->chosen = hp_findings_per_class(findings, sizeof *check->chosen);
    if (!check->classes || !check->chosen)
        return false;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (cls->objects && !classify(findings, cls, &check->classes[cls->index]))
            return false;
        check->chosen[cls->index] = check->classes[cls->index].layout;
    }
    return hp_heap_array(heap, &check->needs, heap->ids.nodes, sizeof(uint32_t));
}

bool hp_check_collections(const struct hp_collection_check *check)
{
    struct hprof_heap *heap = check->findings->heap;
    if (!hp_work_phase(&heap->work, "checking collections", 1))
        return false;
    for (uint32_t node = 0; (node = hp_next_chosen(heap, check->chosen, node));)
        if (!check_collection(check, node))
            return false;
    return true;
}

void hp_collections_free(struct hprof_heap *heap, struct hp_collection_check *check)
{
    hp_array_free(&heap->store, &check->needs);
}
