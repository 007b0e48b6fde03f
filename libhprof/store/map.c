#include "store/map.h"

#include "base/system.h"

#include <time.h>

#define FIRST_BITS 6
#define PREFETCH_DISTANCE 16
#define ENTRIES_PER_PAGE (4096 / sizeof(struct hp_map_entry))
/* Tables that fit a cache stay nearly empty, so that a lookup seldom mispredicts a branch. */
#define SPARSE_BELOW 4096

uint64_t hp_random_multiplier(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return hp_scatter((uint64_t)now.tv_nsec ^ (uintptr_t)&now, 0x9e3779b97f4a7c15) | 1;
}

bool hp_map_reserve(struct hp_map *map, size_t count)
{
    size_t entries = count * (count < SPARSE_BELOW ? 8 : 2);
    if (map->entries && entries <= map->mask)
        return true;
    unsigned bits = FIRST_BITS;
    while ((size_t)1 << bits <= entries)
        bits++;
    struct hp_map larger = *map;
    larger.mask = ((size_t)1 << bits) - 1;
    larger.shift = 64 - bits;
    /* With the same hash function the entries keep their order, so they move without a miss. */
    if (!map->entries)
        larger.multiplier = hp_random_multiplier();
    if (!hp_backing_make(map->backing, &larger.memory, larger.mask + 1ull, sizeof *map->entries))
        return false;
    larger.entries = larger.memory.data;
    /* A fresh page that is read before it is written faults twice, and cannot be prefetched. */
    for (size_t i = 0; i <= larger.mask; i += ENTRIES_PER_PAGE)
        *(volatile uint64_t *)&larger.entries[i].value = 0;
    for (size_t i = 0; map->entries && i <= map->mask; i++)
        if (map->entries[i].value)
            *hp_map_entry(&larger, map->entries[i].key) = map->entries[i];
    hp_array_free(map->backing.store, &map->memory);
    *map = larger;
    return true;
}

bool hp_map_put(struct hp_map *map, uint64_t key, uint64_t value)
{
    if (!hp_map_reserve(map, map->count))
        return false;
    struct hp_map_entry *entry = hp_map_entry(map, key);
    map->count += !entry->value;
    *entry = (struct hp_map_entry){key, value};
    return true;
}

bool hp_map_put_all(struct hp_map *map, const struct hp_map_entry *entries, size_t count)
{
    if (!hp_map_reserve(map, map->count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &map->entries[hp_map_home(map, entries[hp_min(i + PREFETCH_DISTANCE, count - 1)].key)]);
        if (!hp_map_put(map, entries[i].key, entries[i].value))
            return false;
    }
    return true;
}

void hp_map_free(struct hp_map *map)
{
    hp_array_free(map->backing.store, &map->memory);
    *map = (struct hp_map){.backing = map->backing};
}
