/* Adds up a set of objects: in all, or by class in an array of struct hprof_portion by index. */
#ifndef HP_ANALYSIS_PORTIONS_H
#define HP_ANALYSIS_PORTIONS_H

#include "index/nodes.h"

/* These are the nodes of `nodes` that are also in `within` and not in `except`, if those are set.
 */
struct hp_node_subset {
    const uint64_t *nodes, *within, *except;
};

HP_INLINE uint64_t hp_subset_word(const struct hp_node_subset *set, uint64_t index)
{
    return set->nodes[index] & (set->within ? set->within[index] : UINT64_MAX) &
           ~(set->except ? set->except[index] : 0);
}

struct hp_node_sum {
    uint64_t nodes, bytes;
};

struct hp_node_sum hp_sum_nodes(struct hprof_heap *heap, struct hp_node_subset set);

/* As in the histogram, a class object that has no size is not counted. */
HP_INLINE void hp_portions_add(const struct hprof_heap *heap, const struct hp_node_table *table,
                               struct hprof_portion *portions, uint32_t node)
{
    uint32_t type = hp_table_type(table, node);
    bool is_class = type >= heap->classes.count;
    struct hprof_portion *portion = &portions[is_class ? heap->classes.mirror->index : type];
    uint64_t shallow = hp_table_size(table, node);
    portion->count += shallow || !is_class;
    portion->shallow += shallow;
}

/* Both replace what `portions` held. The first returns the bytes of the whole set. */
uint64_t hp_portions_of_set(const struct hprof_heap *heap, struct hprof_portion *portions,
                            struct hp_node_subset set);
/* Takes an object and all that it dominates. This needs hp_dominators_part. */
bool hp_portions_of_subtree(struct hprof_heap *heap, struct hprof_portion *portions, uint32_t top);

/* Moves the nonempty portions to the front, most bytes first, and returns their number. */
size_t hp_portions_sort(const struct hprof_heap *heap, struct hprof_portion *portions);

/* Visits at most `limit` portions of a set, the largest first. A failure sets the heap's error. */
void hp_visit_portions(struct hprof_heap *heap, struct hp_node_subset set, uint64_t limit,
                       hprof_portion_fn *visit, void *context);

#endif
