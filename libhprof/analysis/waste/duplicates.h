/* Finds duplicate strings and arrays, and arrays that hold nothing but zeros. */
#ifndef HP_ANALYSIS_WASTE_DUPLICATES_H
#define HP_ANALYSIS_WASTE_DUPLICATES_H

#include "analysis/waste/findings.h"

/* This check runs last, because it takes every array that is still unclaimed. */
bool hp_check_duplicates(struct hp_findings *findings);

#endif
