/* Says in a few sentences what a suspect is, in the names that the program's author wrote. */
#ifndef HP_ANALYSIS_LEAKS_DESCRIPTION_H
#define HP_ANALYSIS_LEAKS_DESCRIPTION_H

#include "analysis/leaks/suspect.h"

#define HP_DESCRIPTION_SIZE 4096

void hp_suspect_description(const struct hp_ownership *ownership, const struct hp_suspect *suspect,
                            uint64_t reachable_bytes, char out[HP_DESCRIPTION_SIZE]);

#endif
