/* A hash table of nodes, which finds the first node that equals a later one. */
#ifndef HP_ANALYSIS_WASTE_INTERN_H
#define HP_ANALYSIS_WASTE_INTERN_H

#include "model/heap.h"

struct hp_interned {
    uint32_t hash, node;
};

/* It has linear probing. The caller frees `entries`. */
struct hp_intern_table {
    struct hp_array entries;
    uint64_t capacity;
};

/* Makes an empty table that `count` entries fill to two thirds. */
static inline bool hp_intern_begin(struct hprof_heap *heap, struct hp_intern_table *table,
                                   uint64_t count)
{
    table->capacity = hp_min(count + count / 2 + 1, UINT32_MAX);
    return hp_heap_array(heap, &table->entries, table->capacity, sizeof(struct hp_interned));
}

HP_INLINE struct hp_interned *hp_intern_home(const struct hp_intern_table *table, uint32_t hash)
{
    return (struct hp_interned *)table->entries.data + (hash * table->capacity >> 32);
}

typedef bool hp_equal_nodes_fn(const void *context, uint32_t left, uint32_t right);

/*
 * Returns the first node that equals this one, which may be the node itself. Where `equal` is null,
 * the hash alone decides.
 */
HP_INLINE uint32_t hp_intern(const struct hp_intern_table *table, uint32_t node, uint32_t hash,
                             hp_equal_nodes_fn *equal, const void *context)
{
    struct hp_interned *first = table->entries.data, *at = hp_intern_home(table, hash);
    while (at->node && !(at->hash == hash && (!equal || equal(context, at->node, node))))
        at = at + 1 < first + table->capacity ? at + 1 : first;
    if (!at->node)
        *at = (struct hp_interned){hash, node};
    return at->node;
}

#endif
