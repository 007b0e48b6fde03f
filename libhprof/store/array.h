/* Arrays as long as the heap. They live in memory up to a budget, and in unnamed files beyond it.
 */
#ifndef HP_STORE_ARRAY_H
#define HP_STORE_ARRAY_H

#include "base/work.h"

struct hp_store {
    uint64_t budget;
    atomic_uint_least64_t in_memory;
    const char *dir; /* for the files; may be null */
};

/* All zeros is an absent array, which may be freed. */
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

/* What this process can take without being killed or pushing all else out of memory. */
uint64_t hp_memory_available(void);

/* Zeroed. Pages that are never touched cost nothing but budget. Any thread may call these. */
bool hp_array_make(struct hp_store *store, struct hp_array *array, uint64_t bytes,
                   struct hprof_error *error);
/* Gives back all but the first `bytes`. */
void hp_array_trim(struct hp_store *store, struct hp_array *array, uint64_t bytes);
void hp_array_free(struct hp_store *store, struct hp_array *array);

/*
 * Gives back the memory of an array that is finished, now that `fd` holds a copy at `offset`. It
 * stays where it is, read-only.
 */
void hp_array_settle(struct hp_store *store, struct hp_array *array, int fd, uint64_t offset);

/* Takes over memory from malloc, such as the items of a list. */
static inline struct hp_array hp_array_adopt(void *data, uint64_t bytes)
{
    return (struct hp_array){data, bytes, HP_ARRAY_MALLOC};
}

#define HP_ARRAY_FROM_LIST(list) hp_array_adopt((list).items, (list).count * sizeof *(list).items)

#endif
