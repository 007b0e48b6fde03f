/*
 * Heap sub-records. They carry no length, so hp_subrecord_length() works it out, and that is the
 * one bounds check: whatever it accepts may be decoded with no further ones.
 */
#ifndef HP_READER_SUBRECORD_H
#define HP_READER_SUBRECORD_H

#include "base/bytes.h"
#include "base/format.h"

#include <hprof/reader.h>

/* Offsets from the tag. Every object has its id at 1. */
#define HP_INSTANCE_CLASS(id_size) (5 + (id_size))
#define HP_INSTANCE_LENGTH(id_size) (5 + 2 * (id_size))
#define HP_INSTANCE_DATA(id_size) (9 + 2 * (id_size))
#define HP_ARRAY_LENGTH(id_size) (5 + (id_size))
#define HP_ARRAY_CLASS(id_size) (9 + (id_size)) /* of a primitive array: its type */
#define HP_OBJECT_ARRAY_DATA(id_size) (9 + 2 * (id_size))
#define HP_PRIMITIVE_ARRAY_DATA(id_size) (10 + (id_size))

HP_INLINE bool hp_tag_is_array(unsigned tag)
{
    return tag == HP_SUB_PRIMITIVE_ARRAY || tag == HP_SUB_OBJECT_ARRAY ||
           tag == HP_SUB_PRIMITIVE_NODATA;
}

/* Both exceed any room, so one comparison rejects them. */
#define HP_SUBRECORD_CUT (UINT64_MAX - 1)
#define HP_SUBRECORD_INVALID UINT64_MAX

uint64_t hp_rare_subrecord_length(const uint8_t *at, uint64_t room, unsigned id_size);

/* The length of the sub-record at `at`, which is whole only if that is at most `room` (not 0). */
HP_INLINE uint64_t hp_subrecord_length(const uint8_t *at, uint64_t room, unsigned id_size)
{
    if (*at == HP_SUB_INSTANCE && room >= HP_INSTANCE_DATA(id_size))
        return HP_INSTANCE_DATA(id_size) + (uint64_t)hp_load32(at + HP_INSTANCE_LENGTH(id_size));
    if (*at == HP_SUB_OBJECT_ARRAY && room >= HP_OBJECT_ARRAY_DATA(id_size))
        return HP_OBJECT_ARRAY_DATA(id_size) +
               (uint64_t)hp_load32(at + HP_ARRAY_LENGTH(id_size)) * id_size;
    if (*at == HP_SUB_PRIMITIVE_ARRAY && room >= HP_PRIMITIVE_ARRAY_DATA(id_size)) {
        uint64_t width = hp_type_width(at[HP_ARRAY_CLASS(id_size)], 0);
        return width ? HP_PRIMITIVE_ARRAY_DATA(id_size) +
                           hp_load32(at + HP_ARRAY_LENGTH(id_size)) * width
                     : HP_SUBRECORD_INVALID;
    }
    return hp_rare_subrecord_length(at, room, id_size);
}

/* Says why hp_subrecord_length() refused the sub-record, and what that loses. */
void hp_subrecord_explain(const uint8_t *at, uint64_t room, unsigned id_size, char *out,
                          size_t capacity);

/* Fills `kind`, `tag`, `bytes` and `as` from a whole sub-record. */
void hp_subrecord_decode(const uint8_t *at, unsigned id_size, struct hprof_record *record);

#endif
