#include "store/backing.h"

#include "base/bytes.h"
#include "base/saturated.h"
#include "base/system.h"

#define FIRST_ITEMS 64

bool hp_backing_make(struct hp_backing backing, struct hp_array *array, uint64_t count,
                     size_t item_size)
{
    uint64_t bytes = hp_saturated_product(count, item_size);
    if (backing.store)
        return hp_array_make(backing.store, array, bytes, backing.error);
    *array = hp_array_adopt(bytes > SIZE_MAX / 2 ? NULL : hp_calloc(1, hp_max(bytes, 1)), bytes);
    return array->data;
}

/* This lies in front of the items. */
struct header {
    _Alignas(max_align_t) struct hp_array memory;
    struct hp_store *store;
};

void *hp_backing_calloc(struct hp_backing backing, uint64_t count, size_t item_size)
{
    struct header header = {.store = backing.store};
    uint64_t bytes = hp_saturated_sum(sizeof header, hp_saturated_product(count, item_size));
    if (!hp_backing_make(backing, &header.memory, bytes, 1))
        return NULL;
    struct header *first = header.memory.data;
    *first = header;
    return first + 1;
}

void hp_backing_free(void *items)
{
    if (!items)
        return;
    struct header header = ((struct header *)items)[-1];
    hp_array_free(header.store, &header.memory);
}

bool hp_backing_grow(struct hp_backing backing, struct hp_array *memory, void *items,
                     size_t item_size)
{
    struct hp_array larger;
    uint64_t count = hp_max(memory->bytes / item_size * 2, FIRST_ITEMS);
    if (!hp_backing_make(backing, &larger, count, item_size))
        return false;
    if (memory->bytes)
        memcpy(larger.data, memory->data, memory->bytes);
    hp_array_free(backing.store, memory);
    *memory = larger;
    memcpy(items, &larger.data, sizeof larger.data);
    return true;
}
