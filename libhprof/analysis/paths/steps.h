/* Turns chains of nodes into the steps that callers see. */
#ifndef HP_ANALYSIS_PATHS_STEPS_H
#define HP_ANALYSIS_PATHS_STEPS_H

#include "analysis/threads/threads.h"
#include "index/offsets.h"
#include "index/root_edges.h"
#include "index/tree.h"
#include "java/edge_name.h"

/* What describing a step needs. */
#define HP_STEP_PARTS &hp_root_edges_part, &hp_offsets_part, &hp_preorder_part

struct hp_hold {
    uint64_t edge; /* target << 32 | holder */
    struct hprof_root root;
};

struct hp_steps {
    struct hprof_heap *heap;
    bool no_values;
    HP_LIST(struct hp_hold) holds; /* every root, by edge, and then the most telling first */
    struct hp_threads threads;
};

/* A step with all that it points to, so it must not be copied. */
struct hp_step {
    struct hprof_step public;
    struct hprof_object object;
    uint32_t node;
    char label[HP_LABEL_SIZE], via[3 * HP_LABEL_SIZE];
    char thread[HP_SHORT_TEXT_SIZE], frame[2 * HP_LABEL_SIZE];
};

/* Provides HP_STEP_PARTS. Zeroed `steps` may be closed, as may those that fail. */
bool hp_steps_open(struct hprof_heap *heap, const struct hp_query *query, struct hp_steps *steps);
void hp_steps_close(struct hp_steps *steps);

/* The index of the first hold that is not below this edge. */
size_t hp_hold_index(const struct hp_steps *steps, uint32_t target, uint32_t holder);
/* The most telling root that makes this edge, or null. */
const struct hprof_root *hp_root_of(const struct hp_steps *steps, uint32_t target, uint32_t holder);

/* Starts a step at a node, or at none for 0. One of the next three completes it. */
void hp_step_begin(const struct hp_steps *steps, uint32_t node, struct hp_step *step);
/* A null `root` is an inferred one. */
bool hp_step_by_root(struct hp_steps *steps, const struct hprof_root *root, struct hp_step *step);
bool hp_step_by_edge(struct hp_steps *steps, const struct hp_object *from,
                     const struct hp_edge *via, bool any, struct hp_step *step);
/* By whichever makes the edge from a node, which may be 0, to the step's. */
bool hp_step_from(struct hp_steps *steps, uint32_t from, struct hp_step *step);

typedef bool hp_step_fn(void *context, const struct hp_step *step);

/*
 * Visits at most `limit` steps of the way that `parent` gives from the root to a node. Returns
 * false only on failure.
 */
bool hp_trace(struct hp_steps *steps, const uint32_t *parent, uint32_t node, uint64_t limit,
              hp_step_fn *visit, void *context);

/* Whether instances of the class keep references by position or key, not in fields. */
static inline bool hp_is_container(const struct hp_class *cls)
{
    return cls->public.element_type || cls->extras & (1 << HP_EXTRA_ITEMS | 1 << HP_EXTRA_ENTRIES);
}

/* Whether the field holds the table of an object's variables, whose keys are then names. */
static inline bool hp_is_namespace_field(const char *name)
{
    return !strcmp(name, "__dict__");
}

/* Whether a runtime has given the node a text, as it does to name a module. */
bool hp_is_named(const struct hprof_heap *heap, uint32_t node);

#endif
