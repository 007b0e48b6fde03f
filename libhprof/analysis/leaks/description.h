/* Says in one or two sentences what a suspect is. */
#ifndef HP_ANALYSIS_LEAKS_DESCRIPTION_H
#define HP_ANALYSIS_LEAKS_DESCRIPTION_H

#include "analysis/leaks/suspect.h"

#define HP_DESCRIPTION_SIZE 4096

/* `object` describes suspect->node. */
void hp_suspect_description(const struct hp_suspect *suspect, const struct hprof_object *object,
                            uint64_t reachable_bytes, char out[HP_DESCRIPTION_SIZE]);

#endif
