/*
 * Decides where a dump's saved index lies, and makes the key that ties it to that dump. The index
 * of a gzipped or archived dump also keeps the uncompressed copy.
 */
#ifndef HP_INDEX_SAVED_H
#define HP_INDEX_SAVED_H

#include "model/heap.h"

/*
 * Runs while the reader still has the file as it is stored. It sets the index's paths and key, maps
 * a saved index that matches, and lends the reader its uncompressed copy. `path` may be null.
 */
bool hp_find_saved_index(struct hprof_heap *heap, const char *path);
/* Runs once the length of the uncompressed dump is known. */
void hp_confirm_saved_index(struct hprof_heap *heap);

#endif
