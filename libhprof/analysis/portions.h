/* Adds up a set of objects by class. */
#ifndef HP_ANALYSIS_PORTIONS_H
#define HP_ANALYSIS_PORTIONS_H

#include "index/nodes.h"
#include "model/object.h"

/* `portions` is by class index. As in the histogram, a class object of no size does not count. */
HP_INLINE void hp_portions_add(const struct hprof_heap *heap, struct hprof_portion *portions,
                               uint32_t node)
{
    struct hprof_portion *portion = &portions[hp_class_of(heap, node)->index];
    uint64_t shallow = hp_shallow(heap, node);
    portion->count += shallow || hp_node_type(heap, node) < heap->classes.count;
    portion->shallow += shallow;
}

/* Moves those that are not empty to the front, most bytes first, and returns how many they are. */
size_t hp_portions_sort(const struct hprof_heap *heap, struct hprof_portion *portions);

#endif
