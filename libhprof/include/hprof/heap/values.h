/* What is in an object. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_VALUES_H
#define HPROF_HEAP_VALUES_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

struct hprof_value {
    const char *name; /* `table`, `[3]`, `["key"]` or `<super>`; NULL for the object itself */
    enum hprof_type type;
    uint64_t bits; /* zero-extended; for a reference, the id */
    /* What a reference leads to; NULL where it is null or names nothing. */
    const struct hprof_object *object;
    /*
     * A primitive as Java prints it, "null", a string's characters, a box's number, an enum's
     * constant, or else the id. A string past 1 MiB is cut and ends in "...". NULL for a primitive
     * in a redacted dump.
     */
    const char *text;
    bool is_string;
    const char *label; /* where `text` is an id: such as a map's size and first entries; or NULL */
    const struct hprof_object *key; /* of a map's entry, unless that is null or names nothing */
};

typedef bool hprof_value_fn(void *context, const struct hprof_value *value);

/* The object itself, as a reference to it reads. */
HPROF_API enum hprof_status hprof_heap_value(struct hprof_heap *heap, uint64_t id,
                                             hprof_value_fn *visit, void *context);
/* An instance's fields, its own class's first, and attributes; or a class's statics and loader. */
HPROF_API enum hprof_status hprof_heap_fields(struct hprof_heap *heap, uint64_t id,
                                              hprof_value_fn *visit, void *context);
/* An array's elements, or the entries of a common collection in its order. Others have none. */
HPROF_API enum hprof_status hprof_heap_elements(struct hprof_heap *heap, uint64_t id,
                                                hprof_value_fn *visit, void *context);

HPROF_END_DECLS
#endif
