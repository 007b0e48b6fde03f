/* Compares a series of dumps by owner. snapshot.h explains the model. */
#include "analysis/diff/snapshot.h"
#include "analysis/diff/trend.h"
#include "base/system.h"
#include "java/references.h"

#define MAX_CONTENTS 5
#define MS_PER_HOUR 3600000.0
#define SECONDS_PER_HOUR 3600.0
/* A figure that an extrapolation takes beyond this is left out, because it may not fit. */
#define MAX_FIGURE 9e18

struct hprof_series {
    HP_LIST(struct hp_snapshot) snapshots; /* They are in the order in which they were added. */
    struct hp_key_filter keys;
    /* The rest is the result of the last comparison. */
    struct hprof_series_summary summary;
    HP_LIST(struct hprof_owner_growth) rows;
    struct hp_arena arena;
};

/* Each array has an item for each dump, in the order of the comparison. */
struct comparison {
    struct hprof_series *series;
    size_t count;
    struct hprof_series_dump *dumps;
    uint64_t *times, *bytes, *entries, *filled;
    bool has_times; /* Otherwise `times` has the positions of the dumps. */
    double rate;    /* The suspects so far gain so many bytes an hour together. */
};

static const char *const trend_names[] = {
    [HPROF_TREND_GROWING] = "growing",         [HPROF_TREND_GREW] = "grew",
    [HPROF_TREND_JUMPED] = "jumped",           [HPROF_TREND_LEVELLING_OFF] = "levelling-off",
    [HPROF_TREND_FLUCTUATING] = "fluctuating", [HPROF_TREND_STEADY] = "steady",
    [HPROF_TREND_SHRANK] = "shrank",
};

const char *hprof_trend_name(enum hprof_trend trend)
{
    return (unsigned)trend < HP_COUNT(trend_names) ? trend_names[trend] : NULL;
}

struct hprof_series *hprof_series_open(struct hprof_error *error)
{
    struct hprof_series *series = hp_calloc(1, sizeof *series);
    if (!series)
        (void)hp_fail_memory(error);
    return series;
}

void hprof_series_close(struct hprof_series *series)
{
    if (!series)
        return;
    for (size_t i = 0; i < series->snapshots.count; i++)
        hp_snapshot_free(&series->snapshots.items[i]);
    free(series->snapshots.items);
    free(series->keys.bits);
    free(series->rows.items);
    hp_arena_free(&series->arena);
    free(series);
}

/* A class may not be loaded yet in an early dump, so a glob that matches nothing is no error. */
static bool begin_query(struct hprof_heap *heap, const struct hprof_query *given,
                        struct hp_query *query)
{
    if (hp_query_begin(heap, given, query))
        return true;
    if (heap->error.status != HPROF_ERROR_NOT_FOUND)
        return false;
    hp_query_reset(heap);
    memset(query->chosen, false, heap->classes.count * sizeof *query->chosen);
    return true;
}

static bool add_snapshot(struct hprof_series *series, struct hprof_heap *heap,
                         const struct hp_query *query)
{
    struct hp_snapshot snapshot = {.position = series->snapshots.count};
    if (!HP_RESERVE(&series->snapshots, snapshot.position + 1))
        return hp_no_memory(heap);
    const struct hp_snapshot *first = snapshot.position ? series->snapshots.items : NULL;
    if (!hp_snapshot_take(heap, query, first, &series->keys, &snapshot)) {
        hp_snapshot_free(&snapshot);
        return false;
    }
    series->snapshots.items[series->snapshots.count++] = snapshot;
    return true;
}

enum hprof_status hprof_series_add(struct hprof_series *series, struct hprof_heap *heap,
                                   const struct hprof_query *given)
{
    struct hp_query query;
    if (begin_query(heap, given, &query))
        add_snapshot(series, heap, &query);
    return hp_query_end(heap, &query);
}

/* ---- The dumps ---- */

static const struct hp_snapshot *snapshot_at(const struct comparison *job, size_t index)
{
    return &job->series->snapshots.items[job->dumps[index].position];
}

