/* What attribution.h needs to know about each class, worked out once. */
#ifndef HP_ANALYSIS_OWNERS_CLASS_ROLES_H
#define HP_ANALYSIS_OWNERS_CLASS_ROLES_H

#include "analysis/loaders/loader_table.h"

enum hp_class_role {
    HP_ROLE_STORAGE = 1 << 0,    /* Its fields are never named; see hp_is_storage_class(). */
    HP_ROLE_COLLECTION = 1 << 1, /* It is a collection or an array of references. */
    HP_ROLE_FEW = 1 << 2,        /* It has so few instances that each may play its own part. */
    HP_ROLE_SINGLETON = 1 << 3,
    HP_ROLE_NAMED_SLOTS = 1 << 4, /* Its instances may be thread locals, variables or threads. */
    HP_ROLE_LOADER = 1 << 5,
    /* Its loader is dead, or is one of very many. What keeps that alive matters, not its fields. */
    HP_ROLE_DISPOSABLE = 1 << 6,
};

/*
 * Returns the roles by node type, or null on failure. The caller frees them. `loaders` may be null
 * where no loader is known to be dead.
 */
uint8_t *hp_class_roles(struct hprof_heap *heap, const struct hp_loader_table *loaders);

#endif
