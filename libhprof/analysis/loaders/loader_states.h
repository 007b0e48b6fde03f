/*
 * Tells dead class loaders from live ones.
 *
 * What a framework records about its loader decides. Without such a record, the evidence is in the
 * graph. Two classes are *twins* if loaders of one class define them with the same name and fields
 * and from the same code source. A loader is a *copy* if nearly all of its classes have twins, and
 * some from each of its code sources do. Programs that only share a library are no copies, since
 * each has code of its own. A copy is dead if no thread runs its code, and if there are several
 * copies or the newest one runs a thread.
 */
#ifndef HP_ANALYSIS_LOADERS_LOADER_STATES_H
#define HP_ANALYSIS_LOADERS_LOADER_STATES_H

#include "analysis/loaders/loader.h"

/* Sets the state and the evidence of each loader in a table that is otherwise complete. */
bool hp_decide_loader_states(struct hprof_heap *heap, struct hp_loader_table *table);

#endif
