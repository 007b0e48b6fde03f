/* What all iterators share. Each kind has a struct of its own that begins with this one. */
#ifndef HP_ANALYSIS_OBJECT_MODEL_ITERATOR_H
#define HP_ANALYSIS_OBJECT_MODEL_ITERATOR_H

#include "analysis/object_model/handle.h"

/* Sets the members of an item that is all zeros. Returns false at the end. */
typedef bool hp_advance_fn(void *iterator, struct hprof_item *item);

struct hprof_iterator {
    const struct hprof_heap *heap;
    hp_advance_fn *advance; /* It is null once the end is reached. */
    struct hprof_item item;
};

/* Allocates `size` zeroed bytes that begin with an iterator. Returns null on failure. */
void *hp_iterator_create(const struct hprof_heap *heap, size_t size, hp_advance_fn *advance,
                         struct hprof_error *error);

#endif
