/* Which program and process a dump came from, and how large that program's heap may grow. */
#ifndef HP_ANALYSIS_DIFF_ORIGIN_H
#define HP_ANALYSIS_DIFF_ORIGIN_H

#include "model/heap.h"
#include "store/list.h"

#define HP_PROGRAM_NAME_SIZE 256
#define HP_RUN_MARK_COUNT 4

struct hp_origin {
    /* This is the main class, or the jar without its folder. It is empty where it is unknown. */
    char program[HP_PROGRAM_NAME_SIZE];
    HP_LIST(uint64_t) classes; /* These are the sorted hashes of the names outside the JDK. */
    uint64_t heap_limit;       /* It may be HPROF_ABSENT. */
    /* These numbers differ from process to process. Each is 0 where the dump lacks it. */
    int64_t run_marks[HP_RUN_MARK_COUNT];
};

/* This needs hp_offsets_part. `origin` starts zeroed, and must be freed even on failure. */
bool hp_origin_read(struct hprof_heap *heap, bool no_values, struct hp_origin *origin);
void hp_origin_free(struct hp_origin *origin);

enum hprof_series_mismatch hp_origin_compare(const struct hp_origin *a, const struct hp_origin *b);
/* Returns false also where the dumps do not tell. */
bool hp_are_different_runs(const struct hp_origin *a, const struct hp_origin *b);

#endif
