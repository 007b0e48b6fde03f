/*
 * Each node's class and shallow size, without a look at its record. Requiring the object graph, the
 * paths or the dominator tree makes this part ready too.
 */
#ifndef HP_INDEX_NODES_H
#define HP_INDEX_NODES_H

#include "index/index.h"
#include "index/link.h"

extern const struct hp_part hp_node_table_part;

/* Links a graph for the caller, who frees it even on failure, and makes the node table ready. */
bool hp_build_graph(struct hprof_heap *heap, struct hp_graph_columns *graph, bool with_offsets);

HP_INLINE const struct hp_node_table *hp_node_table(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_NODE_TABLE);
}

/* Returns the index of the node's class, or heap->classes.count for a class object. */
HP_INLINE uint32_t hp_node_type(const struct hprof_heap *heap, uint32_t node)
{
    return hp_table_type(hp_node_table(heap), node);
}

HP_INLINE const struct hp_class *hp_class_of(const struct hprof_heap *heap, uint32_t node)
{
    return hp_class_of_type(heap, hp_node_type(heap, node));
}

/* Returns the class that the node itself is, or null for any other object. */
static inline const struct hp_class *hp_as_class(const struct hprof_heap *heap, uint32_t node)
{
    if (hp_node_type(heap, node) != heap->classes.count)
        return NULL;
    return hp_class_in(&heap->classes.by_id, hp_id(heap, node));
}

HP_INLINE uint64_t hp_shallow(const struct hprof_heap *heap, uint32_t node)
{
    return hp_table_size(hp_node_table(heap), node);
}

#endif
