/* The saved index of a heap. See hprof_heap(3). Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_INDEX_H
#define HPROF_HEAP_INDEX_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

struct hprof_index_info {
    const char *path;
    uint64_t bytes;
    bool created;    /* this heap made the file, rather than adding to it */
    bool holds_dump; /* it includes the uncompressed copy of a gzipped or archived dump */
};

/*
 * Describes the index that the heap was opened with or has saved, or returns NULL if there is none.
 * The result lives as long as the heap, and hprof_heap_save_index() updates it.
 */
HPROF_API const struct hprof_index_info *hprof_heap_index_info(const struct hprof_heap *heap);

/*
 * Opens the dump in the regular file `fd`, which the caller has unpacked from `archive` and still
 * has to close. It must be the only dump in there. The index then belongs to the archive and keeps
 * the dump, so that hprof_heap_open() can open the archive itself for as long as the index is
 * valid. If `archive` is NULL, the dump may come from anywhere and gets no index.
 */
HPROF_API struct hprof_heap *hprof_heap_open_unpacked(int fd, const char *archive,
                                                      const struct hprof_heap_options *options,
                                                      struct hprof_error *error);

HPROF_END_DECLS
#endif
