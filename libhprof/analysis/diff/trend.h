/*
 * Judges how an owner changed over a series. A leak keeps its pace, whereas a cache that warms up
 * slows down, so the trend compares the rate in the last third of the series with the rate before.
 */
#ifndef HP_ANALYSIS_DIFF_TREND_H
#define HP_ANALYSIS_DIFF_TREND_H

#include <hprof/heap.h>

/* Each array has one item for each of two or more dumps. */
struct hp_history {
    size_t count;
    const uint64_t *times; /* They increase, in any unit. */
    const uint64_t *bytes;
    const uint64_t *entries; /* An item may be HPROF_ABSENT. */
    uint64_t heap_bytes;     /* This is the size of the last heap. */
};

enum hprof_trend hp_trend_of(const struct hp_history *history);

#endif
