#include "heap/index/largest.h"

#include "heap/index/top_k.h"

struct hp_ranked hp_rank_place(const struct hprof_heap *heap, uint32_t place)
{
    struct hp_tree tree = hp_tree(heap);
    uint32_t node = tree.node[place];
    return (struct hp_ranked){tree.retained[place], hp_shallow(heap, node), node,
                              tree.node[tree.dominator[place]], hp_shape_index(heap, node)};
}

bool hp_each_largest(struct hprof_heap *heap, const bool *chosen, uint64_t limit,
                     hp_ranked_fn *visit, void *context)
{
    struct hp_tree tree = hp_tree(heap);
    struct hp_best top;
    if (!hp_best_begin(heap, &top, limit, tree.places))
        return false;
    for (uint32_t place = 1; place < tree.places; place++)
        if (HP_UNLIKELY(tree.retained[place] >= top.threshold.retained) &&
            (!chosen || chosen[hp_class_of(heap, tree.node[place])->index]))
            hp_best_offer(&top,
                          (struct hp_candidate){tree.retained[place], tree.node[place], place});
    hp_best_sort(&top);
    for (uint64_t i = 0; i < top.count; i++) {
        struct hp_ranked object = hp_rank_place(heap, top.items[i].place);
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
    uint64_t count = hp_min(HP_LARGEST_SAVED, hp_tree(heap).places - 1);
    if (!hp_make(heap, &largest->ranked, count, sizeof(struct hp_ranked)))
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
