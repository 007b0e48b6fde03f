#include "graph/pool.h"

#define MAX_CHUNK (1u << 16)
#define MIN_CHUNK 64u
/* A list longer than 1/16 of a chunk gets room of its own, so at most that much is ever wasted. */
#define WASTE 16

void hp_pool_plan(struct hp_pool *pool, uint64_t lists, uint64_t edges, unsigned threads,
                  unsigned min_shift)
{
    /* Even with waste, HP_MAX_NODES lists take fewer than 2^32 positions, so this loop ends. */
    for (unsigned shift = min_shift;; shift++) {
        uint64_t words = edges + (lists << shift), chunk = (uint64_t)MIN_CHUNK << shift;
        while (chunk < MAX_CHUNK && chunk * threads * WASTE < words)
            chunk *= 2;
        uint64_t capacity = words + words / (WASTE - 1) + (threads + 1) * chunk;
        if (capacity >> shift <= UINT32_MAX) {
            *pool =
                (struct hp_pool){.capacity = capacity, .chunk = (uint32_t)chunk, .shift = shift};
            pool->used = 1u << shift;
            return;
        }
    }
}

uint32_t *hp_pool_take(struct hp_pool *pool, uint64_t edges)
{
    uint64_t words = hp_align(edges + 1, 1u << pool->shift);
    uint64_t at = atomic_fetch_add(&pool->used, words);
    return at + words <= pool->capacity ? pool->words + at : NULL;
}

uint32_t *hp_pool_refill(struct hp_pool *pool, struct hp_pool_room *room, uint64_t edges)
{
    if (edges >= pool->chunk / WASTE)
        return hp_pool_take(pool, edges);
    uint32_t *chunk = hp_pool_take(pool, pool->chunk - 1);
    if (chunk)
        *room = (struct hp_pool_room){chunk, chunk + pool->chunk};
    return chunk;
}
