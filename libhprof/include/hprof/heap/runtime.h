/*
 * What lies outside the heap: native memory, the buffers that point into it, and the runtime's
 * counters. Include <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_RUNTIME_H
#define HPROF_HEAP_RUNTIME_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* The process as its dump's writer recorded it. Any figure may be HPROF_ABSENT. */
struct hprof_process_summary {
    bool untracked;           /* the runtime could have tracked native memory, but that was off */
    bool redacted;            /* redaction has blanked all primitive values */
    const char *command;      /* or NULL */
    uint64_t resident, limit; /* bytes; the limit is its cgroup's */
    uint64_t reserved, committed; /* the sums over all categories */
    /* What is resident beyond all that is committed; absent where more is committed. */
    uint64_t unaccounted;
    uint64_t gc_cpu_nanoseconds; /* absent where the collector does not count it */
};

enum hprof_native_kind {
    HPROF_NATIVE_CATEGORY = 0, /* as the runtime tracked it */
    /* The rest are found from java.nio buffers in the heap, and may overlap the categories. */
    HPROF_NATIVE_DIRECT = 1,  /* ByteBuffer.allocateDirect() */
    HPROF_NATIVE_MAPPED = 2,  /* FileChannel.map() */
    HPROF_NATIVE_WRAPPED = 3, /* memory that a buffer points at and something else frees */
};

struct hprof_native_row {
    enum hprof_native_kind kind;
    const char *name;                   /* such as "Java Heap" or "Direct buffers" */
    uint64_t reserved, committed, peak; /* bytes, or HPROF_ABSENT */
    uint64_t buffers;                   /* how many; HPROF_ABSENT for a category */
};

/* The buffers of one kind that the objects of one class own. */
struct hprof_buffer_owner {
    const struct hprof_native_row *pool;
    /*
     * The owner of most of these bytes: the nearest dominator outside the JDK's own classes, or
     * the farthest where there is none. NULL for buffers that are unreachable.
     */
    const struct hprof_object *largest;
    uint64_t owners, buffers, bytes;
};

struct hprof_counter_row {
    const char *name;
    int64_t value;
    const char *unit;  /* such as "bytes", "nanoseconds" or "events"; or NULL */
    const char *group; /* or NULL */
};

typedef bool hprof_native_fn(void *context, const struct hprof_native_row *row);
typedef bool hprof_buffer_owner_fn(void *context, const struct hprof_buffer_owner *owner);
typedef bool hprof_counter_fn(void *context, const struct hprof_counter_row *row);

/* Points `*out` at figures that live as long as the heap. Reads no object. */
HPROF_API enum hprof_status hprof_heap_process(struct hprof_heap *heap,
                                               const struct hprof_process_summary **out);
/*
 * The recorded categories in the runtime's order, then a row for each kind of buffer where the dump
 * can tell. A slice or duplicate adds nothing to the buffer that it views. Needs no object graph.
 */
HPROF_API enum hprof_status hprof_heap_native(struct hprof_heap *heap, hprof_native_fn *visit,
                                              void *context);
/* Who keeps the buffers alive, most bytes first. */
HPROF_API enum hprof_status hprof_heap_buffer_owners(struct hprof_heap *heap,
                                                     hprof_buffer_owner_fn *visit, void *context);
/* The recorded counters in the runtime's order, less a GC CPU total that was not counted. */
HPROF_API enum hprof_status hprof_heap_counters(struct hprof_heap *heap, hprof_counter_fn *visit,
                                                void *context);

HPROF_END_DECLS
#endif
