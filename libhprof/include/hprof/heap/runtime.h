/*
 * Reports on what is outside the heap: native memory, the buffers that point into it, and the
 * runtime's counters. Include <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_RUNTIME_H
#define HPROF_HEAP_RUNTIME_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* The process as the dump's writer recorded it. Any number may be HPROF_ABSENT. */
struct hprof_process_summary {
    bool untracked;           /* the runtime could have tracked native memory, but that was off */
    bool redacted;            /* redaction has blanked all primitive values */
    const char *command;      /* or NULL */
    uint64_t resident, limit; /* in bytes; the limit is that of its cgroup */
    uint64_t reserved, committed; /* the sums over all categories */
    /* The resident bytes minus the committed bytes. It is absent if more is committed. */
    uint64_t unaccounted;
    uint64_t gc_cpu_nanoseconds; /* absent if the collector does not count it */
};

enum hprof_native_kind {
    HPROF_NATIVE_CATEGORY = 0, /* a category that the runtime tracked */
    /* The other kinds come from objects in the heap, and may overlap the categories. */
    HPROF_NATIVE_DIRECT = 1,  /* ByteBuffer.allocateDirect() */
    HPROF_NATIVE_MAPPED = 2,  /* FileChannel.map() */
    HPROF_NATIVE_WRAPPED = 3, /* memory that a buffer points at and something else frees */
    HPROF_NATIVE_SEGMENT = 4, /* the MemorySegments and allocations of arenas that are open */
};

struct hprof_native_row {
    enum hprof_native_kind kind;
    const char *name;                   /* such as "Java Heap" or "Direct buffers" */
    uint64_t reserved, committed, peak; /* bytes, or HPROF_ABSENT */
    uint64_t buffers;                   /* the number of buffers; HPROF_ABSENT for a category */
};

/* The buffers of one kind and one owner that the objects of one class keep. */
struct hprof_buffer_owner {
    const struct hprof_native_row *pool;
    /*
     * The object that keeps most of these bytes, or NULL for unreachable buffers. A buffer is kept
     * by the nearest object outside the JDK's own classes on its owner's path, or by the first
     * object of that path if there is none.
     */
    const struct hprof_object *largest;
    uint64_t owners; /* the number of such objects */
    uint64_t buffers, bytes;
    const char *owner; /* the reference, such as "App.POOL"; NULL for unreachable buffers */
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

/* Points `*out` at a summary that lives as long as the heap. It reads no object. */
HPROF_API enum hprof_status hprof_heap_process(struct hprof_heap *heap,
                                               const struct hprof_process_summary **out);
/*
 * Visits the recorded categories in the runtime's order, and then one row for each kind of buffer
 * that the dump gives evidence of. A slice or duplicate adds nothing to the buffer that it views.
 * This query does not need the object graph.
 */
HPROF_API enum hprof_status hprof_heap_native(struct hprof_heap *heap, hprof_native_fn *visit,
                                              void *context);
/* Visits the owners that keep buffers alive, most bytes first. */
HPROF_API enum hprof_status hprof_heap_buffer_owners(struct hprof_heap *heap,
                                                     hprof_buffer_owner_fn *visit, void *context);
/*
 * Visits the recorded counters in the runtime's order. The total of GC CPU time is omitted if the
 * collector did not count it.
 */
HPROF_API enum hprof_status hprof_heap_counters(struct hprof_heap *heap, hprof_counter_fn *visit,
                                                void *context);

HPROF_END_DECLS
#endif
