/* The paths to all objects of some classes, merged into one tree. */
#ifndef HP_ANALYSIS_PATHS_MERGED_H
#define HP_ANALYSIS_PATHS_MERGED_H

#include "analysis/paths/step.h"
#include "analysis/query.h"
#include "index/paths.h"

/* This needs hp_object_graph_part. A failure sets the heap's error. */
void hp_visit_merged_paths(const struct hp_step_builder *builder, const struct hp_paths *paths,
                           const struct hp_query *query, hprof_step_fn *visit, void *context);

#endif
