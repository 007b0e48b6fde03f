#include "java/capacity.h"

#include "java/collection.h"
#include "java/java.h"
#include "java/strings.h"

#define MAX_WRAPPERS 4
#define BUILDER_CLASS "java.lang.AbstractStringBuilder"
#define BYTE_STREAM_CLASS "java.io.ByteArrayOutputStream"

/* The field has the bound, an array of that length, or the collection that is bounded. */
static const struct bounded_kind {
    const char *name, *field;
    bool is_in_subclass; /* Caffeine generates a subclass for each combination of features. */
} bounded_kinds[] = {
    {"java.util.concurrent.ArrayBlockingQueue", .field = "items"},
    {"java.util.concurrent.LinkedBlockingQueue", .field = "capacity"},
    {"java.util.concurrent.LinkedBlockingDeque", .field = "capacity"},
    {HP_CAFFEINE "BoundedLocalCache", "maximum", .is_in_subclass = true},
    {HP_CAFFEINE "BoundedLocalCache$BoundedLocalManualCache", .field = "cache"},
    {HP_CAFFEINE "BoundedLocalCache$BoundedLocalAsyncCache", .field = "cache"},
    {HP_CAFFEINE "BoundedLocalCache$BoundedLocalAsyncLoadingCache", .field = "cache"},
    {HP_GUAVA "cache.LocalCache", .field = "maxWeight"},
    {HP_GUAVA "cache.LocalCache$LocalManualCache", .field = "localCache"},
    {HP_GUAVA "collect.EvictingQueue", .field = "maxSize"},
};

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

static struct hp_slot bound_slot(const struct hp_class *cls)
{
    for (size_t i = 0; i < HP_COUNT(bounded_kinds); i++) {
        const struct bounded_kind *kind = &bounded_kinds[i];
        const struct hp_class *ancestor = hp_class_ancestor(cls, kind->name);
        if (ancestor)
            return hp_inherited_slot(cls, kind->is_in_subclass ? cls : ancestor, kind->field);
    }
    return (struct hp_slot){0};
}

/* A negative number, or the largest one of its type, means that there is no bound. */
static uint64_t read_bound(const struct hprof_heap *heap, const struct hp_object *object,
                           struct hp_slot slot)
{
    uint64_t bits;
    if (heap->file.redacted || !hp_object_read(heap, object, slot, &bits))
        return HPROF_ABSENT;
    return bits < (slot.type == HPROF_TYPE_INT ? INT32_MAX : INT64_MAX) ? bits : HPROF_ABSENT;
}

uint64_t hp_collection_bound(const struct hprof_heap *heap, const struct hp_object *object)
{
    struct hp_object inner = *object;
    for (unsigned depth = 0; depth < MAX_WRAPPERS; depth++) {
        struct hp_slot slot = bound_slot(inner.cls);
        if (slot.type != HPROF_TYPE_OBJECT)
            return read_bound(heap, &inner, slot);
        if (!hp_object_follow_slot(heap, &inner, slot, &inner))
            break;
        if (hp_is_object_array(&inner))
            return inner.count;
    }
    return HPROF_ABSENT;
}

uint64_t hp_filled_bytes(const struct hprof_heap *heap, const struct hp_object *object)
{
    if (heap->file.redacted)
        return HPROF_ABSENT;
    struct hp_string string;
    if (hp_class_ancestor(object->cls, BUILDER_CLASS) && hp_string_of(heap, object, &string))
        return string.bytes;
    struct hp_slot slot = hp_class_slot(object->cls, BYTE_STREAM_CLASS, "count");
    uint64_t count;
    return hp_object_read(heap, object, slot, &count) ? count : HPROF_ABSENT;
}
