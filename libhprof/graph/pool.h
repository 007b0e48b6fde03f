/* Lets threads write a graph's lists at once. Each fills chunks that it takes from the pool. */
#ifndef HP_GRAPH_POOL_H
#define HP_GRAPH_POOL_H

#include "graph/graph.h"

struct hp_pool {
    uint32_t *words;
    uint64_t capacity;
    uint32_t chunk;
    unsigned shift;
    atomic_uint_least64_t used;
};

/* What is left of one thread's chunk. A thread starts with all zeros, which is no chunk. */
struct hp_pool_room {
    uint32_t *next, *end;
};

/*
 * Sizes a pool for `lists` lists with `edges` edges in all. The caller then provides `words`.
 * The shift is the lowest, from `min_shift` on, with which 32 bits address the whole pool.
 */
void hp_pool_plan(struct hp_pool *pool, uint64_t lists, uint64_t edges, unsigned threads,
                  unsigned min_shift);

/* Returns room for just one list of `edges` edges, or null where the pool is used up. */
uint32_t *hp_pool_take(struct hp_pool *pool, uint64_t edges);

uint32_t *hp_pool_refill(struct hp_pool *pool, struct hp_pool_room *room, uint64_t edges);

/* Returns room for a list of at most `edges` edges, or null where the pool is used up. */
HP_INLINE uint32_t *hp_pool_begin(struct hp_pool *pool, struct hp_pool_room *room, uint64_t edges)
{
    return HP_LIKELY(edges < (uint64_t)(room->end - room->next))
               ? room->next
               : hp_pool_refill(pool, room, edges);
}

/* Ends a list that is not empty, and returns its position. */
HP_INLINE uint32_t hp_pool_end(const struct hp_pool *pool, struct hp_pool_room *room,
                               uint32_t *begin, uint32_t *end)
{
    *end = 0;
    if (HP_LIKELY(begin == room->next && begin < room->end))
        room->next += ((uint64_t)(end - begin) | ((1u << pool->shift) - 1)) + 1;
    return (uint32_t)((uint64_t)(begin - pool->words) >> pool->shift);
}

#endif
