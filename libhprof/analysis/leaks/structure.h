/* Says what kind of structure a suspect is: its collection, and what the elements are. */
#ifndef HP_ANALYSIS_LEAKS_STRUCTURE_H
#define HP_ANALYSIS_LEAKS_STRUCTURE_H

#include "analysis/leaks/suspect.h"
#include "analysis/owners/ownership.h"

/* Sets suspect->structure from its accumulation point and its contents. */
void hp_find_structure(const struct hp_ownership *ownership, struct hp_suspect *suspect);

#endif
