#include "heap/index/largest.h"

#include "heap/index/best.h"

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
    struct hp_best best;
    if (!hp_best_begin(heap, &best, limit, tree.places))
        return false;
    for (uint32_t place = 1; place < tree.places; place++)
        if (HP_UNLIKELY(tree.retained[place] >= best.bar.retained) &&
            (!chosen || chosen[hp_class_of(heap, tree.node[place])->index]))
            hp_best_offer(&best,
                          (struct hp_candidate){tree.retained[place], tree.node[place], place});
    hp_best_sort(&best);
    for (uint64_t i = 0; i < best.count; i++) {
        struct hp_ranked object = hp_rank_place(heap, best.items[i].place);
        if (!visit(context, &object))
            break;
    }
    hp_array_free(&heap->store, &best.array);
    return true;
}

static bool append(void *context, const struct hp_ranked *object)
{
    struct hp_ranked **next = context;
    *(*next)++ = *object;
    return true;
}

bool hp_build_largest(struct hprof_heap *heap)
{
    uint64_t count = hp_min(HP_LARGEST_SAVED, hp_tree(heap).places - 1);
    if (!hp_make(heap, &heap->columns[HP_LARGEST], count, sizeof(struct hp_ranked)))
        return false;
    struct hp_ranked *next = heap->columns[HP_LARGEST].data;
    return hp_each_largest(heap, NULL, HP_LARGEST_SAVED, append, &next);
}
