/*
 * A hash table from any uint64_t to a nonzero one. It starts as all zeros. Each table has a random
 * hash function, so that no dump can be crafted to collide. Its order must never reach the output.
 */
#ifndef HP_STORE_MAP_H
#define HP_STORE_MAP_H

#include "base/bytes.h"
#include "store/backing.h"

#include <stdbool.h>

struct hp_map {
    struct hp_map_entry {
        uint64_t key, value;
    } * entries;
    uint64_t multiplier;
    size_t mask, count;
    unsigned shift;
    struct hp_backing backing; /* It may be set while the map is empty. */
    struct hp_array memory;
};

/* Returns an odd number that the author of a dump cannot predict. */
uint64_t hp_random_multiplier(void);

/* With some multipliers, one product spreads evenly spaced keys badly, so there are two. */
HP_INLINE uint64_t hp_scatter(uint64_t key, uint64_t multiplier)
{
    key *= multiplier;
    return (key ^ key >> 32) * multiplier;
}

HP_INLINE size_t hp_map_home(const struct hp_map *map, uint64_t key)
{
    return hp_scatter(key, map->multiplier) >> map->shift;
}

HP_INLINE struct hp_map_entry *hp_map_entry(const struct hp_map *map, uint64_t key)
{
    size_t at = hp_map_home(map, key);
    while (HP_UNLIKELY(map->entries[at].key != key) && map->entries[at].value)
        at = (at + 1) & map->mask;
    return &map->entries[at];
}

/* Returns 0 where the key is absent. */
HP_INLINE uint64_t hp_map_get(const struct hp_map *map, uint64_t key)
{
    return map->entries ? hp_map_entry(map, key)->value : 0;
}

/* Does the same for a map whose values are addresses. */
HP_INLINE void *hp_map_pointer(const struct hp_map *map, uint64_t key)
{
    return (void *)(uintptr_t)hp_map_get(map, key); // NOLINT(performance-no-int-to-ptr)
}

/* Makes room for `count` entries in all. These three return false when out of memory. */
bool hp_map_reserve(struct hp_map *map, size_t count);
/* Adds or replaces. */
bool hp_map_put(struct hp_map *map, uint64_t key, uint64_t value);
/* Puts each entry in turn. With prefetching, that is several times as fast as single calls. */
bool hp_map_put_all(struct hp_map *map, const struct hp_map_entry *entries, size_t count);
void hp_map_free(struct hp_map *map);

#endif
