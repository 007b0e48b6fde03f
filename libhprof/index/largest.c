#include "index/largest.h"

#include "index/top_k.h"

struct hp_ranked hp_ranked_at(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_tree tree = hp_tree(heap);
    return (struct hp_ranked){hp_retained_size(&tree, node), hp_shallow(heap, node), node,
                              tree.idom[node], hp_node_type(heap, node)};
}

bool hp_each_largest(struct hprof_heap *heap, const bool *chosen, uint64_t limit,
                     hp_ranked_fn *visit, void *context)
{
    struct hp_tree tree = hp_tree(heap);
    struct hp_top_k top;
    if (!hp_top_k_begin(heap, &top, limit, tree.count))
        return false;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        uint64_t retained = hp_retained_size(&tree, node);
        if (HP_UNLIKELY(retained >= top.threshold.retained) && hp_is_reachable(&tree, node) &&
            (!chosen || chosen[hp_class_of(heap, node)->index]))
            hp_top_k_offer(&top, (struct hp_candidate){retained, node});
    }
    hp_top_k_sort(&top);
    for (uint64_t i = 0; i < top.count; i++) {
        struct hp_ranked object = hp_ranked_at(heap, top.items[i].node);
        if (!visit(context, &object))
            break;
    }
    hp_array_free(&heap->store, &top.array);
    return true;
}

static bool append(void *context, const struct hp_ranked *object)
{
    struct hp_ranked **next = context;
    *(*next)++ = *object;
    return true;
}

struct largest {
    struct hp_array ranked;
    struct hp_largest view;
};

static bool build_largest(struct hprof_heap *heap, void *self)
{
    struct largest *largest = self;
    if (!hp_index_require(heap, &hp_dominators_part))
        return false;
    uint64_t count = hp_min(HP_LARGEST_SAVED, hp_tree(heap).count - 1);
    if (!hp_heap_array(heap, &largest->ranked, count, sizeof(struct hp_ranked)))
        return false;
    struct hp_ranked *next = largest->ranked.data;
    return hp_each_largest(heap, NULL, HP_LARGEST_SAVED, append, &next);
}

static const void *open_largest(struct hprof_heap *heap, void *self)
{
    (void)heap;
    struct largest *largest = self;
    largest->view.items = largest->ranked.data;
    largest->view.count = HP_ARRAY_COUNT(largest->ranked, struct hp_ranked);
    return &largest->view;
}

const struct hp_part hp_largest_part = {.id = HP_PART_LARGEST,
                                        .version = 1,
                                        .size = sizeof(struct largest),
                                        .columns = 1,
                                        .build = build_largest,
                                        .open = open_largest};
