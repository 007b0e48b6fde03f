#include "hprof-dump/id_table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "common/memory.h"
#include "common/message.h"

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static uint64_t id_at(const struct id_table *table, size_t position)
{
    return *(const uint64_t *)id_table_at(table, position);
}

/* The slot that holds `id`, or the free one where it belongs. */
static uint32_t *slot_for(const struct id_table *table, uint64_t id)
{
    uint64_t hash = id * table->multiplier;
    size_t at = (size_t)((hash ^ hash >> 32) * GOLDEN_RATIO >> (64 - table->slot_bits));
    while (table->slots[at] && id_at(table, table->slots[at] - 1) != id)
        at = (at + 1) & (((size_t)1 << table->slot_bits) - 1);
    return &table->slots[at];
}

static size_t capacity(unsigned slot_bits)
{
    return ((size_t)1 << slot_bits) / 2;
}

static bool grow(struct id_table *table)
{
    unsigned bits = table->slot_bits ? table->slot_bits + 1 : 8;
    if (bits == 32)
        return report_failure("more than 2^30 classes, strings or threads are past the limit");
    char *items = reallocate(table->items, capacity(bits), table->item_size);
    if (items)
        table->items = items;
    uint32_t *slots = items ? allocate((size_t)1 << bits, sizeof *slots) : NULL;
    if (!slots)
        return false;
    if (getrandom(&table->multiplier, sizeof table->multiplier, GRND_NONBLOCK) < 0)
        table->multiplier = GOLDEN_RATIO;
    table->multiplier |= 1;
    free(table->slots);
    table->slots = slots;
    table->slot_bits = bits;
    for (size_t i = 0; i < table->count; i++)
        *slot_for(table, id_at(table, i)) = (uint32_t)i + 1;
    return true;
}

void *id_table_find(const struct id_table *table, uint64_t id)
{
    uint32_t slot = table->count ? *slot_for(table, id) : 0;
    return slot ? id_table_at(table, slot - 1) : NULL;
}

void *id_table_add(struct id_table *table, uint64_t id)
{
    void *item = id_table_find(table, id);
    if (item || (table->count == capacity(table->slot_bits) && !grow(table)))
        return item;
    *slot_for(table, id) = (uint32_t)table->count + 1;
    item = id_table_at(table, table->count++);
    memset(item, 0, table->item_size);
    return memcpy(item, &id, sizeof id);
}

void id_table_free(struct id_table *table)
{
    free(table->items);
    free(table->slots);
    *table = (struct id_table){.item_size = table->item_size};
}
