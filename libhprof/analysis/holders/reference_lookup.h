/* Finds the reference that a user has typed. */
#ifndef HP_ANALYSIS_HOLDERS_REFERENCE_LOOKUP_H
#define HP_ANALYSIS_HOLDERS_REFERENCE_LOOKUP_H

#include "analysis/owners/reference_table.h"

/*
 * Returns the reference's number. As with classes, the package may be left out, and letter case and
 * `$` against `.` matter only where they tell two references apart. It returns 0 and sets the error
 * where no reference matches, or several do.
 */
uint32_t hp_find_reference(struct hp_reference_table *table, const char *given);

#endif
