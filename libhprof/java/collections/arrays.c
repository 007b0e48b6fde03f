#include "java/collections/arrays.h"

#include "model/vm_names.h"

#include <stdio.h>

#define MAX_NUMBERED_FIELDS 4
#define FIELD_NAME_SIZE 16

/* Where the size is unknown, the nulls at the end are taken for spare capacity. */
static bool is_spare_capacity(struct hp_entry_cursor *cursor)
{
    if (!cursor->end_is_unknown || cursor->index < cursor->filled_until)
        return false;
    for (uint64_t i = cursor->index; i < cursor->end && hp_take_step(cursor); i++) {
        if (hp_id_at(cursor->heap, cursor->array, i)) {
            cursor->filled_until = i + 1;
            return false;
        }
    }
    return true;
}

static bool next_in_array(struct hp_entry_cursor *cursor, bool skips_null, struct hp_entry *entry)
{
    while (cursor->index < cursor->end && hp_take_step(cursor)) {
        uint64_t index = (cursor->start + cursor->index++) % cursor->array.count;
        *entry = (struct hp_entry){.value = hp_id_at(cursor->heap, cursor->array, index)};
        if (entry->value)
            return true;
        if (!skips_null)
            return !is_spare_capacity(cursor);
    }
    return false;
}

/* The pairs begin when the cursor's index reaches `first`. */
static bool next_pair(struct hp_entry_cursor *cursor, struct hp_tail_data pairs, uint64_t first,
                      struct hp_entry *entry)
{
    while (cursor->index - first + 1 < pairs.count && hp_take_step(cursor)) {
        uint64_t index = cursor->index - first;
        cursor->index += 2;
        *entry = (struct hp_entry){true, hp_id_at(cursor->heap, pairs, index),
                                   hp_id_at(cursor->heap, pairs, index + 1)};
        if (entry->key || entry->value)
            return true;
    }
    return false;
}

static bool next_in_two_arrays(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    uint64_t end = hp_min(cursor->array.count, cursor->second_array.count);
    while (cursor->index < end && hp_take_step(cursor)) {
        uint64_t index = cursor->index++;
        *entry = (struct hp_entry){true, hp_id_at(cursor->heap, cursor->array, index),
                                   hp_id_at(cursor->heap, cursor->second_array, index)};
        if (entry->value)
            return true;
    }
    return false;
}

static bool next_in_tails(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    if (cursor->index < cursor->end)
        return next_in_array(cursor, false, entry);
    return next_pair(cursor, cursor->second_array, cursor->end, entry);
}

/* An absent second element is null or, in later JDKs, a bare Object. */
static bool next_in_fields(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    uint64_t index = cursor->index++;
    *entry = (struct hp_entry){.value = index ? cursor->second_id : cursor->storage_id};
    if (index != 1)
        return index == 0;
    struct hp_object second;
    if (!hp_object_with_id(cursor->heap, cursor->second_id, &second))
        return false;
    return strcmp(second.cls->public.name, HP_OBJECT_CLASS) != 0 && hp_take_step(cursor);
}

/* Reads the field whose name is `first`, but with another digit at its end. */
static bool read_numbered(const struct hp_object *object, const char *first, uint64_t number,
                          uint64_t *id)
{
    char name[FIELD_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s%c", (int)strlen(first) - 1, first, (char)('0' + number));
    struct hp_slot slot = hp_class_slot(object->cls, NULL, name);
    return slot.type == HPROF_TYPE_OBJECT && hp_object_read(object->cls->heap, object, slot, id);
}

static bool next_in_numbered_fields(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    const struct hp_collection_kind *kind = cursor->kind;
    struct hp_object object;
    uint64_t number = ++cursor->index;
    if (number > MAX_NUMBERED_FIELDS || !hp_object_with_id(cursor->heap, cursor->id, &object))
        return false;
    *entry = (struct hp_entry){.has_key = kind->second != NULL};
    if (!kind->second)
        return read_numbered(&object, kind->storage, number, &entry->value);
    return read_numbered(&object, kind->storage, number, &entry->key) &&
           read_numbered(&object, kind->second, number, &entry->value);
}

/* `second_array` has the bits, as big-endian longs. */
static bool next_in_bit_set(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    uint64_t end = hp_min(cursor->array.count, 64ull * cursor->second_array.count);
    while (cursor->index < end && hp_take_step(cursor)) {
        uint64_t index = cursor->index++;
        if (hp_load(cursor->second_array.data + index / 64 * 8, 8) >> index % 64 & 1) {
            *entry = (struct hp_entry){.value = hp_id_at(cursor->heap, cursor->array, index)};
            return true;
        }
    }
    return false;
}

bool hp_next_in_arrays(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    switch (cursor->kind->shape) {
    case HP_SHAPE_ARRAY:
        /* A queue has no null elements, and its free slots may lie anywhere. */
        return next_in_array(cursor, cursor->end_is_unknown && cursor->kind->second, entry);
    case HP_SHAPE_SPARSE_ARRAY:
        return next_in_array(cursor, true, entry);
    case HP_SHAPE_PAIR_ARRAY:
        return next_pair(cursor, cursor->array, 0, entry);
    case HP_SHAPE_TWO_ARRAYS:
    case HP_SHAPE_TWO_LISTS:
        return next_in_two_arrays(cursor, entry);
    case HP_SHAPE_TAILS:
        return next_in_tails(cursor, entry);
    case HP_SHAPE_FIELDS:
        return next_in_fields(cursor, entry);
    case HP_SHAPE_PAIR_FIELDS:
        *entry = (struct hp_entry){true, cursor->storage_id, cursor->second_id};
        return cursor->index++ == 0;
    case HP_SHAPE_NUMBERED_FIELDS:
        return next_in_numbered_fields(cursor, entry);
    case HP_SHAPE_BIT_SET:
        return next_in_bit_set(cursor, entry);
    default:
        return false;
    }
}
