#include "heap/index/largest.h"

struct hp_ranked hp_rank_place(const struct hprof_heap *heap, uint32_t place)
{
    struct hp_tree tree = hp_tree(heap);
    uint32_t node = tree.node[place];
    return (struct hp_ranked){tree.retained[place], hp_shallow(heap, node), node,
                              tree.node[tree.dominator[place]], hp_shape_index(heap, node)};
}

struct candidate {
    uint64_t retained;
    uint32_t node, place;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->retained != b->retained ? hp_order(b->retained, a->retained)
                                      : hp_order(a->node, b->node);
}

/* Gathers candidates, and drops the worse half whenever there is no more room. Returns how many. */
static uint64_t select_largest(const struct hprof_heap *heap, const bool *chosen, uint64_t limit,
                               struct candidate *best, uint64_t room)
{
    struct hp_tree tree = hp_tree(heap);
    struct candidate bar = {.node = UINT32_MAX};
    uint64_t count = 0;
    for (uint32_t place = 1; place < tree.places; place++) {
        if (HP_LIKELY(tree.retained[place] < bar.retained))
            continue;
        struct candidate next = {tree.retained[place], tree.node[place], place};
        if (compare_candidates(&next, &bar) > 0 ||
            (chosen && !chosen[hp_class_of(heap, next.node)->index]))
            continue;
        best[count++] = next;
        if (count == room) {
            hp_sort(best, count, sizeof *best, compare_candidates);
            count = limit;
            bar = best[count - 1];
        }
    }
    hp_sort(best, count, sizeof *best, compare_candidates);
    return hp_min(count, limit);
}

bool hp_each_largest(struct hprof_heap *heap, const bool *chosen, uint64_t limit,
                     hp_ranked_fn *visit, void *context)
{
    uint64_t places = hp_tree(heap).places, room = hp_min(2 * hp_min(limit, places), places);
    struct hp_array list;
    if (!hp_make(heap, &list, room, sizeof(struct candidate)))
        return false;
    struct candidate *best = list.data;
    uint64_t count = select_largest(heap, chosen, limit, best, room);
    for (uint64_t i = 0; i < count; i++) {
        struct hp_ranked object = hp_rank_place(heap, best[i].place);
        if (!visit(context, &object))
            break;
    }
    hp_array_free(&heap->store, &list);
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
