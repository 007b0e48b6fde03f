/*
 * Says where a container keeps its memory. One that grows with the dump, such as a table of
 * classes, is backed by a store, and so moves into a file once the budget is spent.
 */
#ifndef HP_STORE_BACKING_H
#define HP_STORE_BACKING_H

#include "store/array.h"

/* A backing that is all zeros takes its memory from malloc, and reports no error. */
struct hp_backing {
    struct hp_store *store;
    struct hprof_error *error;
};

/* Makes a zeroed array, which is freed with hp_array_free(backing.store, array). */
bool hp_backing_make(struct hp_backing backing, struct hp_array *array, uint64_t count,
                     size_t item_size);

/* These two replace calloc() and free() for a table that has a row for each class, for example. */
void *hp_backing_calloc(struct hp_backing backing, uint64_t count, size_t item_size);
void hp_backing_free(void *items);

/* A list whose items lie in `memory`. Release one with hp_array_free(). */
#define HP_BACKED_LIST(type)    \
    struct {                    \
        type *items;            \
        size_t count;           \
        struct hp_array memory; \
    }

/* Doubles a full list. `items` is the address of the list's pointer. */
bool hp_backing_grow(struct hp_backing backing, struct hp_array *memory, void *items,
                     size_t item_size);

/* Returns false when out of memory, and leaves the list as it was. */
#define HP_BACKED_PUSH(backing, list, ...)                                                 \
    (((list)->count < (list)->memory.bytes / sizeof *(list)->items ||                      \
      hp_backing_grow(backing, &(list)->memory, &(list)->items, sizeof *(list)->items)) && \
     ((list)->items[(list)->count++] = (__VA_ARGS__), true))

#endif
