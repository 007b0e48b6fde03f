/*
 * What the linker needs to know about each class, worked out once and kept compact. A plan is the
 * field walker unrolled: the hottest loop reads its offsets instead of using an edge cursor.
 */
#ifndef HP_INDEX_PLAN_H
#define HP_INDEX_PLAN_H

#include "model/heap.h"

struct hp_plan {
    uint32_t word;       /* This is the node table's word. For an array it lacks the size. */
    uint32_t class_node; /* It is 0 where the edge to the class would change nothing. */
    /* An instance with so many packed bytes has just `offsets` as its edges, and `word`. */
    uint64_t usual_length;
    /* Objects whose only edge leads to their class share the list at this position. */
    uint32_t shared_list;
    uint32_t count;          /* This is the number of `offsets`. */
    const uint32_t *offsets; /* These are the offsets of the reference fields, ascending. */
};

struct hp_plans {
    struct hp_plan *by_index;
    struct hp_map instances, arrays; /* They lead from a class id to its plan. */
    struct hp_arena arena;
    uint64_t max_edges; /* The whole graph has at most so many. */
};

/* This needs the root edges and the inferred edges. The caller frees the plans, even on failure. */
bool hp_plans_make(struct hprof_heap *heap, struct hp_plans *plans);
void hp_plans_free(struct hp_plans *plans);

#endif
