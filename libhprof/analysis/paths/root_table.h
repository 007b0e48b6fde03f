/* Finds the roots that name an object. index/root_edges.h has the same edges by their source. */
#ifndef HP_ANALYSIS_PATHS_ROOT_TABLE_H
#define HP_ANALYSIS_PATHS_ROOT_TABLE_H

#include "model/heap.h"

struct hp_root_entry {
    uint64_t nodes; /* This is target << 32 | source, by which the entries are sorted. */
    struct hprof_root root;
};

/* Where several roots make the same edge, the one that lives longest comes first. */
struct hp_root_table {
    struct {
        struct hp_root_entry *items;
        size_t count;
    } entries;
};

/* This needs hp_root_edges_part. A zeroed or failed table may be closed too. */
bool hp_root_table_open(struct hprof_heap *heap, struct hp_root_table *table);
void hp_root_table_close(struct hp_root_table *table);

static inline uint32_t hp_root_entry_target(const struct hp_root_entry *entry)
{
    return (uint32_t)(entry->nodes >> 32);
}

/* Returns the thread's node, or 0 for the virtual root. */
static inline uint32_t hp_root_entry_source(const struct hp_root_entry *entry)
{
    return (uint32_t)entry->nodes;
}

/* Returns how many roots name the node. They are the entries from index `*first` on. */
size_t hp_roots_of_target(const struct hp_root_table *table, uint32_t target, size_t *first);
/* Returns the longest-lived root that makes this edge, or null where no root does. */
const struct hprof_root *hp_root_between(const struct hp_root_table *table, uint32_t source,
                                         uint32_t target);

#endif
