/*
 * Reports what changed from one dump to another. See hprof_heap_diff(3). Include <hprof/heap.h>.
 * hprof_heap_error(after) reports an error in either heap.
 */
#ifndef HPROF_HEAP_DIFF_H
#define HPROF_HEAP_DIFF_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* The totals of all classes with one name. They are 0 for a dump that lacks the class. */
struct hprof_class_change {
    const char *name; /* without the parts that differ between runs, such as a lambda's address */
    const struct hprof_class *cls; /* the largest of them in `after`, or NULL */
    uint64_t count_before, count_after;
    uint64_t shallow_before, shallow_after;
    uint64_t retained_before, retained_after; /* HPROF_ABSENT unless asked for */
};

/* A named value that at least one of the dumps has. */
struct hprof_figure_change {
    const char *name;
    const char *unit; /* or NULL */
    bool has_before, has_after;
    int64_t before, after;
    bool is_clock; /* it is a timestamp or the uptime, so it changes in any two dumps */
};

typedef bool hprof_class_change_fn(void *context, const struct hprof_class_change *change);
typedef bool hprof_figure_change_fn(void *context, const struct hprof_figure_change *change);

/*
 * Visits the matching classes that have objects in either dump. They are sorted by growth in
 * shallow bytes, largest first, or in retained bytes if the query asks for those.
 */
HPROF_API enum hprof_status hprof_heap_diff(struct hprof_heap *before, struct hprof_heap *after,
                                            const struct hprof_query *query,
                                            hprof_class_change_fn *visit, void *context);
/* Compares the committed bytes of each row of hprof_heap_native(), largest growth first. */
HPROF_API enum hprof_status hprof_heap_diff_native(struct hprof_heap *before,
                                                   struct hprof_heap *after,
                                                   hprof_figure_change_fn *visit, void *context);
/* Compares the counters, sorted by name. */
HPROF_API enum hprof_status hprof_heap_diff_counters(struct hprof_heap *before,
                                                     struct hprof_heap *after,
                                                     hprof_figure_change_fn *visit, void *context);

HPROF_END_DECLS
#endif
