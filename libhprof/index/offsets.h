/* The offset of each node's record, which lets an object be found by its node or its id. */
#ifndef HP_INDEX_OFFSETS_H
#define HP_INDEX_OFFSETS_H

#include "index/index.h"
#include "model/object.h"

extern const struct hp_part hp_offsets_part;

/* Returns the offsets by node. */
HP_INLINE const uint64_t *hp_offsets(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_OFFSETS);
}

/* Whether a record is its id's node, and not a later one that repeats the id. */
HP_INLINE bool hp_is_first_record(const struct hprof_heap *heap, const struct hp_object *object)
{
    return !heap->ids.has_duplicates ||
           hp_offsets(heap)[hp_ids_find(&heap->ids, object->id)] == object->offset;
}

/* Both return false for node 0, a null id and an id that names nothing. They set no error. */
bool hp_object_of(const struct hprof_heap *heap, uint32_t node, struct hp_object *object);
bool hp_object_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_object *object);

/* Both find the object that a reference field leads to. `target` may be `object`. */
bool hp_object_follow_slot(const struct hprof_heap *heap, const struct hp_object *object,
                           struct hp_slot slot, struct hp_object *target);
bool hp_object_follow(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name, struct hp_object *target);

#endif
