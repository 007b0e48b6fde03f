/*
 * A dead class loader that is strongly reachable is a suspect whatever its size, because it also
 * pins its classes' metaspace. The dead loaders of one class are one suspect.
 */
#ifndef HP_ANALYSIS_LEAKS_LOADER_SUSPECTS_H
#define HP_ANALYSIS_LEAKS_LOADER_SUSPECTS_H

#include "analysis/leaks/suspect.h"

#define HP_MAX_LOADER_SUSPECTS 16

bool hp_add_loader_suspects(const struct hp_ownership *ownership, hp_suspect_list *suspects);

/* Adds the suspect's loaders to a set, unless they are `claimed`, and returns their bytes. */
uint64_t hp_mark_dead_loaders(const struct hp_ownership *ownership,
                              const struct hp_suspect *suspect, const uint64_t *claimed,
                              uint64_t *nodes);

#endif
