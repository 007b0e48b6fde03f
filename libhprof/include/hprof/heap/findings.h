/*
 * Reports the problems that need not take a large share of the heap. See hprof_heap_findings(3).
 * Include <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_FINDINGS_H
#define HPROF_HEAP_FINDINGS_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* Later releases may add kinds. */
enum hprof_finding_kind {
    HPROF_FINDING_DAMAGE = 0,
    HPROF_FINDING_GARBAGE = 1,
    HPROF_FINDING_THREADS = 2,
    HPROF_FINDING_VIRTUAL_THREADS = 3,
    HPROF_FINDING_DIRECT_BUFFERS = 4,
    HPROF_FINDING_MAPPED_BUFFERS = 5,
    HPROF_FINDING_WRAPPED_BUFFERS = 6,
    HPROF_FINDING_MEMORY_SEGMENTS = 7,
    HPROF_FINDING_DEFLATERS = 8,
    HPROF_FINDING_INFLATERS = 9,
    HPROF_FINDING_ZIP_FILES = 10,
    HPROF_FINDING_FILE_DESCRIPTORS = 11,
    HPROF_FINDING_FINALIZERS = 12,
};

struct hprof_finding {
    enum hprof_finding_kind kind;
    uint64_t count, bytes;   /* either is HPROF_ABSENT if the dump does not tell */
    const char *owner;       /* the owner of the largest part, such as "App.CACHE"; or NULL */
    const char *description; /* full sentences that begin with the count, if there is one */
};

typedef bool hprof_finding_fn(void *context, const struct hprof_finding *finding);

/* Visits the findings. Those that limit what the dump can tell come first. */
HPROF_API enum hprof_status hprof_heap_findings(struct hprof_heap *heap, hprof_finding_fn *visit,
                                                void *context);
/* Returns a static string such as "direct-buffers", or NULL for a value that is not in the enum. */
HPROF_API const char *hprof_finding_kind_name(enum hprof_finding_kind kind);

HPROF_END_DECLS
#endif
