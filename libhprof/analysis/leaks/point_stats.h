/* Adds up the objects under each accumulation point, by class. */
#ifndef HP_ANALYSIS_LEAKS_POINT_STATS_H
#define HP_ANALYSIS_LEAKS_POINT_STATS_H

#include "analysis/leaks/points.h"
#include "analysis/owners/owner_tree.h"

/* A *member* is an object under the point that no other object under the point dominates. */
struct hp_member_stats {
    uint64_t count, retained;
    uint32_t largest;
    /* The referents of this class that are only weakly reachable own so many bytes. */
    uint64_t weak_bytes;
    uint32_t weak_referent; /* This is one of them. */
};

struct hp_point_stats {
    struct hprof_portion *portions;  /* These count all objects, by class index. */
    struct hp_member_stats *members; /* These are by class index too. */
    uint64_t bytes;
    uint32_t points;     /* It has a bit for the index of each point that it covers. */
    uint32_t main_class; /* This is the index of the class whose members retain most. */
};

struct hp_point_stats_table {
    struct hp_point_stats items[HP_MAX_POINTS]; /* They are in the order of the points. */
    struct hp_array portions, members;
};

/* This also labels all that the points own. The caller frees the table, even on failure. */
bool hp_point_stats_collect(const struct hp_owner_tree *owners, struct hp_points *points,
                            struct hp_point_stats_table *table);
void hp_point_stats_free(struct hprof_heap *heap, struct hp_point_stats_table *table);

/* Adds `from` to `into`, and sets the bytes of `from` to 0. */
void hp_point_stats_merge(const struct hprof_heap *heap, struct hp_point_stats *into,
                          struct hp_point_stats *from);

#endif
