/* Reports the largest families of duplicate class loaders, each as one suspect. */
#ifndef HP_ANALYSIS_LEAKS_LOADER_SUSPECTS_H
#define HP_ANALYSIS_LEAKS_LOADER_SUSPECTS_H

#include "analysis/leaks/suspect.h"
#include "analysis/owners/owner_tree.h"

bool hp_add_loader_suspects(const struct hp_owner_tree *owners,
                            const struct hp_loader_table *loaders,
                            const struct hp_leak_threshold *threshold, hp_suspect_list *suspects);

#endif
