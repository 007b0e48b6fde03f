/* Where a dump's saved index lies, and what ties it to that dump. */
#ifndef HP_HEAP_INDEX_SAVED_H
#define HP_HEAP_INDEX_SAVED_H

#include "heap/heap.h"

/* Sets heap->index_paths and index_key, and maps an index that matches. `path` may be null. */
bool hp_find_index(struct hprof_heap *heap, const char *path);

#endif
