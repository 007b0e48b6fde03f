#include "index/top_k.h"

static int compare_candidates(const void *left, const void *right)
{
    const struct hp_candidate *a = left, *b = right;
    return a->retained != b->retained ? hp_order(b->retained, a->retained)
                                      : hp_order(a->node, b->node);
}

bool hp_top_k_begin(struct hprof_heap *heap, struct hp_top_k *top, uint64_t limit,
                    uint64_t candidates)
{
    *top = (struct hp_top_k){.capacity = hp_min(2 * hp_min(limit, candidates), candidates) + 1,
                             .limit = limit,
                             .threshold.node = UINT32_MAX};
    if (!hp_heap_array(heap, &top->array, top->capacity, sizeof *top->items))
        return false;
    top->items = top->array.data;
    return true;
}

void hp_top_k_sort(struct hp_top_k *top)
{
    hp_sort(top->items, top->count, sizeof *top->items, compare_candidates);
    top->count = hp_min(top->count, top->limit);
}

void hp_top_k_offer(struct hp_top_k *top, struct hp_candidate next)
{
    if (compare_candidates(&next, &top->threshold) > 0)
        return;
    top->items[top->count++] = next;
    if (top->count == top->capacity) {
        hp_top_k_sort(top);
        top->threshold = top->items[top->count - 1];
    }
}
