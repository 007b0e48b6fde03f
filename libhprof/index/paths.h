/* A shortest path from the root to each node: a strong one, or else one with a weak reference. */
#ifndef HP_INDEX_PATHS_H
#define HP_INDEX_PATHS_H

#include "index/nodes.h"

extern const struct hp_part hp_paths_part;

#define HP_UNREACHED UINT32_MAX

struct hp_paths {
    const uint32_t *parent; /* Each node has the one before it on its path, or HP_UNREACHED. */
    const uint64_t *held;   /* This is the set of nodes that have a strong path. */
};

HP_INLINE const struct hp_paths *hp_paths(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_PATHS);
}

HP_INLINE uint32_t hp_parent(const struct hprof_heap *heap, uint32_t node)
{
    return hp_paths(heap)->parent[node];
}

/* Whether a root reaches the node without passing a referent. */
HP_INLINE bool hp_is_held(const struct hprof_heap *heap, uint32_t node)
{
    return hp_bit(hp_paths(heap)->held, node);
}

#endif
