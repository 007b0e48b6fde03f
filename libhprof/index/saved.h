/* Decides where a dump's saved index lies, and makes the key that ties it to that dump. */
#ifndef HP_INDEX_SAVED_H
#define HP_INDEX_SAVED_H

#include "model/heap.h"

/* Sets the index's paths and key, and maps a saved index that matches. `path` may be null. */
bool hp_find_saved_index(struct hprof_heap *heap, const char *path);

#endif
