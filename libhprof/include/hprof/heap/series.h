/*
 * Finds the owners that grow over two or more dumps. See hprof_series(3). Include <hprof/heap.h>.
 * A series copies what it needs, so each heap can be closed before the next is opened.
 */
#ifndef HPROF_HEAP_SERIES_H
#define HPROF_HEAP_SERIES_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

struct hprof_series;

/* How an owner changed. The likeliest leak comes first. */
enum hprof_trend {
    HPROF_TREND_GROWING = 0,       /* it keeps its pace over three or more dumps */
    HPROF_TREND_GREW = 1,          /* it grew, and there are only two dumps */
    HPROF_TREND_JUMPED = 2,        /* all of its growth lies between two of the dumps */
    HPROF_TREND_LEVELLING_OFF = 3, /* it grew, but has slowed down or stopped */
    HPROF_TREND_FLUCTUATING = 4,   /* it grew, but also shrank on the way */
    HPROF_TREND_STEADY = 5,        /* its change is too small to matter */
    HPROF_TREND_SHRANK = 6,
};

/* Why a dump seems to be of another program than the first one that was added. */
enum hprof_series_mismatch {
    HPROF_MISMATCH_NONE = 0,
    HPROF_MISMATCH_PROGRAM = 1, /* the main class or jar differs */
    HPROF_MISMATCH_CLASSES = 2, /* they share few classes outside the JDK */
};

/* This struct and the next come in arrays, so they never grow. */
struct hprof_series_dump {
    size_t position;     /* the number of dumps that were added before it */
    uint64_t time_ms;    /* since 1970, or HPROF_ABSENT */
    uint64_t bytes;      /* the reachable bytes of the matching classes */
    const char *program; /* the main class or jar, or NULL */
    enum hprof_series_mismatch mismatch;
    bool is_out_of_order; /* it is older than the dump that was added before it */
    bool follows_restart; /* it is known to be of another process than the dump before it here */
};

struct hprof_content_growth {
    const char *class_name;
    int64_t count_delta, bytes_delta;
};

struct hprof_series_summary {
    const struct hprof_series_dump *dumps; /* in the order of the comparison */
    size_t dump_count;
    size_t suspects; /* so many of the first owners are suspects */
    /* Each of these may be HPROF_ABSENT. The last two are for all suspects together. */
    uint64_t heap_limit, bytes_per_hour, seconds_until_full;
};

/*
 * The change of one owner between two of the summary's dumps. These are the first and the last,
 * unless a restart emptied the owner and it grew within one run.
 */
struct hprof_owner_growth {
    const char *name;
    const char *path; /* to the largest object that it refers to, or NULL */
    uint64_t id;      /* of that object in the last dump, or HPROF_ABSENT */
    enum hprof_trend trend;
    bool is_suspect;       /* the trend is one of the first two */
    const uint64_t *bytes; /* one figure for each of the summary's dumps */
    size_t first_dump, last_dump;
    int64_t bytes_delta, count_delta;
    uint64_t entries_before, entries_after;      /* of a collection or linked structure only */
    uint64_t bytes_per_hour, seconds_until_full; /* HPROF_ABSENT unless it is a suspect */
    const struct hprof_content_growth *contents; /* the few classes that gained most bytes */
    size_t content_count;
    const char *const *new_keys; /* a few that the first dump added lacks; they quote strings */
    size_t new_key_count;
};

/* On failure it returns NULL and fills `error`. */
HPROF_API struct hprof_series *hprof_series_open(struct hprof_error *error);
HPROF_API void hprof_series_close(struct hprof_series *series);

/* Adds the objects of the matching classes. hprof_heap_error(heap) describes a failure. */
HPROF_API enum hprof_status hprof_series_add(struct hprof_series *series, struct hprof_heap *heap,
                                             const struct hprof_query *query);
/*
 * Ranks the owners that changed. Three or more dumps are first sorted by their timestamps. The
 * summary and the owners are valid until the series is added to, compared again or closed.
 */
HPROF_API enum hprof_status hprof_series_compare(struct hprof_series *series,
                                                 const struct hprof_series_summary **out,
                                                 struct hprof_error *error);
/* Returns an owner by its rank, from 0, or NULL past the last. They rank by trend, then growth. */
HPROF_API const struct hprof_owner_growth *hprof_series_owner(const struct hprof_series *series,
                                                              size_t rank);
/* Returns a static string such as "levelling-off", or NULL for a value not in the enum. */
HPROF_API const char *hprof_trend_name(enum hprof_trend trend);

HPROF_END_DECLS
#endif
