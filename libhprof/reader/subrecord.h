/*
 * Heap sub-records. They have no length field, so hp_subrecord_length() computes their length. That
 * is the only bounds check: a sub-record that it accepts may be decoded without further checks.
 */
#ifndef HP_READER_SUBRECORD_H
#define HP_READER_SUBRECORD_H

#include "base/bytes.h"
#include "base/format.h"

#include <hprof/reader.h>

HP_INLINE bool hp_tag_is_array(unsigned tag)
{
    return tag == HP_SUB_PRIMITIVE_ARRAY || tag == HP_SUB_OBJECT_ARRAY ||
           tag == HP_SUB_PRIMITIVE_NODATA;
}

/* Both of these exceed any room, so a single comparison rejects them. */
#define HP_SUBRECORD_CUT (UINT64_MAX - 1)
#define HP_SUBRECORD_INVALID UINT64_MAX

uint64_t hp_rare_subrecord_length(const uint8_t *at, uint64_t room, unsigned id_size);

/*
 * Returns the length of the sub-record at `at`. `room` is the number of bytes left, and is not 0.
 * The sub-record is whole only if the result is at most `room`.
 */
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

/* Fills `kind`, `tag`, `bytes` and `as` from a whole sub-record. */
void hp_subrecord_decode(const uint8_t *at, unsigned id_size, struct hprof_record *record);

#endif
