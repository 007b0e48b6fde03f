/* The nodes grouped by their class. Class objects are the instances of java.lang.Class. */
#ifndef HP_INDEX_INSTANCES_H
#define HP_INDEX_INSTANCES_H

#include "index/offsets.h"

extern const struct hp_part hp_instances_part;

struct hp_node_list {
    const uint32_t *nodes;
    uint32_t count;
};

/* Returns the objects of exactly this class, in ascending order. */
struct hp_node_list hp_instances_of(const struct hprof_heap *heap, const struct hp_class *cls);

#endif
