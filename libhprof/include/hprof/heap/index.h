/* Tells where a heap's saved index is. See hprof_heap(3). Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_INDEX_H
#define HPROF_HEAP_INDEX_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

struct hprof_index_info {
    const char *path;
    uint64_t bytes;
    bool created;        /* this heap made the file, rather than adding to it */
    bool holds_inflated; /* it includes the uncompressed copy of a gzipped dump */
};

/*
 * Describes the index that the heap was opened with or has saved, or returns NULL if there is none.
 * The result lives as long as the heap, and hprof_heap_save_index() updates it.
 */
HPROF_API const struct hprof_index_info *hprof_heap_index_info(const struct hprof_heap *heap);

HPROF_END_DECLS
#endif
