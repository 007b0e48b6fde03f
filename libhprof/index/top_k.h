/* Selects the k nodes that retain most out of any number, in memory for 2k of them. */
#ifndef HP_INDEX_TOP_K_H
#define HP_INDEX_TOP_K_H

#include "model/heap.h"

struct hp_candidate {
    uint64_t retained;
    uint32_t node;
};

struct hp_top_k {
    struct hp_array array;
    struct hp_candidate *items;
    uint64_t count, capacity, limit;
    struct hp_candidate threshold; /* A candidate that ranks below this one is dropped. */
};

/* Prepares to keep `limit` of at most `candidates`. The caller frees top->array. */
bool hp_top_k_begin(struct hprof_heap *heap, struct hp_top_k *top, uint64_t limit,
                    uint64_t candidates);
void hp_top_k_offer(struct hp_top_k *top, struct hp_candidate next);
/* Leaves the selection in `items`, with the most retained bytes first and then by address. */
void hp_top_k_sort(struct hp_top_k *top);

#endif
