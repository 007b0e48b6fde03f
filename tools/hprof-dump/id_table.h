/* Items of one size under 64-bit ids, in the order of their arrival. */
#ifndef HPROF_DUMP_ID_TABLE_H
#define HPROF_DUMP_ID_TABLE_H

#include <stddef.h>
#include <stdint.h>

/* Each item begins with its id, a uint64_t. */
struct id_table {
    size_t item_size, count;
    char *items;
    uint32_t *slots; /* 0, or an item's position plus 1 */
    unsigned slot_bits;
    uint64_t multiplier; /* random, so that no dump can be built to collide */
};

#define ID_TABLE_OF(type) ((struct id_table){.item_size = sizeof(type)})

/* Finds the item or adds a zeroed one, which moves the others. Complains before it gives NULL. */
void *id_table_add(struct id_table *table, uint64_t id);
/* The item, or NULL. */
void *id_table_find(const struct id_table *table, uint64_t id);
void id_table_free(struct id_table *table);

static inline void *id_table_at(const struct id_table *table, size_t position)
{
    return table->items + position * table->item_size;
}

#endif
