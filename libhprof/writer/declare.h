/*
 * What the caller declares. Its top-level records are written at once. Its sub-records have to wait
 * for the first segment, so the caller's handles are chained until then.
 */
#ifndef HP_WRITER_DECLARE_H
#define HP_WRITER_DECLARE_H

#include "layout/layout.h"
#include "writer/stream.h"

#define HP_MOST_MOVES 32

/*
 * How to pack an ordinary instance from memory without looking at a type: a move for each field,
 * inherited ones included.
 */
struct hp_plan {
    uint32_t length; /* of the whole sub-record, or 0 where the class has no plan */
    struct hp_move {
        uint16_t offset, width;
    } moves[HP_MOST_MOVES + 1]; /* a width of 0 ends them */
};

/* The contents of a struct hprof_writer_class. */
struct __attribute__((may_alias)) hp_declared_class {
    uint64_t stamp;
    struct hp_plan plan;
    uint64_t packed;      /* the length of an INSTANCE_DUMP's values */
    uint64_t value_count; /* fields, inherited ones included and extras not */
    const struct hp_declared_class *super;
    const struct hp_declared_class *packed_super; /* the nearest that adds to `packed` */
    unsigned extra_bytes;
    bool in_memory; /* every field's offset was stated */
    bool is_array;
    struct hprof_class_spec spec; /* with its id and size filled in, and no name */
    uint32_t serial;
    uint64_t field_bytes;   /* the least that the fields, inherited ones included, can occupy */
    uint64_t first_name_id; /* of statics, then extras, then fields */
    struct hp_layout_state layout;
    struct hp_declared_class *next;
};

/* The contents of a struct hprof_writer_thread. */
struct __attribute__((may_alias)) hp_declared_thread {
    uint64_t stamp, id;
    uint32_t serial, frame_count;
    struct hp_declared_thread *next;
};

/* NULL, with the writer failed, for a handle that this dump did not declare. */
HP_INLINE const struct hp_declared_class *hp_declared(struct hprof_writer *writer,
                                                      const struct hprof_writer_class *handle)
{
    const struct hp_declared_class *cls = (const void *)handle;
    if (HP_LIKELY(writer && cls && cls->stamp == writer->stamp))
        return cls;
    if (writer)
        hp_misuse(writer, "a class was not declared in this dump with hprof_write_class()", NULL);
    return NULL;
}

HP_INLINE enum hprof_type hp_extra_type(unsigned extra)
{
    return extra == HP_EXTRA_SIZE ? HPROF_TYPE_LONG : HPROF_TYPE_OBJECT;
}

/* Gives a class its plan, if it is small and plain enough. */
void hp_plan_instances(const struct hprof_writer *writer, struct hp_declared_class *cls);

/* Writes LOAD_CLASS and the name, and returns the serial. */
uint32_t hp_load_class(struct hprof_writer *writer, uint64_t id, const char *name);
/* Which of the classes that the writer would add has this name, or HP_JAVA_COUNT. */
enum hp_java_class hp_java_class_named(const char *name);

/* The steps from the declarations to the heap, in their order. */
void hp_declare_java_classes(struct hprof_writer *writer);
void hp_dump_java_classes(struct hprof_writer *writer);
void hp_dump_classes(struct hprof_writer *writer);
void hp_root_threads(struct hprof_writer *writer);

/* Yields member `index` of one of a CLASS_DUMP's lists. */
enum hp_member_list {
    HP_CONSTANTS,
    HP_STATICS,
    HP_FIELDS,
    HP_MEMBER_LISTS
};
typedef struct hprof_raw_member hp_member_fn(const void *context, enum hp_member_list list,
                                             size_t index);
/* As hprof_raw_class_dump(), with the members from `member`. */
void hp_write_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls,
                         hp_member_fn *member, const void *context);

#endif