static int compare_dumps(const void *left, const void *right)
{
    const struct hprof_series_dump *a = left, *b = right;
    int order = hp_order(a->time_ms, b->time_ms);
    return order ? order : hp_order(a->position, b->position);
}

/* Two dumps keep their order, because a baseline may well be the newer file. */
static void order_dumps(struct comparison *job)
{
    const struct hp_snapshot *snapshots = job->series->snapshots.items;
    bool has_times = true;
    for (size_t i = 0; i < job->count; i++) {
        const struct hp_snapshot *snapshot = &snapshots[i];
        uint64_t time_ms = snapshot->time_ms ? snapshot->time_ms : HPROF_ABSENT;
        has_times &= time_ms != HPROF_ABSENT;
        job->dumps[i] = (struct hprof_series_dump){
            .position = i,
            .time_ms = time_ms,
            .bytes = snapshot->bytes,
            .program = *snapshot->origin.program ? snapshot->origin.program : NULL,
            .mismatch = hp_origin_compare(&snapshots[0].origin, &snapshot->origin),
            .is_out_of_order = i && has_times && time_ms < snapshots[i - 1].time_ms};
    }
    if (has_times && job->count > 2)
        hp_sort(job->dumps, job->count, sizeof *job->dumps, compare_dumps);
    for (size_t i = 1; i < job->count; i++)
        has_times &= job->dumps[i].time_ms > job->dumps[i - 1].time_ms;
    for (size_t i = 0; i < job->count; i++)
        job->times[i] = has_times ? job->dumps[i].time_ms - job->dumps[0].time_ms : i;
    job->has_times = has_times;
    for (size_t i = 1; i < job->count; i++)
        job->dumps[i].follows_restart =
            hp_are_different_runs(&snapshot_at(job, i - 1)->origin, &snapshot_at(job, i)->origin);
}

/* Returns the bytes an hour between two dumps, or 0 where the timestamps are of no use. */
static double rate_between(const struct comparison *job, size_t first, size_t last, int64_t growth)
{
    double hours = (double)(job->times[last] - job->times[first]) / MS_PER_HOUR;
    return job->has_times ? (double)growth / hours : 0;
}

static uint64_t bytes_per_hour(double rate)
{
    return rate > 0 && rate < MAX_FIGURE ? (uint64_t)rate : HPROF_ABSENT;
}

static uint64_t seconds_until_full(const struct comparison *job, double rate)
{
    const struct hp_snapshot *last = snapshot_at(job, job->count - 1);
    uint64_t limit = last->origin.heap_limit;
    if (rate <= 0 || limit == HPROF_ABSENT || limit < last->reachable_bytes)
        return HPROF_ABSENT;
    double seconds = (double)(limit - last->reachable_bytes) / rate * SECONDS_PER_HOUR;
    return seconds < MAX_FIGURE ? (uint64_t)seconds : HPROF_ABSENT;
}

/* ---- The owners ---- */

/* Keeps the MAX_CONTENTS classes that gained most bytes. In a tie, the earlier one stays ahead. */
static void rank_content(struct hprof_content_growth *contents, size_t *count,
                         struct hprof_content_growth content)
{
    size_t at = 0;
    while (at < *count && contents[at].bytes_delta >= content.bytes_delta)
        at++;
    if (at == MAX_CONTENTS)
        return;
    *count += *count < MAX_CONTENTS;
    memmove(&contents[at + 1], &contents[at], (*count - at - 1) * sizeof content);
    contents[at] = content;
}

