/* Reads the objects for all checks in one pass, and then runs the checks. */
#ifndef HP_ANALYSIS_WASTE_CHECKS_H
#define HP_ANALYSIS_WASTE_CHECKS_H

#include "analysis/waste/findings.h"

bool hp_run_checks(struct hp_findings *findings);

#endif
