/* One class loader, and the table of all. loader_table.h explains the model. */
#ifndef HP_ANALYSIS_LOADERS_LOADER_H
#define HP_ANALYSIS_LOADERS_LOADER_H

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
    /* A dead loader may be only weakly reachable, and is then no leak. */
    enum hprof_loader_state state;
    const char *evidence; /* This literal says why. It may be null where the state is unknown. */
};

struct hp_loader_table {
    HP_LIST(struct hp_loader) loaders;
    struct hp_map by_id; /* It leads to the index in `loaders` plus 1. */
};

/* Returns null for the boot loader, and for one that is unreachable or has no counted classes. */
static inline struct hp_loader *hp_loader_with_id(const struct hp_loader_table *table, uint64_t id)
{
    uint64_t entry = hp_map_get(&table->by_id, id);
    return entry ? &table->loaders.items[entry - 1] : NULL;
}

#endif
