/* Finds boxed numbers, each of which could be a primitive. */
#ifndef HP_ANALYSIS_WASTE_BOXES_H
#define HP_ANALYSIS_WASTE_BOXES_H

#include "analysis/waste/findings.h"

bool hp_check_boxes(struct hp_findings *findings);

#endif
