/*
 * Finds the holders of each suspect, and redefines the suspect as what clearing them frees.
 *
 * The suspects *claim* those objects in turn, dead loaders first and then the largest. No object is
 * claimed twice, so their bytes never overlap, and a suspect that was only another view of an
 * earlier one has nothing left and is dropped.
 */
#ifndef HP_ANALYSIS_LEAKS_CLAIMS_H
#define HP_ANALYSIS_LEAKS_CLAIMS_H

#include "analysis/leaks/points.h"
#include "analysis/leaks/suspect.h"

bool hp_claim_objects(struct hp_ownership *ownership, const struct hp_points *points,
                      const struct hp_leak_threshold *threshold, hp_suspect_list *suspects);

#endif
