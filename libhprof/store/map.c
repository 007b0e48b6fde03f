#include "store/map.h"

#include "base/system.h"

#include <time.h>

#define FIRST_BITS 6
#define PREFETCH_DISTANCE 16
/* Tables that fit a cache stay nearly empty, so that a lookup seldom mispredicts a branch. */
#define SPARSE_BELOW 4096

uint64_t hp_random_multiplier(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return hp_scatter((uint64_t)now.tv_nsec ^ (uintptr_t)&now, 0x9e3779b97f4a7c15) | 1;
}

static bool reserve(struct hp_map *map, size_t count)
{
    size_t entries = count * (count < SPARSE_BELOW ? 8 : 2);
    if (map->entries && entries <= map->mask)
        return true;
    unsigned bits = FIRST_BITS;
    while ((size_t)1 << bits <= entries)
        bits++;
    struct hp_map larger = {.entries = hp_calloc((size_t)1 << bits, sizeof *map->entries),
                            .multiplier = hp_random_multiplier(),
                            .mask = ((size_t)1 << bits) - 1,
                            .count = map->count,
                            .shift = 64 - bits};
    if (!larger.entries)
        return false;
    for (size_t i = 0; map->entries && i <= map->mask; i++)
        if (map->entries[i].value)
            *hp_map_entry(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

bool hp_map_put(struct hp_map *map, uint64_t key, uint64_t value)
{
    if (!reserve(map, map->count))
        return false;
    struct hp_map_entry *entry = hp_map_entry(map, key);
    map->count += !entry->value;
    *entry = (struct hp_map_entry){key, value};
    return true;
}

bool hp_map_put_all(struct hp_map *map, const struct hp_map_entry *entries, size_t count)
{
    bool is_new = !map->entries;
    if (!reserve(map, map->count + count))
        return false;
    /* A fresh page that is read before it is written faults twice, and cannot be prefetched. */
    if (is_new)
        explicit_bzero(map->entries, (map->mask + 1) * sizeof *map->entries);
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
    free(map->entries);
    *map = (struct hp_map){0};
}
