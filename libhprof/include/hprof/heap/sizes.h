/*
 * Reports how the dumped VM lays out objects, what their bytes are used for, and what another
 * layout would change. See hprof_heap_layout(3) and hprof-sizes(7). Include <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_SIZES_H
#define HPROF_HEAP_SIZES_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* One value of the VM's layout. */
struct hprof_layout_fact {
    const char *name;     /* header, reference, alignment, padding, field_rules, array_base, ... */
    uint64_t bytes;       /* HPROF_ABSENT if the value is `text` */
    const char *text;     /* or NULL */
    const char *evidence; /* a short phrase that says how the value was determined */
};

/* What a byte of an object is for. */
enum hprof_part_kind {
    HPROF_PART_HEADER = 0,      /* including an array's length */
    HPROF_PART_PRIMITIVE = 1,   /* declared fields */
    HPROF_PART_REFERENCE = 2,   /* declared fields, and the elements of object arrays */
    HPROF_PART_ARRAY_DATA = 3,  /* primitive elements, and the frames of a stack chunk */
    HPROF_PART_INJECTED = 4,    /* fields that the VM adds */
    HPROF_PART_GAP = 5,         /* between fields */
    HPROF_PART_CONTENDED = 6,   /* padding against false sharing */
    HPROF_PART_ALIGNMENT = 7,   /* the padding up to the next object */
    HPROF_PART_UNEXPLAINED = 8, /* part of the size, but of no known field */
};

enum hprof_offset_source {
    HPROF_OFFSET_RECORDED = 0, /* recorded by the writer of the file */
    HPROF_OFFSET_INFERRED = 1, /* inferred from the VM's rules */
    HPROF_OFFSET_GUESSED = 2,  /* one of the arrangements that give this size */
};

/* A run of bytes in an instance. */
struct hprof_part {
    const struct hprof_class *cls;
    enum hprof_part_kind kind;
    enum hprof_offset_source source;
    uint64_t offset;
    uint64_t size; /* for the elements of an array, the size of one element */
    /* These are set for a field, and `type` also for elements. Otherwise they are NULL and 0. */
    const char *name;
    enum hprof_type type;
    const struct hprof_class *declared_by;
};

struct hprof_ledger_row {
    const struct hprof_class *cls; /* NULL for the sum over all matching classes */
    uint64_t total;                /* the histogram's bytes, and the sum of `bytes` */
    uint64_t lost;                 /* gaps, contended padding and alignment */
    unsigned kinds;
    const uint64_t *bytes; /* `kinds` totals, indexed by enum hprof_part_kind */
};

struct hprof_forecast_row {
    const struct hprof_class *cls; /* NULL for the sum over all matching classes */
    uint64_t now, then;            /* the bytes in this layout and in the other one */
};

typedef bool hprof_layout_fact_fn(void *context, const struct hprof_layout_fact *fact);
typedef bool hprof_part_fn(void *context, const struct hprof_part *part);
typedef bool hprof_ledger_fn(void *context, const struct hprof_ledger_row *row);
typedef bool hprof_forecast_fn(void *context, const struct hprof_forecast_row *row);

/* Returns the layout from which all sizes are computed. It lives as long as the heap. */
HPROF_API const struct hprof_vm_layout *hprof_heap_layout(const struct hprof_heap *heap);
HPROF_API void hprof_heap_layout_facts(const struct hprof_heap *heap, hprof_layout_fact_fn *visit,
                                       void *context);
/* Returns the size of the class object of `cls`, with its statics, or 0 if there is none. */
HPROF_API uint64_t hprof_heap_mirror_size(const struct hprof_heap *heap,
                                          const struct hprof_class *cls);

/* Visits the parts of an instance of `cls` by offset. They cover its size without overlap. */
HPROF_API enum hprof_status hprof_heap_parts(struct hprof_heap *heap, const struct hprof_class *cls,
                                             hprof_part_fn *visit, void *context);
/*
 * Visits the sum first, which does not count against the limit. The classes that have instances
 * follow, most lost bytes first.
 */
HPROF_API enum hprof_status hprof_heap_ledger(struct hprof_heap *heap,
                                              const struct hprof_query *query,
                                              hprof_ledger_fn *visit, void *context);
/*
 * Computes the sizes that the same objects would have in a VM that differs by the nonzero members
 * of `change`. If the header changes, the array bases change with it. It visits the sum first, and
 * then the classes that have instances, largest change first. It fails with HPROF_ERROR_UNSUPPORTED
 * unless the dumped VM lays out objects as HotSpot does.
 */
HPROF_API enum hprof_status hprof_heap_forecast(struct hprof_heap *heap,
                                                const struct hprof_vm_layout *change,
                                                const struct hprof_query *query,
                                                hprof_forecast_fn *visit, void *context);

/* Returns a static string such as "header", or NULL for a value that is not in the enum. */
HPROF_API const char *hprof_part_kind_name(enum hprof_part_kind kind);

HPROF_END_DECLS
#endif
