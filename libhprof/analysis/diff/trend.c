#include "analysis/diff/trend.h"

#include "base/bytes.h"

/* A change is noise, unless it has so many bytes, so many entries, or 1/100 of the heap. */
#define MIN_BYTES (64 << 10)
#define MIN_ENTRIES 200
#define HEAP_DIVISOR 100
#define MIN_REGULAR_ENTRIES 50
/* A list of objects that wait to be cleaned up varies by more than that. */
#define MIN_CLEANUP_BYTES (1 << 20)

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

static bool is_known(const struct hp_history *history, const uint64_t *values)
{
    for (size_t i = 0; i < history->count; i++)
        if (values[i] == HPROF_ABSENT)
            return false;
    return true;
}

static bool keeps_growing(const struct hp_history *history, const uint64_t *values)
{
    if (!is_known(history, values) || gain(values, 0, history->count - 1) <= 0)
        return false;
    return shape_of_growth(history, values) == HPROF_TREND_GROWING;
}

/* Chance seldom adds entries in every interval, so fewer of them count if that is how they came. */
static bool has_gained_entries(const struct hp_history *history)
{
    if (!is_known(history, history->entries))
        return false;
    double net = gain(history->entries, 0, history->count - 1);
    if (net >= MIN_ENTRIES)
        return true;
    for (size_t i = 1; i < history->count; i++)
        if (gain(history->entries, i - 1, i) <= 0)
            return false;
    return history->count > 2 && net >= MIN_REGULAR_ENTRIES &&
           keeps_growing(history, history->entries);
}

static enum hprof_trend trend_of(const struct hp_history *history)
{
    double net = gain(history->bytes, 0, history->count - 1);
    double noise = (double)hp_max(hp_min(MIN_BYTES, history->heap_bytes / HEAP_DIVISOR), 1);
    if (history->is_cleanup_list)
        noise = MIN_CLEANUP_BYTES;
    bool gained_entries = net > 0 && !history->is_cleanup_list && has_gained_entries(history);
    if (net <= -noise)
        return HPROF_TREND_SHRANK;
    if (net < noise && !gained_entries)
        return HPROF_TREND_STEADY;
    if (history->count == 2)
        return HPROF_TREND_GREW;
    /* An array that doubles makes the bytes uneven, even though its content keeps its pace. */
    if (gained_entries && keeps_growing(history, history->entries))
        return HPROF_TREND_GROWING;
    if (keeps_growing(history, history->filled))
        return HPROF_TREND_GROWING;
    return shape_of_growth(history, history->bytes);
}

static bool was_emptied_by_restart(const struct hp_history *history)
{
    for (size_t i = 1; i < history->count; i++)
        if (history->dumps[i].follows_restart && history->bytes[i] <= history->bytes[i - 1])
            return true;
    return false;
}

/* Judges the latest run that has at least `min_dumps` dumps. Returns false where there is none. */
static bool judge_latest_run(const struct hp_history *history, size_t min_dumps,
                             struct hp_verdict *verdict)
{
    for (size_t end = history->count, first = end; first--;) {
        if (first && !history->dumps[first].follows_restart)
            continue;
        struct hp_history run = {.count = end - first,
                                 .times = history->times + first,
                                 .bytes = history->bytes + first,
                                 .entries = history->entries + first,
                                 .filled = history->filled + first,
                                 .heap_bytes = history->heap_bytes,
                                 .is_cleanup_list = history->is_cleanup_list};
        if (run.count >= min_dumps) {
            *verdict = (struct hp_verdict){trend_of(&run), first, end - 1};
            return true;
        }
        end = first;
    }
    return false;
}

struct hp_verdict hp_judge_history(const struct hp_history *history)
{
    struct hp_verdict whole = {trend_of(history), 0, history->count - 1}, run, longer;
    if (whole.trend == HPROF_TREND_GROWING || !was_emptied_by_restart(history))
        return whole;
    if (!judge_latest_run(history, 2, &run))
        return whole;
    /* Two dumps cannot tell a leak from a cache that warms up again, but an earlier run may. */
    if (run.trend == HPROF_TREND_GREW && judge_latest_run(history, 3, &longer) &&
        (longer.trend == HPROF_TREND_GROWING || longer.trend == HPROF_TREND_LEVELLING_OFF))
        run.trend = longer.trend;
    return hp_is_suspect_trend(run.trend) || run.trend == HPROF_TREND_LEVELLING_OFF ? run : whole;
}
