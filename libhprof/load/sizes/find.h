/* Runs the steps of sizing, which sizes.h describes. */
#ifndef HP_LOAD_SIZES_FIND_H
#define HP_LOAD_SIZES_FIND_H

#include "model/heap.h"

/* Sets heap->vm and heap->sizes, and each class's instance_size, size_source and mirror_size. */
bool hp_find_sizes(struct hprof_heap *heap);

#endif
