/*
 * The offset of each node's record, which lets an object be found by its node or its id.
 *
 * Most collectors dump objects in the order of their addresses, which is that of the nodes. So only
 * some nodes are *listed* with their offsets: every eighth, and each one whose record does not
 * directly follow that of the node before it. The others are a few records further on.
 */
#ifndef HP_INDEX_OFFSETS_H
#define HP_INDEX_OFFSETS_H

#include "index/index.h"
#include "model/object.h"

#define HP_OFFSET_STRIDE 8

extern const struct hp_part hp_offsets_part;

/* The node must be above 0. */
uint64_t hp_offset_of(const struct hprof_heap *heap, uint32_t node);
/* Returns an address at or shortly before the node's record, without reading the dump. */
const uint8_t *hp_near_record(const struct hprof_heap *heap, uint32_t node);

/* Whether a record is its id's node, and not a later one that repeats the id. */
HP_INLINE bool hp_is_first_record(const struct hprof_heap *heap, const struct hp_object *object)
{
    return !heap->ids.has_duplicates ||
           hp_offset_of(heap, hp_ids_find(&heap->ids, object->id)) == object->offset;
}

/* Both return false for node 0, a null id and an id that names nothing. They set no error. */
bool hp_object_of(const struct hprof_heap *heap, uint32_t node, struct hp_object *object);
bool hp_object_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_object *object);

/* Both find the object that a reference field leads to. `target` may be `object`. */
bool hp_object_follow_slot(const struct hprof_heap *heap, const struct hp_object *object,
                           struct hp_slot slot, struct hp_object *target);
bool hp_object_follow(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name, struct hp_object *target);

/* ---- Building the part within another pass over all objects ---- */

struct hp_offset_columns {
    struct hp_array listed;  /* This is the set of listed nodes. */
    struct hp_array ranks;   /* For each word of that set, a uint32_t counts the nodes before it. */
    struct hp_array offsets; /* Each listed node has a uint64_t. It is by node during the pass. */
};

/* One thread's place in a run of records. It starts with only `columns` and `file` set. */
struct hp_offset_cursor {
    const struct hp_offset_columns *columns;
    const uint8_t *file;
    const uint8_t *next_record;
    uint32_t next_node;
};

bool hp_offsets_begin(struct hprof_heap *heap, struct hp_offset_columns *columns);
/* Makes the part ready, if `ok` says that the pass was complete. It always frees the columns. */
bool hp_offsets_end(struct hprof_heap *heap, struct hp_offset_columns *columns, bool ok);

/* Notes the first record of a node. `length` leaves out any helper arrays. */
HP_INLINE void hp_offset_note(struct hp_offset_cursor *cursor, uint32_t node, const uint8_t *at,
                              uint64_t length)
{
    if (node % HP_OFFSET_STRIDE == 0 || node != cursor->next_node || at != cursor->next_record) {
        ((uint64_t *)cursor->columns->offsets.data)[node] = (uint64_t)(at - cursor->file);
        hp_bit_set_shared(cursor->columns->listed.data, node);
    }
    cursor->next_node = node + 1;
    cursor->next_record = at + length;
}

#endif
