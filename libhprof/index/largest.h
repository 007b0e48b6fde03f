/* The objects that retain most. The first thousand are a part, so listing them reads no tree. */
#ifndef HP_INDEX_LARGEST_H
#define HP_INDEX_LARGEST_H

#include "index/tree.h"

#define HP_LARGEST_SAVED 1000

extern const struct hp_part hp_largest_part;

/* Describes an object so fully that no other part is needed to list it. */
struct hp_ranked {
    uint64_t retained, shallow;
    uint32_t node, dominator_node;
    uint32_t type; /* See hp_node_type(). */
};

struct hp_largest {
    const struct hp_ranked *items;
    size_t count;
};

static inline const struct hp_largest *hp_largest(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_LARGEST);
}

/* The functions below need hp_dominators_part instead. */

struct hp_ranked hp_ranked_at(const struct hprof_heap *heap, uint32_t node);

typedef bool hp_ranked_fn(void *context, const struct hp_ranked *object);

/* Visits the largest objects of the classes that are `chosen`, or of all where that is null. */
bool hp_each_largest(struct hprof_heap *heap, const bool *chosen, uint64_t limit,
                     hp_ranked_fn *visit, void *context);

#endif
