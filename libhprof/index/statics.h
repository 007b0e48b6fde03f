/* The static fields of each class with their names decoded, so that any thread can read them. */
#ifndef HP_INDEX_STATICS_H
#define HP_INDEX_STATICS_H

#include "index/index.h"

extern const struct hp_part hp_statics_part;

struct hp_static_field {
    struct hprof_field public;
    uint64_t value; /* These are its bits, zero-extended. */
};

struct hp_static_fields {
    const struct hp_static_field *items; /* They are in the order of the CLASS_DUMP. */
    uint32_t count;
};

struct hp_static_fields hp_statics_of(const struct hprof_heap *heap, const struct hp_class *cls);

#endif
