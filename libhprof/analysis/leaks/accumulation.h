/*
 * Finds the accumulation points. It follows the heavy nodes down the tree of owners, to where their
 * weight spreads out: over the elements of an array, along a chain, or over many small objects.
 */
#ifndef HP_ANALYSIS_LEAKS_ACCUMULATION_H
#define HP_ANALYSIS_LEAKS_ACCUMULATION_H

#include "analysis/leaks/points.h"
#include "analysis/leaks/suspect.h"
#include "analysis/owners/owner_tree.h"

/* `points` starts out zeroed. The caller frees its label_array, even on failure. */
bool hp_find_accumulation_points(const struct hp_owner_tree *owners,
                                 const struct hp_thread_table *threads,
                                 const struct hp_leak_threshold *threshold,
                                 struct hp_points *points);

#endif
