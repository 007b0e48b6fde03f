/*
 * Checks that a dump is complete, and reports what is specific to its producer. Include
 * <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_VERIFY_H
#define HPROF_HEAP_VERIFY_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/*
 * Visits the defects of hprof_heap_defects() and those that a deeper check finds: ids that match no
 * object, and anything that would make Eclipse MAT or VisualVM refuse the file. They come in file
 * order, and those without an offset come last.
 */
HPROF_API enum hprof_status hprof_heap_verify(struct hprof_heap *heap, hprof_defect_fn *visit,
                                              void *context);

struct hprof_android_heap {
    const char *name; /* a static string: "app", "zygote", "image", or else "default" */
    uint64_t objects, bytes;
};

typedef bool hprof_android_heap_fn(void *context, const struct hprof_android_heap *row);

/* Visits the heaps of an Android dump that hold objects. Any other dump has none. */
HPROF_API enum hprof_status hprof_heap_android_heaps(struct hprof_heap *heap,
                                                     hprof_android_heap_fn *visit, void *context);

HPROF_END_DECLS
#endif
