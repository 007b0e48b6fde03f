/*
 * This folder stores data, and knows nothing about heaps.
 *
 * An array whose length grows with the number of objects is a struct hp_array. It lives in memory
 * while the store's budget lasts, and in an unnamed file beyond that, so the code that uses it is
 * the same either way. Smaller things use the lists and the arena of list.h, and the hash table of
 * map.h. index_file.h saves arrays, and maps them again in a later run.
 */
#ifndef HP_STORE_ARRAY_H
#define HP_STORE_ARRAY_H

#include "base/work.h"

struct hp_store {
    uint64_t budget;
    atomic_uint_least64_t in_memory;
    const char *dir; /* The files go into this folder. It may be null, for the default. */
};

/* An array that is all zeros is absent, and may be freed. */
struct hp_array {
    void *data;
    uint64_t bytes;
    enum {
        HP_ARRAY_BORROWED,
        HP_ARRAY_MALLOC,
        HP_ARRAY_MEMORY,
        HP_ARRAY_FILE
    } home;
};

#define HP_ARRAY_COUNT(array, type) ((array).bytes / sizeof(type))

/* Returns the memory that this process can take without being killed or evicting the page cache. */
uint64_t hp_memory_available(void);

/* Makes a zeroed array. Untouched pages count against the budget too. Any thread may call these. */
bool hp_array_make(struct hp_store *store, struct hp_array *array, uint64_t bytes,
                   struct hprof_error *error);
/*
 * Touches the pages of a new array on all threads, ahead of a phase that would touch them on one.
 * In a virtual machine, the first touch of a page can cost more than all the work on it.
 */
void hp_array_populate(const struct hp_array *array, struct hp_work *work);
/* Gives back all but the first `bytes`. */
void hp_array_trim(struct hp_store *store, struct hp_array *array, uint64_t bytes);
void hp_array_free(struct hp_store *store, struct hp_array *array);

/*
 * Gives back the memory of a finished array, now that `fd` holds a copy of it at `offset`. The
 * array keeps its address, and becomes read-only.
 */
void hp_array_settle(struct hp_store *store, struct hp_array *array, int fd, uint64_t offset);

/* Takes over memory from malloc, such as the items of a list. */
static inline struct hp_array hp_array_adopt(void *data, uint64_t bytes)
{
    return (struct hp_array){data, bytes, HP_ARRAY_MALLOC};
}

#define HP_ARRAY_FROM_LIST(list) hp_array_adopt((list).items, (list).count * sizeof *(list).items)

#endif
