#include "heap/index/best.h"

static int compare_candidates(const void *left, const void *right)
{
    const struct hp_candidate *a = left, *b = right;
    return a->retained != b->retained ? hp_order(b->retained, a->retained)
                                      : hp_order(a->node, b->node);
}

bool hp_best_begin(struct hprof_heap *heap, struct hp_best *best, uint64_t limit, uint64_t most)
{
    *best = (struct hp_best){
        .room = hp_min(2 * hp_min(limit, most), most) + 1, .limit = limit, .bar.node = UINT32_MAX};
    if (!hp_make(heap, &best->array, best->room, sizeof *best->items))
        return false;
    best->items = best->array.data;
    return true;
}

void hp_best_sort(struct hp_best *best)
{
    hp_sort(best->items, best->count, sizeof *best->items, compare_candidates);
    best->count = hp_min(best->count, best->limit);
}

void hp_best_offer(struct hp_best *best, struct hp_candidate next)
{
    if (compare_candidates(&next, &best->bar) > 0)
        return;
    best->items[best->count++] = next;
    if (best->count == best->room) {
        hp_best_sort(best);
        best->bar = best->items[best->count - 1];
    }
}
