/* The encoding of each record. Those that need no more than that are public, as hprof_raw_*(). */
#ifndef HP_WRITER_RECORD_H
#define HP_WRITER_RECORD_H

#include "writer/stream.h"

/* These return the length of a sub-record, with its tag. `count` is below 2^60. */
HP_INLINE uint64_t hp_instance_length(unsigned id_size, uint64_t packed_length)
{
    return HP_INSTANCE_DATA(id_size) + packed_length;
}

HP_INLINE uint64_t hp_array_length(unsigned id_size, enum hprof_type type, uint64_t count)
{
    unsigned header = type == HPROF_TYPE_OBJECT ? HP_OBJECT_ARRAY_DATA(id_size)
                                                : HP_PRIMITIVE_ARRAY_DATA(id_size);
    return header + count * hp_type_width(type, id_size);
}

/* Returns whether this dump's version of HPROF has a sub-record tag. Only 1.0.3 has Android's. */
HP_INLINE bool hp_version_has_tag(const struct hprof_writer *writer, unsigned tag)
{
    return tag < HPROF_ROOT_INTERNED_STRING || tag == HPROF_ROOT_UNKNOWN ||
           writer->dump->options.android;
}

/* Appends an array's sub-record up to its elements. Only an object array uses `class_id`. */
void hp_put_array_header(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                         enum hprof_type type, uint64_t class_id, uint64_t count);

/* Returns member `index` of one of a CLASS_DUMP's lists. */
typedef struct hprof_raw_member hp_member_fn(const void *context, enum hp_class_dump_list list,
                                             size_t index);
/* Takes the members from the arrays of the struct hprof_raw_class that is its context. */
hp_member_fn hp_listed_member;

/* These two make room for a sub-record and write it. The heap phase has begun. */
void hp_write_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls,
                         hp_member_fn *member, const void *context);
/* The arguments are those of hprof_raw_root(). */
void hp_write_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                   uint64_t first, uint32_t second);

#endif
