/*
 * The reachable class loaders, and which of them duplicate the classes of others. Each redeployment
 * of a program that leaks its loader leaves one more such duplicate behind.
 *
 * Duplicates alone prove nothing, because healthy programs that share a server often use the same
 * library. Each loader therefore has a state, which loader_states.h decides. loaders.c answers the
 * public query.
 */
#ifndef HP_ANALYSIS_LOADERS_LOADER_TABLE_H
#define HP_ANALYSIS_LOADERS_LOADER_TABLE_H

#include "analysis/loaders/loader.h"

/* It needs hp_offsets_part and hp_dominators_part. A zeroed or failed table may be closed too. */
bool hp_loader_table_open(struct hprof_heap *heap, struct hp_loader_table *table);
void hp_loader_table_close(struct hp_loader_table *table);

#endif
