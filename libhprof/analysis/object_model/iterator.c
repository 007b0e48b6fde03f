#include "analysis/object_model/iterator.h"

#include "base/system.h"

void *hp_iterator_create(const struct hprof_heap *heap, size_t size, hp_advance_fn *advance,
                         struct hprof_error *error)
{
    struct hprof_iterator *iterator = hp_calloc(1, size);
    if (!iterator) {
        hp_reject_memory(error);
        return NULL;
    }
    iterator->heap = heap;
    iterator->advance = advance;
    return iterator;
}

const struct hprof_item *hprof_iterator_next(struct hprof_iterator *iterator)
{
    if (!iterator || !iterator->advance)
        return NULL;
    iterator->item = (struct hprof_item){0};
    if (iterator->advance(iterator, &iterator->item))
        return &iterator->item;
    iterator->advance = NULL;
    return NULL;
}

void hprof_iterator_close(struct hprof_iterator *iterator)
{
    free(iterator);
}
