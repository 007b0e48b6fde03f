/*
 * What sizing knows about the classes of the JDK: the fields that the VM injects, the classes that
 * are contended, and the fields that reveal the release and the layout of the VM.
 */
#ifndef HP_LOAD_SIZES_KNOWN_H
#define HP_LOAD_SIZES_KNOWN_H

#include "model/heap.h"

#define HP_TYPE_POINTER 1 /* This type of an injected field is as wide as a native pointer. */
#define HP_MAX_INJECTED 8

struct hp_injected_field {
    const char *name; /* A class that declares a field of this name does not get a second one. */
    uint8_t type;
};

/* A release is named after the last long-term release of its kind: 6, 7, 8, 11, 17, 21 or 25. */
struct hp_known_class {
    const char *name;
    uint8_t first_release, last_release;
    bool contended;              /* The class as a whole is annotated. */
    bool fixed_order;            /* See struct hp_layout_class. */
    const char *group;           /* These fields, each between spaces, form a contended group. */
    const char *unless_declared; /* The row does not apply to a class that declares this field. */
    struct hp_injected_field injected[HP_MAX_INJECTED];
};

/* Returns the first row for a class of the boot loader, or null. */
const struct hp_known_class *hp_known_first(const char *class_name);
/* Returns the next row of the same class, which is for other releases, or null. */
const struct hp_known_class *hp_known_next(const struct hp_known_class *row);
bool hp_known_in_group(const struct hp_known_class *row, const char *field_name);

/* `row` may be null. */
static inline bool hp_known_is_padded(const struct hp_known_class *row)
{
    return row && (row->contended || row->group);
}

/* Returns false for generated classes, and for the parts of the JDK that never use @Contended. */
bool hp_may_be_contended(const char *class_name);

/* The release only decides what is tried first, so an unknown JDK gets the most common one. */
unsigned hp_known_release(const struct hprof_heap *heap);
/* Whether the dump lists the fields of a class from last to first. */
bool hp_known_fields_reversed(const struct hprof_heap *heap);
/* Whether an Android dump is from ART, and not from Dalvik. */
bool hp_known_is_art(const struct hprof_heap *heap);
/* Whether the dumper made up this static field, so that it takes no room in the class object. */
bool hp_known_is_synthetic_static(const struct hprof_heap *heap, const struct hprof_member *member);

/* A static field in which the JDK keeps the offset of an instance field of the same class. */
struct hp_offset_static {
    const char *field, *static_name;
};

#define HP_OFFSET_STATICS 2

/* The names of the classes and fields that sizing reads. */
struct hp_known_names {
    const char *unsafe_class, *old_unsafe_class;
    const char *reference_size_static;
    const char *array_base_statics[HPROF_TYPE_LIMIT];
    /* These name the statics of Unsafe to the user. */
    const char *header_evidence, *reference_evidence, *array_base_evidence;

    /* This class has one int field, so the offset in its static is the size of the header. */
    const char *one_field_class, *one_field_static, *one_field_evidence;

    /* The offsets that this class keeps of its own fields depend on the field rules. */
    const char *offsets_class;
    struct hp_offset_static offset_statics[HP_OFFSET_STATICS];

    const char *chunk_class, *chunk_words_field;
};

const struct hp_known_names *hp_known_names(void);

#endif
