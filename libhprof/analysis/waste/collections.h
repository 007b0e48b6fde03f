/* Finds collections that are empty, or whose arrays are far larger than they need. */
#ifndef HP_ANALYSIS_WASTE_COLLECTIONS_H
#define HP_ANALYSIS_WASTE_COLLECTIONS_H

#include "analysis/waste/findings.h"

bool hp_check_collections(struct hp_findings *findings);

#endif
