/*
 * This folder compares dumps. classes.c and figures.c compare two open heaps. A *series* compares
 * any number by owner, and needs only one open at a time, because it keeps a *snapshot* of each.
 *
 * A snapshot has each owner's totals by class, under names that are the same in every run. It has
 * no pointer into its heap. series.c matches the snapshots' owners by name, trend.h judges how each
 * one changed, new_keys.h finds the keys that the first dump lacks, and origin.h tells which
 * program a dump came from.
 */
#ifndef HP_ANALYSIS_DIFF_SNAPSHOT_H
#define HP_ANALYSIS_DIFF_SNAPSHOT_H

#include "analysis/diff/new_keys.h"
#include "analysis/diff/origin.h"
#include "analysis/query.h"

/* The objects of one owner whose classes have one stable name. */
struct hp_owned_class {
    const char *name;
    uint32_t owner; /* This is the owner's number in the heap. */
    uint64_t count, bytes;
    uint64_t links; /* So many are reached from another instance of their class. */
};

struct hp_owner_state {
    const char *name;
    uint64_t count, bytes, entries, id;
    uint64_t
        filled; /* It uses so many bytes of the buffer that it refers to, or is HPROF_ABSENT. */
    const char *path;                     /* It may be null. */
    const struct hp_owned_class *classes; /* They are sorted by name. */
    size_t class_count;
    const char *new_keys[HP_MAX_NEW_KEYS];
    size_t new_key_count;
};

struct hp_snapshot {
    size_t position; /* So many dumps were added before it. */
    uint64_t time_ms, reachable_bytes;
    uint64_t bytes; /* This counts only the classes that the query chose. */
    struct hp_origin origin;
    struct hp_owner_state *owners; /* They are sorted by name. */
    size_t owner_count;
    HP_LIST(struct hp_owned_class) classes;
    struct hp_arena arena;
};

/*
 * `first` is null for the first dump of a series, whose keys are put into `keys`. The keys of a
 * later dump are looked up there. `snapshot` starts zeroed, and must be freed even on failure.
 */
bool hp_snapshot_take(struct hprof_heap *heap, const struct hp_query *query,
                      const struct hp_snapshot *first, struct hp_key_filter *keys,
                      struct hp_snapshot *snapshot);
void hp_snapshot_free(struct hp_snapshot *snapshot);

/* An owner that the dump lacks is returned as one that owns nothing, with a null name. */
const struct hp_owner_state *hp_snapshot_owner(const struct hp_snapshot *snapshot,
                                               const char *name);

#endif
