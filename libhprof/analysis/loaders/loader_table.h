/*
 * The reachable class loaders, and which of them duplicate the classes of others. Each redeployment
 * of a program that leaks its loader leaves one more such duplicate behind.
 */
#ifndef HP_ANALYSIS_LOADERS_LOADER_TABLE_H
#define HP_ANALYSIS_LOADERS_LOADER_TABLE_H

#include "model/heap.h"

struct hp_loader {
    uint32_t node;
    uint32_t classes;    /* It defines so many classes, not counting arrays and lambdas. */
    uint32_t duplicates; /* So many of those have a name that another loader defines too. */
    /*
     * Loaders form a *family* if their most widely duplicated class has the same name. This is the
     * first class of that name. It is null unless half of the loader's classes are duplicates.
     */
    const struct hp_class *family;
    uint32_t family_copies; /* So many loaders define a class of that name. */
};

struct hp_loader_table {
    HP_LIST(struct hp_loader) loaders;
    struct hp_map by_id; /* It leads to the index in `loaders` plus 1. */
};

/* This needs hp_preorder_part. A zeroed or failed table may be closed too. */
bool hp_loader_table_open(struct hprof_heap *heap, struct hp_loader_table *table);
void hp_loader_table_close(struct hp_loader_table *table);

/* Returns null for the boot loader, and for one that is unreachable or has no counted classes. */
static inline struct hp_loader *hp_loader_with_id(const struct hp_loader_table *table, uint64_t id)
{
    uint64_t entry = hp_map_get(&table->by_id, id);
    return entry ? &table->loaders.items[entry - 1] : NULL;
}

#endif
