/* The objects that retain most. The first thousand are saved, so listing them reads no tree. */
#ifndef HP_HEAP_INDEX_LARGEST_H
#define HP_HEAP_INDEX_LARGEST_H

#include "heap/index/need.h"

#define HP_LARGEST_SAVED 1000

/* All that describes an object, but for what the census knows. */
struct hp_ranked {
    uint64_t retained, shallow;
    uint32_t node, dominator; /* both nodes */
    uint32_t shape_index;
};

/* With HP_PART_TREE. */
struct hp_ranked hp_rank_place(const struct hprof_heap *heap, uint32_t place);

typedef bool hp_ranked_fn(void *context, const struct hp_ranked *object);

/* With HP_PART_TREE: visits the largest of the classes that are `chosen`, which may be null. */
bool hp_each_largest(struct hprof_heap *heap, const bool *chosen, uint64_t limit,
                     hp_ranked_fn *visit, void *context);
bool hp_build_largest(struct hprof_heap *heap);

#endif
