/*
 * Turns accumulation points into suspects. A point becomes a single object where the dominator tree
 * shows that one object retains it, and a group of objects otherwise.
 */
#ifndef HP_ANALYSIS_LEAKS_POINT_SUSPECTS_H
#define HP_ANALYSIS_LEAKS_POINT_SUSPECTS_H

#include "analysis/leaks/points.h"
#include "analysis/leaks/suspect.h"
#include "analysis/owners/owner_tree.h"

bool hp_add_point_suspects(const struct hp_owner_tree *owners,
                           const struct hp_leak_threshold *threshold, struct hp_points *points,
                           hp_suspect_list *suspects);

#endif
