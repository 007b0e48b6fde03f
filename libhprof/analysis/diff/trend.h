/*
 * Judges how an owner changed over a series. A leak keeps its pace, whereas a cache that warms up
 * slows down, so the trend compares the rate in the last third of the series with the rate before.
 *
 * A restart empties a leak, which then seems to fluctuate or to shrink. Such an owner is therefore
 * also judged on the dumps of one run alone.
 */
#ifndef HP_ANALYSIS_DIFF_TREND_H
#define HP_ANALYSIS_DIFF_TREND_H

#include <hprof/heap.h>

/* Each array has one item for each of two or more dumps. */
struct hp_history {
    size_t count;
    const struct hprof_series_dump *dumps;
    const uint64_t *times; /* They increase, in any unit. */
    const uint64_t *bytes;
    const uint64_t *entries; /* An item may be HPROF_ABSENT. */
    const uint64_t *filled;  /* These are the bytes in use in a buffer, or HPROF_ABSENT. */
    uint64_t heap_bytes;     /* This is the size of the last heap. */
    bool is_cleanup_list;    /* It holds the garbage that the last collection happened to find. */
};

struct hp_verdict {
    enum hprof_trend trend;
    size_t first, last; /* The owner's growth is that between these two dumps. */
};

struct hp_verdict hp_judge_history(const struct hp_history *history);

static inline bool hp_is_suspect_trend(enum hprof_trend trend)
{
    return trend == HPROF_TREND_GROWING || trend == HPROF_TREND_GREW;
}

#endif