static bool add_contents(struct hp_arena *arena, const struct hp_owner_state *before,
                         const struct hp_owner_state *after, struct hprof_owner_growth *row)
{
    struct hprof_content_growth *contents = hp_arena_take(arena, MAX_CONTENTS * sizeof *contents);
    if (!contents)
        return false;
    row->contents = contents;
    for (size_t i = 0, j = 0; i < after->class_count; i++) {
        const struct hp_owned_class *now = &after->classes[i];
        struct hp_owned_class then = {0};
        while (j < before->class_count && strcmp(before->classes[j].name, now->name) < 0)
            j++;
        if (j < before->class_count && !strcmp(before->classes[j].name, now->name))
            then = before->classes[j];
        if (now->bytes > then.bytes)
            rank_content(contents, &row->content_count,
                         (struct hprof_content_growth){now->name,
                                                       (int64_t)(now->count - then.count),
                                                       (int64_t)(now->bytes - then.bytes)});
    }
    return true;
}

static uint64_t count_of_class(const struct hp_owner_state *state, const char *name)
{
    for (size_t i = 0; i < state->class_count; i++)
        if (!strcmp(state->classes[i].name, name))
            return state->classes[i].count;
    return 0;
}

/*
 * The entries of a list or a tree that a program links itself are its nodes. These are taken to be
 * of the class that gained most instances, among those that are mostly reached from their own kind.
 */
static const char *find_node_class(const struct comparison *job, const char *name)
{
    const char *found = NULL;
    uint64_t most = 0;
    for (size_t i = 1; i < job->count; i++) {
        const struct hp_owner_state *before = hp_snapshot_owner(snapshot_at(job, i - 1), name);
        const struct hp_owner_state *after = hp_snapshot_owner(snapshot_at(job, i), name);
        for (size_t j = 0; j < after->class_count; j++) {
            const struct hp_owned_class *cls = &after->classes[j];
            if (cls->links <= cls->count / 2)
                continue;
            uint64_t earlier = count_of_class(before, cls->name);
            if (cls->count > earlier + most) {
                most = cls->count - earlier;
                found = cls->name;
            }
        }
    }
    return found;
}

/* Returns whether the owner ever changed. Once it is a collection, a dump without it counts 0. */
static bool read_history(struct comparison *job, const char *name)
{
    bool has_entries = false, has_changed = false;
    for (size_t i = 0; i < job->count; i++)
        has_entries |= hp_snapshot_owner(snapshot_at(job, i), name)->entries != HPROF_ABSENT;
    const char *node_class = has_entries ? NULL : find_node_class(job, name);
    for (size_t i = 0; i < job->count; i++) {
        const struct hp_owner_state *state = hp_snapshot_owner(snapshot_at(job, i), name);
        job->bytes[i] = state->bytes;
        job->filled[i] = state->filled;
        job->entries[i] = has_entries && !state->name ? 0 : state->entries;
        if (node_class)
            job->entries[i] = count_of_class(state, node_class);
        has_changed |= job->bytes[i] != job->bytes[0];
        has_changed |= state->bytes && job->entries[i] != job->entries[0];
    }
    return has_changed;
}

static bool add_row(struct comparison *job, const char *name)
{
    struct hprof_series *series = job->series;
    if (!read_history(job, name))
        return true;
    uint64_t *bytes = hp_arena_take(&series->arena, job->count * sizeof *bytes);
    if (!bytes)
        return false;
    const struct hp_snapshot *latest = snapshot_at(job, job->count - 1);
    struct hp_verdict verdict = hp_judge_history(
        &(struct hp_history){job->count, job->dumps, job->times, job->bytes, job->entries,
                             job->filled, latest->reachable_bytes, hp_is_cleanup_list(name)});
    const struct hp_owner_state *before = hp_snapshot_owner(snapshot_at(job, verdict.first), name);
    const struct hp_owner_state *after = hp_snapshot_owner(snapshot_at(job, verdict.last), name);
    bool is_suspect = hp_is_suspect_trend(verdict.trend);
    int64_t growth = (int64_t)(after->bytes - before->bytes);
    double rate = is_suspect ? rate_between(job, verdict.first, verdict.last, growth) : 0;
    job->rate += rate;
    struct hprof_owner_growth row = {
        .name = name,
        .path = after->path ? after->path : before->path,
        .id = hp_snapshot_owner(latest, name)->id,
        .trend = verdict.trend,
        .is_suspect = is_suspect,
        .bytes = memcpy(bytes, job->bytes, job->count * sizeof *bytes),
        .first_dump = verdict.first,
        .last_dump = verdict.last,
        .bytes_delta = growth,
        .count_delta = (int64_t)(after->count - before->count),
        .entries_before = job->entries[verdict.first],
        .entries_after = job->entries[verdict.last],
        .bytes_per_hour = bytes_per_hour(rate),
        .seconds_until_full = seconds_until_full(job, rate),
        .new_keys = after->new_keys,
        .new_key_count = growth > 0 ? after->new_key_count : 0,
    };
    if (!add_contents(&series->arena, before, after, &row))
        return false;
    return HP_PUSH(&series->rows, row);
}

