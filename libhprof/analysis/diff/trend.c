#include "analysis/diff/trend.h"

#include "base/bytes.h"

/* A change is noise, unless it has so many bytes, so many entries, or 1/100 of the heap. */
#define MIN_BYTES (64 << 10)
#define MIN_ENTRIES 200
#define HEAP_DIVISOR 100

/* Growth has levelled off where its recent rate is below this fraction of the earlier rate. */
#define LEVELLED_RATE 0.2
/* It has also where both the rate and the gain from dump to dump are below this fraction. */
#define SLOWED_RATE 0.6
/* A series fluctuates where it loses more than this fraction of its net growth on the way. */
#define MAX_LOSS 0.25
/* Growth is one jump where a single interval has all but this fraction of it. */
#define MIN_REST 0.02

static double gain(const uint64_t *values, size_t from, size_t to)
{
    return (double)values[to] - (double)values[from];
}

static bool has_levelled_off(const struct hp_history *history, const uint64_t *values)
{
    size_t last = history->count - 1, split = last - hp_max(last / 3, 1);
    double earlier = gain(values, 0, split), recent = gain(values, split, last);
    if (earlier <= 0)
        return false;
    double by_time =
        recent / earlier * gain(history->times, 0, split) / gain(history->times, split, last);
    double by_step = recent / earlier * (double)split / (double)(last - split);
    return by_time < LEVELLED_RATE || (by_time < SLOWED_RATE && by_step < SLOWED_RATE);
}

/* The last of the values is above the first. */
static enum hprof_trend shape_of_growth(const struct hp_history *history, const uint64_t *values)
{
    size_t last = history->count - 1;
    double net = gain(values, 0, last), lost = 0;
    double peak = 0, peak_time = 0; /* These are of the interval with the largest gain. */
    for (size_t i = 0; i < last; i++) {
        double step = gain(values, i, i + 1);
        if (step < 0)
            lost -= step;
        if (step > peak) {
            peak = step;
            peak_time = gain(history->times, i, i + 1);
        }
    }
    if (lost > net * MAX_LOSS)
        return HPROF_TREND_FLUCTUATING;
    if (has_levelled_off(history, values))
        return HPROF_TREND_LEVELLING_OFF;
    /* The other intervals may just be too short to show any growth. */
    double other_time = 1 - peak_time / gain(history->times, 0, last);
    bool jumped = net - peak < net * MIN_REST * other_time;
    return jumped ? HPROF_TREND_JUMPED : HPROF_TREND_GROWING;
}

static bool has_gained_entries(const struct hp_history *history)
{
    for (size_t i = 0; i < history->count; i++)
        if (history->entries[i] == HPROF_ABSENT)
            return false;
    return gain(history->entries, 0, history->count - 1) >= MIN_ENTRIES;
}

enum hprof_trend hp_trend_of(const struct hp_history *history)
{
    double net = gain(history->bytes, 0, history->count - 1);
    double noise = (double)hp_max(hp_min(MIN_BYTES, history->heap_bytes / HEAP_DIVISOR), 1);
    bool gained_entries = net > 0 && has_gained_entries(history);
    if (net <= -noise)
        return HPROF_TREND_SHRANK;
    if (net < noise && !gained_entries)
        return HPROF_TREND_STEADY;
    if (history->count == 2)
        return HPROF_TREND_GREW;
    enum hprof_trend trend = shape_of_growth(history, history->bytes);
    /* A table that doubles makes the bytes uneven, even though the entries keep their pace. */
    if (gained_entries && shape_of_growth(history, history->entries) == HPROF_TREND_GROWING)
        return HPROF_TREND_GROWING;
    return trend;
}
