/*
 * Declared classes. A class's top-level records are written at once, but its CLASS_DUMP is a
 * sub-record and must wait for the heap phase. The caller's handles are kept in a linked list until
 * then, and also hold everything that is needed to write the class's instances.
 */
#ifndef HP_WRITER_CLASS_H
#define HP_WRITER_CLASS_H

#include "layout/layout.h"
#include "writer/writer.h"

#define HP_MAX_PLANNED_FIELDS 32

/*
 * A copy plan packs an ordinary instance from memory without looking at any type. It has the offset
 * and width of each field, inherited ones included.
 */
struct hp_copy_plan {
    uint32_t length; /* the length of the whole sub-record, or 0 if the class has no plan */
    struct hp_field_copy {
        uint16_t offset, width;
    } copies[HP_MAX_PLANNED_FIELDS + 1]; /* the list ends with a width of 0 */
};

/* The contents of a struct hprof_writer_class. */
struct __attribute__((may_alias)) hp_declared_class {
    uint64_t cookie;
    struct hp_copy_plan plan;
    uint64_t packed_length; /* the length of an INSTANCE_DUMP's values */
    uint64_t value_count;   /* the number of fields, with inherited ones and without extras */
    const struct hp_declared_class *super;
    const struct hp_declared_class *next_with_values; /* the nearest ancestor that has values */
    unsigned extra_bytes;
    bool has_memory_layout; /* the caller gave the offset of every field */
    bool is_array;
    struct hprof_class_spec spec; /* its id and size are filled in, and its name is null */
    uint32_t serial;
    uint64_t field_bytes;   /* the total width in memory of all fields, with inherited ones */
    uint64_t first_name_id; /* names are numbered from here: statics, extras, then fields */
    struct hp_layout_state layout;
    struct hp_declared_class *next;
};

/* Returns NULL, with the writer failed, if this dump did not declare the handle. */
HP_INLINE const struct hp_declared_class *
hp_class_of_handle(struct hprof_writer *writer, const struct hprof_writer_class *handle)
{
    const struct hp_declared_class *cls = (const void *)handle;
    if (HP_LIKELY(writer && cls && cls->cookie == writer->cookie))
        return cls;
    if (writer)
        hp_misuse(writer, "a class was not declared in this dump with hprof_write_class()", NULL);
    return NULL;
}

HP_INLINE enum hprof_type hp_extra_type(unsigned extra)
{
    return extra == HP_EXTRA_SIZE ? HPROF_TYPE_LONG : HPROF_TYPE_OBJECT;
}

/* Writes the CLASS_DUMP and the root of each declared class, at the start of the heap. */
void hp_dump_classes(struct hprof_writer *writer);

#endif
