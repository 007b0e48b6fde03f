/* Small containers that grow with malloc. Each starts as all zeros. Large arrays are in array.h. */
#ifndef HP_STORE_LIST_H
#define HP_STORE_LIST_H

#include "base/bytes.h"
#include "store/backing.h"

#include <stdbool.h>
#include <stdlib.h>

/* Release one with free(list.items). */
#define HP_LIST(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `wanted` items. `items` is the address of the list's pointer. */
bool hp_list_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* These return false when out of memory, and leave the list as it was. */
#define HP_RESERVE(list, wanted)     \
    ((wanted) <= (list)->capacity || \
     hp_list_grow(&(list)->items, &(list)->capacity, wanted, sizeof(__typeof__(*(list)->items))))
#define HP_PUSH(list, ...) \
    (HP_RESERVE(list, (list)->count + 1) && ((list)->items[(list)->count++] = (__VA_ARGS__), true))
#define HP_APPEND(list, more, how_many)                                                         \
    (!(how_many) || (HP_RESERVE(list, (list)->count + (how_many)) &&                            \
                     (memcpy((list)->items + (list)->count, more, (how_many) * sizeof *(more)), \
                      (list)->count += (how_many), true)))
#define HP_SORT(list, compare) \
    hp_sort((list)->items, (list)->count, sizeof(__typeof__(*(list)->items)), compare)

static inline void hp_sort(void *items, size_t count, size_t size,
                           int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

/* Orders uint64_t, or structs by a first member of that type. */
int hp_compare_u64(const void *a, const void *b);

/* Counts the items that are below `key`. They are sorted, and each begins with a uint64_t. */
HP_INLINE size_t hp_count_below(const void *items, size_t count, size_t size, uint64_t key)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        bool below = *(const uint64_t *)((const char *)items + (low + half) * size) < key;
        low += below ? count - half : 0;
        count = half;
    }
    return low;
}

/* An arena hands out memory that is freed all at once. */
struct hp_arena {
    struct hp_arena_block *block;
    size_t left;
    struct hp_backing backing;
};

/* Returns zeroed memory that is aligned to 8 bytes, or null when out of memory. */
void *hp_arena_take(struct hp_arena *arena, size_t size);
void hp_arena_free(struct hp_arena *arena);

#endif
