/* One class: what the dump declares about it, what the scan counted, and its instances' fields. */
#ifndef HP_MODEL_CLASS_H
#define HP_MODEL_CLASS_H

#include "store/map.h"

#include <hprof/heap/object.h>

#define HP_MAX_CLASSES (1u << 22)
#define HP_MAX_ARRAY_CLASSES (1u << 18)
#define HP_MAX_DEPTH 1024 /* A class may have fewer superclasses than this. */
#define HP_MAX_SAMPLES 64
#define HP_MAX_ALIGNMENT 256

/* One of a class's objects, which the scan picked by a hash of its id. */
struct hp_sample {
    uint64_t id, offset;
    uint64_t distance; /* The next higher id is so far away. It is 0 where there is none. */
    uint32_t length;   /* This counts an array's elements, or an instance's packed bytes. */
};

/* An instance field, as its class declares it. */
struct hp_field {
    struct hprof_field public;
    uint32_t offset;  /* It is counted from the start of the declaring class's packed fields. */
    bool is_referent; /* This is Reference.referent. */
};

struct hp_class {
    struct hprof_class public;
    struct hprof_heap *heap;
    struct hp_class *super;
    uint32_t index;
    uint32_t depth;       /* It is 1 for a class without a superclass. */
    uint64_t record;      /* This is the offset of its CLASS_DUMP, or 0 where it has none. */
    uint32_t dumped_size; /* This is the instance size that the record states. */
    const struct hp_metadata_record *metadata; /* It is null where there is none. */
    unsigned extras;                           /* Each enum hp_extra has a bit here. */

    /*
     * An INSTANCE_DUMP packs the values of the class's own fields, and then those of each
     * superclass. `fields` leaves out the synthetic fields that carry the extras.
     */
    struct hp_field *fields;
    uint32_t field_count;
    uint32_t own_packed; /* The class's own fields take so many bytes. */
    uint64_t packed;     /* With the inherited fields, they take so many. */

    /* The scan counted these. Unlike public.count, `objects` never includes class objects. */
    uint64_t objects;
    uint64_t regions;  /* Its objects lie only in these; see hp_span_regions(). */
    uint64_t elements; /* All of its arrays together have so many. */
    /* This counts its arrays by their length modulo HP_MAX_ALIGNMENT. Other classes have null. */
    const uint32_t *residues;
    uint32_t shortest, longest; /* The packed bytes of its instances lie in this range. */
    /* A class with at most HP_MAX_SAMPLES objects has all of them here. */
    const struct hp_sample *samples;
    uint32_t sample_count;

    /* Sizing sets these, as well as public.instance_size. */
    uint64_t mirror_size;    /* This is the size of the class object. */
    bool sized_singly;       /* Its objects are sized one by one, by hp_object_size(). */
    uint64_t own_bytes;      /* Where instances differ in size, all of them take so many bytes. */
    uint64_t flat_size;      /* Unless it is 0, each instance with a flat id has this size. */
    uint64_t inline_objects; /* So many of its arrays are among `inline_arrays`. */

    bool has_inferred_edges; /* Its instances may be sources in heap->inferred. */
};

/* All classes of a heap. class_table.h has the lookups. */
struct hp_class_table {
    struct hp_class *items; /* They are sorted by id, and those without one come last. */
    uint32_t count;
    uint32_t *name_hashes;   /* A search by name reads these, which fit a cache, by index. */
    struct hp_class *mirror; /* This is java.lang.Class. */
    /*
     * These lead from a class id to a struct hp_class. A corrupt dump may use one id for both
     * instances and arrays, and then has a class for each.
     */
    struct hp_map by_id, of_instances, of_arrays;
    struct hp_class *of_primitives[HPROF_TYPE_LIMIT];
    struct hp_map object_sizes; /* It leads from an object's id to its size. */
    uint64_t *inline_arrays;    /* This set has the nodes of the arrays that lie inside a string. */
};

/* Valhalla gives a flat value a counter for its id, and never one that is aligned. */
HP_INLINE bool hp_id_is_flat(uint64_t id)
{
    return id % 8;
}

static inline const struct hp_class *hp_class_from(const struct hprof_class *cls)
{
    return (const struct hp_class *)cls;
}

/* Looks up an id in one of the table's maps. Returns null where it is not there. */
HP_INLINE struct hp_class *hp_class_in(const struct hp_map *map, uint64_t id)
{
    return hp_map_pointer(map, id);
}

uint32_t hp_class_name_hash(const char *name);
/* Must follow each change of a class's name. */
void hp_class_renamed(struct hp_class_table *classes, const struct hp_class *cls);

/* Returns the class itself or the nearest superclass that has this name, or else null. */
const struct hp_class *hp_class_ancestor(const struct hp_class *cls, const char *name);
/* Whether `ancestor` is the class itself or one of its superclasses. */
bool hp_class_extends(const struct hp_class *cls, const struct hp_class *ancestor);

/* Orders classes as the histogram does: most bytes first, then by name. No two are equal. */
int hp_compare_classes(const struct hp_class *a, const struct hp_class *b);

/* ---- Fields ---- */

/* Where a field lies in the packed bytes of one class's instances. `type` is 0 for no field. */
struct hp_slot {
    uint64_t offset;
    enum hprof_type type;
    const struct hp_field *field;
};

/*
 * The field walker. It yields all instance fields of a class in the order of their offsets: the
 * class's own first, and then those of each superclass.
 */
struct hp_field_cursor {
    const struct hp_class *declarer;
    uint64_t base;
    uint32_t next;
};

static inline struct hp_field_cursor hp_fields_of(const struct hp_class *cls)
{
    return (struct hp_field_cursor){.declarer = cls};
}

HP_INLINE bool hp_fields_next(struct hp_field_cursor *cursor, struct hp_slot *slot)
{
    while (cursor->declarer && cursor->next == cursor->declarer->field_count) {
        cursor->base += cursor->declarer->own_packed;
        cursor->declarer = cursor->declarer->super;
        cursor->next = 0;
    }
    if (!cursor->declarer)
        return false;
    const struct hp_field *field = &cursor->declarer->fields[cursor->next++];
    *slot = (struct hp_slot){cursor->base + field->offset, field->public.type, field};
    return true;
}

static inline const struct hp_class *hp_field_declarer(const struct hp_field *field)
{
    return hp_class_from(field->public.declared_by);
}

/* Returns the slot of a field that `cls` declares or inherits. */
static inline struct hp_slot hp_field_slot(const struct hp_class *cls, const struct hp_field *field)
{
    uint64_t base = cls->packed - hp_field_declarer(field)->packed;
    return (struct hp_slot){base + field->offset, field->public.type, field};
}

/*
 * Finds the nearest field of this name. Where `declared_by` is not null, only the fields of the
 * ancestor of that name are considered, so that a subclass cannot hide one. `cls` may be null.
 */
struct hp_slot hp_class_slot(const struct hp_class *cls, const char *declared_by, const char *name);

/* Finds Reference.referent. */
struct hp_slot hp_class_referent(const struct hp_class *cls);

#endif