static bool is_in_earlier_dump(const struct comparison *job, size_t index, const char *name)
{
    while (index--)
        if (hp_snapshot_owner(snapshot_at(job, index), name)->name)
            return true;
    return false;
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_owner_growth *a = left, *b = right;
    if (a->trend != b->trend)
        return hp_order(a->trend, b->trend);
    if (a->bytes_delta != b->bytes_delta)
        return a->bytes_delta < b->bytes_delta ? 1 : -1;
    return strcmp(a->name, b->name);
}

static bool add_rows(struct comparison *job)
{
    for (size_t i = 0; i < job->count; i++) {
        const struct hp_snapshot *snapshot = snapshot_at(job, i);
        for (size_t j = 0; j < snapshot->owner_count; j++) {
            const char *name = snapshot->owners[j].name;
            if (!is_in_earlier_dump(job, i, name) && !add_row(job, name))
                return false;
        }
    }
    HP_SORT(&job->series->rows, compare_rows);
    return true;
}

static void summarize(const struct comparison *job)
{
    struct hprof_series *series = job->series;
    size_t suspects = 0;
    while (suspects < series->rows.count && series->rows.items[suspects].is_suspect)
        suspects++;
    series->summary = (struct hprof_series_summary){
        .dumps = job->dumps,
        .dump_count = job->count,
        .suspects = suspects,
        .heap_limit = snapshot_at(job, job->count - 1)->origin.heap_limit,
        .bytes_per_hour = bytes_per_hour(job->rate),
        .seconds_until_full = seconds_until_full(job, job->rate),
    };
}

static bool compare(struct hprof_series *series)
{
    struct hp_arena *arena = &series->arena;
    struct comparison job = {series, .count = series->snapshots.count};
    job.dumps = hp_arena_take(arena, job.count * sizeof *job.dumps);
    job.times = hp_arena_take(arena, job.count * sizeof *job.times);
    job.bytes = hp_arena_take(arena, job.count * sizeof *job.bytes);
    job.entries = hp_arena_take(arena, job.count * sizeof *job.entries);
    job.filled = hp_arena_take(arena, job.count * sizeof *job.filled);
    if (!job.dumps || !job.times || !job.bytes || !job.entries || !job.filled)
        return false;
    order_dumps(&job);
    if (!add_rows(&job))
        return false;
    summarize(&job);
    return true;
}

enum hprof_status hprof_series_compare(struct hprof_series *series,
                                       const struct hprof_series_summary **out,
                                       struct hprof_error *error)
{
    series->rows.count = 0;
    hp_arena_free(&series->arena);
    series->arena = (struct hp_arena){0};
    if (series->snapshots.count < 2) {
        (void)hp_fail(error, HPROF_ERROR_MISUSE, "a series needs at least two dumps");
        return HPROF_ERROR_MISUSE;
    }
    if (!compare(series)) {
        series->rows.count = 0;
        (void)hp_fail_memory(error);
        return HPROF_ERROR_MEMORY;
    }
    *out = &series->summary;
    return HPROF_OK;
}

const struct hprof_owner_growth *hprof_series_owner(const struct hprof_series *series, size_t rank)
{
    return rank < series->rows.count ? &series->rows.items[rank] : NULL;
}
