/* Adds up a set of objects by class, in an array of struct hprof_portion by class index. */
#ifndef HP_ANALYSIS_PORTIONS_H
#define HP_ANALYSIS_PORTIONS_H

#include "index/nodes.h"

/* As in the histogram, a class object that has no size is not counted. */
HP_INLINE void hp_portions_add(const struct hprof_heap *heap, struct hprof_portion *portions,
                               uint32_t node)
{
    struct hprof_portion *portion = &portions[hp_class_of(heap, node)->index];
    uint64_t shallow = hp_shallow(heap, node);
    portion->count += shallow || hp_node_type(heap, node) < heap->classes.count;
    portion->shallow += shallow;
}

/* Adds an object and all that it dominates. This needs hp_subtrees_part. */
void hp_portions_add_subtree(const struct hprof_heap *heap, struct hprof_portion *portions,
                             uint32_t preorder);

/* Moves the nonempty portions to the front, most bytes first, and returns their number. */
size_t hp_portions_sort(const struct hprof_heap *heap, struct hprof_portion *portions);

#endif
