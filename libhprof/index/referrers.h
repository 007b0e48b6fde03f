/*
 * The edges by their target. Each entry says where in its source the reference lies, so naming it
 * does not take a search of that object. The edges from objects to their classes are left out,
 * because instances.h has them.
 */
#ifndef HP_INDEX_REFERRERS_H
#define HP_INDEX_REFERRERS_H

#include "index/all_roots.h"
#include "index/offsets.h"

extern const struct hp_part hp_referrers_part;

/* A node's entries are in ascending order, so its roots come first. */
struct hp_referrers {
    const uint64_t *entries;
    uint64_t count;
};

struct hp_referrers hp_referrers_of(const struct hprof_heap *heap, uint32_t node);

/* Returns the referring node, or 0 where the entry is a root. */
static inline uint32_t hp_referrer_node(uint64_t entry)
{
    return (uint32_t)(entry >> 32);
}

/* Returns the slot for hp_edges_seek(), or the number for hp_all_roots_at(). */
static inline uint32_t hp_referrer_position(uint64_t entry)
{
    return (uint32_t)entry;
}

#endif
