/* Classes: what the dump declares of each, and what the census counted. */
#ifndef HP_HEAP_CLASS_H
#define HP_HEAP_CLASS_H

#include "store/map.h"

#include <hprof/heap/core.h>

#define HP_MAX_CLASSES (1u << 22)
#define HP_MAX_ARRAY_CLASSES (1u << 18)
#define HP_MAX_DEPTH 1024 /* of superclasses */
#define HP_MAX_SAMPLES 64
#define HP_RESIDUES_EACH 256 /* the largest alignment */

/* One of a class's objects, picked by a hash of its id. */
struct hp_sample {
    uint64_t id, offset;
    uint64_t distance; /* to the next id above, or 0 where there is none */
    uint32_t length;   /* an array's elements, or an instance's packed bytes */
};

struct hp_field {
    const char *name;
    enum hprof_type type;
    uint32_t offset; /* within the part of an INSTANCE_DUMP that its class declares */
};

struct hp_class {
    struct hprof_class public;
    struct hp_class *super;
    uint32_t index, depth;
    uint64_t record;            /* the offset of its CLASS_DUMP, or 0 where it has none */
    uint32_t dumped_size;       /* the instance size in that record */
    const struct hp_note *note; /* its metadata, or null */
    unsigned extras;            /* a bit for each enum hp_extra */

    struct hp_field *fields; /* its own as dumped, without the synthetic ones of its extras */
    uint32_t field_count;
    uint32_t own_packed; /* its part of an INSTANCE_DUMP */
    uint64_t packed;     /* with the parts of its superclasses, which follow */

    uint64_t objects;           /* instances or arrays; unlike public.count, never class objects */
    uint64_t elements;          /* of all arrays together */
    const uint32_t *residues;   /* arrays, by their length modulo HP_RESIDUES_EACH; or null */
    uint32_t shortest, longest; /* of its instances' packed bytes */
    const struct hp_sample *samples; /* all objects, where there are at most HP_MAX_SAMPLES */
    uint32_t sample_count;

    uint64_t mirror_size; /* of the class object */
    bool sized_singly;    /* each instance is in heap->single_sizes, or has the class's size */
    uint64_t own_bytes;   /* of all instances, where `sized_singly` or with HP_EXTRA_SIZE */
    uint64_t flat_size;   /* where not 0, that of each instance whose id hp_id_is_flat() */
};

HP_INLINE bool hp_id_is_flat(uint64_t id)
{
    return id % 8;
}

static inline const struct hp_class *hp_class_from(const struct hprof_class *cls)
{
    return (const struct hp_class *)cls;
}

HP_INLINE struct hp_class *hp_class_in(const struct hp_map *map, uint64_t id)
{
    return hp_map_pointer(map, id);
}

/* By its name in Java source. Prefers one that is dumped, then the boot loader's. May be null. */
struct hp_class *hp_class_named(const struct hprof_heap *heap, const char *name);
/* The class itself or the nearest superclass that has this name, or null. */
const struct hp_class *hp_class_ancestor(const struct hp_class *cls, const char *name);

/* The order of the histogram: most bytes first, then by name. No two classes are equal. */
int hp_compare_classes(const struct hp_class *a, const struct hp_class *b);

/* Whether a class of this name is the JDK's. */
bool hp_is_of_jdk(const char *name);

/* Decodes the CLASS_DUMP. Where there is none, all of `record` is zero. */
void hp_class_record(const struct hprof_heap *heap, const struct hp_class *cls,
                     struct hprof_record *record);
/* Whether the class, which may be null, has this static field. */
bool hp_class_static(const struct hprof_heap *heap, const struct hp_class *cls, const char *name,
                     struct hprof_member *member);

/* Where a field lies in the packed bytes of a class's instances. `type` is 0 for none. */
struct hp_slot {
    uint64_t offset;
    enum hprof_type type;
};

/* The nearest field of that name, or else only that of the ancestor named `declared_by`. */
struct hp_slot hp_class_slot(const struct hp_class *cls, const char *declared_by, const char *name);

static inline struct hp_slot hp_class_referent(const struct hp_class *cls)
{
    return hp_class_slot(cls, "java.lang.ref.Reference", "referent");
}

#endif
