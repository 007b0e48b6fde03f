/* Tells how full a growable collection is, and how many slots its entries need. */
#ifndef HP_JAVA_CAPACITY_H
#define HP_JAVA_CAPACITY_H

#include "java/collection_kinds.h"
#include "model/object.h"

struct hp_capacity {
    uint64_t size;       /* The collection has so many entries. */
    uint32_t array_node; /* This is its backing array, or 0 where it has none. */
    uint64_t slots;      /* This is the length of that array. */
    uint64_t slots_needed;
};

/* The layout comes from hp_growth_layout(). The dump must not be redacted. */
struct hp_capacity hp_read_capacity(const struct hprof_heap *heap, const struct hp_object *object,
                                    const struct hp_collection_layout *layout);

/*
 * Returns the maximum size or weight of a bounded cache of Caffeine or Guava, or the capacity of a
 * bounded queue. The object is what the program holds, or the map inside a cache. For any other
 * object, and where the bound was redacted, the result is HPROF_ABSENT.
 */
uint64_t hp_collection_bound(const struct hprof_heap *heap, const struct hp_object *object);

/*
 * Returns the bytes that a string builder or a ByteArrayOutputStream holds, without its spare
 * capacity. For any other object, and in a redacted dump, the result is HPROF_ABSENT.
 */
uint64_t hp_filled_bytes(const struct hprof_heap *heap, const struct hp_object *object);

#endif
