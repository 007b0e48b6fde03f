/* Reads the contents of an object for display. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_VALUES_H
#define HPROF_HEAP_VALUES_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

struct hprof_value {
    const char *name; /* `table`, `[3]`, `["key"]` or `<super>`; NULL for the object itself */
    enum hprof_type type;
    uint64_t bits; /* zero-extended; for a reference, the id */
    /* The target of a reference. It is NULL if the reference is null or matches no object. */
    const struct hprof_object *object;
    /*
     * The value as text: a primitive as Java prints it, "null", a string's characters, a box's
     * number, an enum's constant, or else the id. A string longer than 1 MiB is truncated and ends
     * in "...". It is NULL for a primitive in a redacted dump.
     */
    const char *text;
    bool is_string;
    /* If `text` is an id, a description such as a map's size and first entries, or NULL. */
    const char *label;
    /* The key of a map's entry, unless it is null or matches no object. */
    const struct hprof_object *key;
};

typedef bool hprof_value_fn(void *context, const struct hprof_value *value);

/* Visits the object itself, as the value of a reference to it. */
HPROF_API enum hprof_status hprof_heap_value(struct hprof_heap *heap, uint64_t id,
                                             hprof_value_fn *visit, void *context);
/*
 * Visits an instance's fields, those of its own class first, and its attributes. For a class, it
 * visits the statics and the loader.
 */
HPROF_API enum hprof_status hprof_heap_fields(struct hprof_heap *heap, uint64_t id,
                                              hprof_value_fn *visit, void *context);
/*
 * Visits an array's elements, or the entries of a known collection in its own order. Other objects
 * have none.
 */
HPROF_API enum hprof_status hprof_heap_elements(struct hprof_heap *heap, uint64_t id,
                                                hprof_value_fn *visit, void *context);

struct hprof_property {
    const char *name;
    const char *value;
};

typedef bool hprof_property_fn(void *context, const struct hprof_property *property);

/* Visits a JVM's system properties by name. A name is cut at 1 KiB, and a value at 1 MiB. */
HPROF_API enum hprof_status hprof_heap_properties(struct hprof_heap *heap, hprof_property_fn *visit,
                                                  void *context);
/* Visits "java_version" and "main_class", each only where the dump tells it. */
HPROF_API enum hprof_status hprof_heap_program(struct hprof_heap *heap, hprof_property_fn *visit,
                                               void *context);

HPROF_END_DECLS
#endif
