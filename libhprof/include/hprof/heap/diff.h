/*
 * What changed from one dump to another. See hprof_heap_diff(3). Include <hprof/heap.h>.
 * Whichever heap an error arose in, hprof_heap_error(after) has it.
 */
#ifndef HPROF_HEAP_DIFF_H
#define HPROF_HEAP_DIFF_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* All classes of one name. A class that a dump lacks has no objects there: its figures are 0. */
struct hprof_class_change {
    const char *name; /* without what differs from run to run, such as a lambda's address */
    const struct hprof_class *cls; /* the largest of them in `after`, or NULL */
    uint64_t count_before, count_after;
    uint64_t shallow_before, shallow_after;
    uint64_t retained_before, retained_after; /* HPROF_ABSENT unless asked for */
};

/* A figure that at least one of the dumps has. */
struct hprof_figure_change {
    const char *name;
    const char *unit; /* or NULL */
    bool has_before, has_after;
    int64_t before, after;
};

typedef bool hprof_class_change_fn(void *context, const struct hprof_class_change *change);
typedef bool hprof_figure_change_fn(void *context, const struct hprof_figure_change *change);

/* The matching classes with objects in either: most growth in shallow, or retained, bytes first. */
HPROF_API enum hprof_status hprof_heap_diff(struct hprof_heap *before, struct hprof_heap *after,
                                            const struct hprof_query *query,
                                            hprof_class_change_fn *visit, void *context);
/* The committed bytes of each row of hprof_heap_native(), most growth first. */
HPROF_API enum hprof_status hprof_heap_diff_native(struct hprof_heap *before,
                                                   struct hprof_heap *after,
                                                   hprof_figure_change_fn *visit, void *context);
/* The counters, by name. */
HPROF_API enum hprof_status hprof_heap_diff_counters(struct hprof_heap *before,
                                                     struct hprof_heap *after,
                                                     hprof_figure_change_fn *visit, void *context);

HPROF_END_DECLS
#endif
