/*
 * Paths explain why an object is alive.
 *
 * The graph and its searches know only node numbers, so a path starts out as a chain of nodes. A
 * *step* is what a caller sees of one link in that chain: an object, and the reference that leads
 * to it. The graph does not store which field made an edge, so that is looked up in the source's
 * record, or among the roots (root_table.h), and only for the few steps that are shown.
 *
 * path.h gives the steps to one object, merged.c merges the paths to many objects into a tree, and
 * referrers.c gives every step that leads directly to an object.
 */
#ifndef HP_ANALYSIS_PATHS_STEP_H
#define HP_ANALYSIS_PATHS_STEP_H

#include "analysis/paths/root_table.h"
#include "analysis/threads/thread_table.h"
#include "index/offsets.h"
#include "index/root_edges.h"
#include "index/tree.h"
#include "java/edge_name.h"

/* Describing a step needs these. Callers require them together with their own parts. */
#define HP_STEP_PARTS &hp_root_edges_part, &hp_offsets_part, &hp_dominators_part

/* Says which edges and roots have been cleared. It is all zeros where none has. */
struct hp_step_filter {
    bool (*hides_edge)(void *context, const struct hp_object *source, const struct hp_edge *edge);
    bool (*hides_root)(void *context, const struct hprof_root *root);
    void *context;
};

struct hp_step_builder {
    struct hprof_heap *heap;
    bool no_values;
    struct hp_root_table roots;
    struct hp_thread_table threads;
    struct hp_step_filter filter;
};

/* `public` points into the rest of the struct, so it must be copied with hp_step_copy(). */
struct hp_step {
    struct hprof_step public;
    struct hprof_object object;
    uint32_t node;
    char label[HP_LABEL_SIZE];
    char edge_name[3 * HP_LABEL_SIZE]; /* That of a root may include the next two. */
    char thread[HP_SHORT_TEXT_SIZE], frame[2 * HP_LABEL_SIZE];
};

/* A builder that is zeroed, or that failed to open, may be closed too. */
bool hp_step_builder_open(struct hprof_heap *heap, bool no_values, struct hp_step_builder *builder);
void hp_step_builder_close(struct hp_step_builder *builder);

/* Starts a step to a node, or to no object for node 0. One of the next three completes it. */
void hp_step_begin(const struct hp_step_builder *builder, uint32_t node, struct hp_step *step);
/* A null `root` stands for an inferred one. */
bool hp_step_set_root(const struct hp_step_builder *builder, const struct hprof_root *root,
                      struct hp_step *step);
/* With `wildcard`, an index or a key is written as [*]. */
bool hp_step_set_edge(const struct hp_step_builder *builder, const struct hp_object *source,
                      const struct hp_edge *edge, bool wildcard, struct hp_step *step);
/* Looks up the edge or the root that leads from `source`, which may be 0, to the step's node. */
bool hp_step_set_source(const struct hp_step_builder *builder, uint32_t source,
                        struct hp_step *step);

void hp_step_copy(struct hp_step *to, const struct hp_step *from);

/* Decodes a node, and finds its edge to an id. Returns false where there is none. */
bool hp_find_edge_from(const struct hprof_heap *heap, uint32_t source, uint64_t target_id,
                       struct hp_object *object, struct hp_edge *edge);

#endif
