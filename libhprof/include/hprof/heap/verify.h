/* Whether a dump is whole, and what is particular to its producer. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_VERIFY_H
#define HPROF_HEAP_VERIFY_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/*
 * All of hprof_heap_defects(), and what a closer look finds: ids that name nothing, and what would
 * make Eclipse MAT or VisualVM refuse the file. In file order; those with no offset come last.
 */
HPROF_API enum hprof_status hprof_heap_verify(struct hprof_heap *heap, hprof_defect_fn *visit,
                                              void *context);

struct hprof_android_heap {
    const char *name; /* "app", "zygote", "image", or "default" for all else; a static string */
    uint64_t objects, bytes;
};

typedef bool hprof_android_heap_fn(void *context, const struct hprof_android_heap *row);

/* The heaps of an Android dump that hold objects. Any other dump has none. */
HPROF_API enum hprof_status hprof_heap_android_heaps(struct hprof_heap *heap,
                                                     hprof_android_heap_fn *visit, void *context);

HPROF_END_DECLS
#endif
