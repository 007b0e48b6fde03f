/*
 * Other tools infer no roots, and find nothing alive in a dump that has lost its own. A repaired
 * dump therefore ends with the roots that we infer. Its metadata says where they begin, so that the
 * loader can tell them from those that the VM wrote.
 */
#ifndef HP_REWRITE_INFERRED_ROOTS_H
#define HP_REWRITE_INFERRED_ROOTS_H

#include "rewrite/job.h"

bool hp_plan_inferred_roots(struct hp_rewrite *job);
void hp_rewrite_inferred_roots_metadata(struct hp_rewrite *job);
bool hp_rewrite_inferred_roots(struct hp_rewrite *job);

#endif
