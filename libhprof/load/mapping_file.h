/* Reads the ProGuard or R8 mapping that the heap's options name. */
#ifndef HP_LOAD_MAPPING_FILE_H
#define HP_LOAD_MAPPING_FILE_H

#include "model/heap.h"

/* Sets heap->mapping, or leaves it null where the options name none. */
bool hp_load_mapping(struct hprof_heap *heap);

#endif
