/* Picks the nodes that retain most out of any number, in memory for twice as many as are wanted. */
#ifndef HP_HEAP_INDEX_BEST_H
#define HP_HEAP_INDEX_BEST_H

#include "heap/heap.h"

struct hp_candidate {
    uint64_t retained;
    uint32_t node, place;
};

struct hp_best {
    struct hp_array array;
    struct hp_candidate *items;
    uint64_t count, room, limit;
    struct hp_candidate bar; /* what is worse than this is out */
};

/* For the best `limit` of at most `most` candidates. The caller frees best->array. */
bool hp_best_begin(struct hprof_heap *heap, struct hp_best *best, uint64_t limit, uint64_t most);
void hp_best_offer(struct hp_best *best, struct hp_candidate next);
/* Leaves the best in `items`: most retained bytes first, then by address. */
void hp_best_sort(struct hp_best *best);

#endif
