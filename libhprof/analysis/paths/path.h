/* The path from the root to one object. */
#ifndef HP_ANALYSIS_PATHS_PATH_H
#define HP_ANALYSIS_PATHS_PATH_H

#include "analysis/paths/step.h"

/* The nodes of a path, from the first that is to be shown. */
struct hp_node_path {
    struct hprof_heap *heap;
    uint32_t *nodes;
    uint64_t length;
    struct hp_array array;
};

/* Lists the path that `parent`, an array by node, defines to `source`, and then `node`. */
bool hp_node_path_via(struct hprof_heap *heap, const uint32_t *parent, uint32_t source,
                      uint32_t node, struct hp_node_path *path);

static inline bool hp_node_path_to(struct hprof_heap *heap, const uint32_t *parent, uint32_t node,
                                   struct hp_node_path *path)
{
    return hp_node_path_via(heap, parent, parent[node], node, path);
}

/* A path that is zeroed, or that could not be listed, may be freed too. */
void hp_node_path_free(struct hp_node_path *path);

typedef bool hp_step_fn(void *context, const struct hp_step *step);

/*
 * Visits the steps of a path. One of more than `limit` steps loses the insides of its runs of one
 * class first, and then its middle. This returns false only on failure, and not where `visit`
 * stops.
 */
bool hp_visit_path(const struct hp_step_builder *builder, const struct hp_node_path *path,
                   uint64_t limit, hp_step_fn *visit, void *context);
/* Does both of the above for a public callback. A node whose parent is HP_UNREACHED has no steps.
 */
void hp_visit_public_path(const struct hp_step_builder *builder, const uint32_t *parent,
                          uint32_t node, uint64_t limit, hprof_step_fn *visit, void *context);

#endif
