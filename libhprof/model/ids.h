/*
 * The set of all object ids, which gives each object its node number without sorting them.
 *
 * An id's *slot* is the id rotated right by three bits, so that aligned addresses are dense and no
 * bit is lost. The set is a bitmap of slots, stored in pages, and an object's node is the rank of
 * its bit. A page has 512 words. Where ids lie too far apart for that, each page has one word.
 */
#ifndef HP_MODEL_IDS_H
#define HP_MODEL_IDS_H

#include "store/array.h"
#include "store/bits.h"
#include "store/list.h"

struct hp_id_entry {
    uint32_t number; /* This is the page's position in `bits` and `ranks`. Page 0 is empty. */
    uint32_t base;   /* The pages before it hold so many ids. */
};

struct hp_id_page {
    uint64_t key; /* These are the high bits of its slots. */
    struct hp_id_entry entry;
};

/* The arrays that make up a set. */
struct hp_id_columns {
    struct hp_array pages; /* These are struct hp_id_page, sorted by key. */
    struct hp_array bits;
    struct hp_array ranks; /* For each word, a uint16_t counts the ids before it in its page. */
};

struct hp_ids {
    unsigned shift; /* A page has 2^shift words. */
    const struct hp_id_page *pages;
    uint64_t page_count;
    const uint64_t *bits;
    const uint16_t *ranks;
    /* Most pages are found in this table without a search, at their key minus `low`. */
    struct hp_id_entry *window;
    uint64_t low, span;

    uint32_t nodes;      /* This counts the ids and the virtual root. */
    bool has_duplicates; /* Some records share an id, and the first of them is the node. */
};

HP_INLINE uint64_t hp_id_slot(uint64_t id)
{
    return id >> 3 | id << 61;
}

HP_INLINE uint64_t hp_slot_id(uint64_t slot)
{
    return slot << 3 | slot >> 61;
}

struct hp_id_entry hp_ids_far_page(const struct hp_ids *ids, uint64_t key);

/* Returns the node of an id, or 0 where it is not in the set. */
HP_INLINE uint32_t hp_ids_find(const struct hp_ids *ids, uint64_t id)
{
    uint64_t slot = hp_id_slot(id), word = slot >> 6, key = word >> ids->shift;
    struct hp_id_entry page = HP_LIKELY(key - ids->low < ids->span) ? ids->window[key - ids->low]
                                                                    : hp_ids_far_page(ids, key);
    uint64_t at = word + ((page.number - key) << ids->shift);
    uint64_t up_to = ids->bits[at] << (~slot & 63);
    return (page.base + ids->ranks[at] + hp_popcount(up_to)) & (uint32_t)((int64_t)up_to >> 63);
}

/* Returns the id of a node that exists. */
uint64_t hp_ids_id(const struct hp_ids *ids, uint32_t node);
/* Returns the distance from an id to the next with the same low three bits, or else 0. */
uint64_t hp_ids_distance(const struct hp_ids *ids, uint64_t id);

/* Prepares a set for lookups, and borrows the columns. Returns false when out of memory. */
bool hp_ids_open(struct hp_ids *ids, const struct hp_id_columns *columns, unsigned shift);
void hp_ids_close(struct hp_ids *ids);

#endif
