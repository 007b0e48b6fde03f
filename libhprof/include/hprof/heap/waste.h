/* Finds bytes that could be saved. See hprof_heap_waste(3). Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_WASTE_H
#define HPROF_HEAP_WASTE_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* Later versions may add kinds. Apart from its padding, an object counts under only one kind. */
enum hprof_waste_kind {
    HPROF_WASTE_DUPLICATE_STRING = 0,
    HPROF_WASTE_DUPLICATE_ARRAY = 1,
    HPROF_WASTE_EMPTY_COLLECTION = 2,
    HPROF_WASTE_OVERSIZED_COLLECTION = 3,
    HPROF_WASTE_ZERO_ARRAY = 4,
    HPROF_WASTE_BOXED_NUMBER = 5,
    HPROF_WASTE_PADDING = 6,
};

/* The waste of one kind under one field. */
struct hprof_waste_row {
    enum hprof_waste_kind kind;
    const char *where;               /* such as "shop.Order.note"; for padding, a class */
    const struct hprof_class *owner; /* the class in `where` */
    uint64_t count;                  /* the number of objects; for duplicates, all but one copy */
    uint64_t bytes;                  /* the bytes that could be saved */
    /* The object that wastes the most. For padding, these are HPROF_ABSENT and NULL. */
    uint64_t example_id;
    const char *example; /* may quote a string */
    /* The owner of most of these bytes, as hprof_heap_owners() names it; NULL for padding. */
    const char *charged_to;
};

typedef bool hprof_waste_fn(void *context, const struct hprof_waste_row *row);

/*
 * Visits the waste that the matching classes own, most bytes first. A redacted dump has no values
 * to compare, so only its padding is reported.
 */
HPROF_API enum hprof_status hprof_heap_waste(struct hprof_heap *heap,
                                             const struct hprof_query *query, hprof_waste_fn *visit,
                                             void *context);
/* Returns a static string such as "duplicate-string", or NULL for a value not in the enum. */
HPROF_API const char *hprof_waste_kind_name(enum hprof_waste_kind kind);

HPROF_END_DECLS
#endif
