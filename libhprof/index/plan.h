/* What linking needs to know of each class, worked out once and kept compact. */
#ifndef HP_HEAP_INDEX_PLAN_H
#define HP_HEAP_INDEX_PLAN_H

#include "heap/index/roots.h"

#define HP_NO_REFERENT UINT32_MAX

struct hp_plan {
    uint32_t shape;      /* of an instance; for an array, without its size */
    uint32_t class_node; /* 0 where the edge to the class would change nothing */
    uint64_t usual; /* the length of an instance that has just `offsets`, and the shape's size */
    uint32_t bare_list; /* the position of a list with just that edge, which objects share */
    uint32_t count;
    uint32_t referent;
    const uint32_t *offsets; /* of strong references, ascending */
    const struct hp_class *cls;
};

struct hp_plans {
    struct hp_plan *by_index;
    struct hp_map instances, arrays; /* class id -> struct hp_plan * */
    struct hp_arena arena;
    uint64_t edges; /* at most so many in the whole graph */
};

/* The caller frees the plans, even on failure. */
bool hp_plans_make(struct hprof_heap *heap, const struct hp_root_edges *roots,
                   struct hp_plans *plans);
void hp_plans_free(struct hp_plans *plans);

#endif
