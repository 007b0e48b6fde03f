/* The path from the root to one object. */
#ifndef HP_ANALYSIS_PATHS_PATH_H
#define HP_ANALYSIS_PATHS_PATH_H

#include "analysis/paths/step.h"

typedef bool hp_step_fn(void *context, const struct hp_step *step);

/*
 * Visits the path that `parent`, an array by node, defines from the root to `node`. A path of more
 * than `limit` steps loses the insides of its runs of one class first, and then its middle. This
 * returns false only on failure, and not where `visit` stops it.
 */
bool hp_visit_path(const struct hp_step_builder *builder, const uint32_t *parent, uint32_t node,
                   uint64_t limit, hp_step_fn *visit, void *context);

#endif
