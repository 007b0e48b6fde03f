/* Works out what clearing just one of several holders frees. */
#ifndef HP_ANALYSIS_HOLDERS_WEIGHING_H
#define HP_ANALYSIS_HOLDERS_WEIGHING_H

#include "analysis/holders/holders.h"

/* This follows hp_find_holders(). `frees_all` is what all of the holders free together. */
bool hp_weigh_holders(struct hp_cut *cut, struct hp_holders *holders, uint64_t frees_all);

#endif
