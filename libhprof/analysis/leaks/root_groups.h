/*
 * Finds the leaks that are spread over many similar roots, such as a thousand threads with a buffer
 * each. A *root* here is a node at the top of the tree of owners. All threads form one group, and
 * the other roots form one for each class.
 */
#ifndef HP_ANALYSIS_LEAKS_ROOT_GROUPS_H
#define HP_ANALYSIS_LEAKS_ROOT_GROUPS_H

#include "analysis/leaks/points.h"
#include "analysis/leaks/suspect.h"
#include "analysis/owners/owner_tree.h"

/* The heavy roots that are in no reported group. They have to be examined one by one. */
struct hp_heavy_roots {
    uint32_t nodes[HP_MAX_POINTS];
    unsigned count;
};

/* Adds an accumulation point for each group that is heavy enough, and labels its members. */
bool hp_find_root_groups(const struct hp_owner_tree *owners, const struct hp_thread_table *threads,
                         const struct hp_leak_threshold *threshold, struct hp_points *points,
                         struct hp_heavy_roots *heavy_roots);

#endif
