#include "java/capacity.h"

#include "java/collection.h"
#include "java/java.h"

static uint64_t power_of_two_above(uint64_t number)
{
    uint64_t power = 1;
    while (power <= number)
        power *= 2;
    return power;
}

static uint64_t slots_needed(enum hp_growth growth, uint64_t size)
{
    switch (growth) {
    case HP_GROWTH_RING:
        return size + 1;
    case HP_GROWTH_HASHED:
        return power_of_two_above(size * 4 / 3);
    case HP_GROWTH_IDENTITY:
        return power_of_two_above(size * 3);
    default:
        return size;
    }
}

/* hp_collection_size() looks fields up by name, so it serves only the rare map with cells. */
static uint64_t read_size(const struct hprof_heap *heap, const struct hp_object *object,
                          const struct hp_collection_layout *layout, uint64_t slots)
{
    if (layout->kind->growth == HP_GROWTH_RING) {
        uint64_t head = hp_read_or_zero(heap, object, layout->second);
        uint64_t tail = hp_read_or_zero(heap, object, layout->tail);
        return slots ? (tail + slots - head) % slots : tail;
    }
    if (hp_read_or_zero(heap, object, layout->cells))
        return hp_collection_size(heap, object);
    return hp_read_or_zero(heap, object, layout->size);
}

struct hp_capacity hp_read_capacity(const struct hprof_heap *heap, const struct hp_object *object,
                                    const struct hp_collection_layout *layout)
{
    struct hp_capacity capacity = {0};
    if (layout->kind->growth != HP_GROWTH_NO_ARRAY) {
        uint32_t node = hp_node(heap, hp_read_or_zero(heap, object, layout->storage));
        struct hp_object array;
        if (hp_object_of(heap, node, &array) && hp_is_object_array(&array))
            capacity = (struct hp_capacity){.array_node = node, .slots = array.count};
    }
    capacity.size = read_size(heap, object, layout, capacity.slots);
    capacity.slots_needed =
        slots_needed(layout->kind->growth, hp_min(capacity.size, capacity.slots));
    return capacity;
}
