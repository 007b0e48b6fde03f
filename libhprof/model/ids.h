/*
 * The set of all ids, which numbers the objects without sorting them.
 *
 * An id's *slot* is the id rotated by three bits, so aligned addresses are dense and no bit is
 * lost. Slots are bits in pages, and an object's node is the number of bits up to its own. A page
 * has 512 words; where ids lie too far apart for that, every page is cut down to one word.
 */
#ifndef HP_HEAP_SCAN_IDS_H
#define HP_HEAP_SCAN_IDS_H

#include "store/array.h"
#include "store/bits.h"
#include "store/list.h"

struct hp_id_entry {
    uint32_t number; /* of the page in `bits` and `ranks`; page 0 is empty */
    uint32_t base;   /* the ids in the pages before it */
};

struct hp_id_page {
    uint64_t key; /* its slots' high bits */
    struct hp_id_entry entry;
};

struct hp_ids {
    unsigned shift; /* a page has 2^shift words */
    const struct hp_id_page *pages;
    uint64_t page_count;
    const uint64_t *bits;
    const uint16_t *ranks; /* for each word, the ids before it in its page */
    /* Most pages are found here directly, by their key less `low`. */
    struct hp_id_entry *window;
    uint64_t low, span;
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

/* The node of an id, or 0. */
HP_INLINE uint32_t hp_ids_find(const struct hp_ids *ids, uint64_t id)
{
    uint64_t slot = hp_id_slot(id), word = slot >> 6, key = word >> ids->shift;
    struct hp_id_entry page = HP_LIKELY(key - ids->low < ids->span) ? ids->window[key - ids->low]
                                                                    : hp_ids_far_page(ids, key);
    uint64_t at = word + ((page.number - key) << ids->shift);
    uint64_t up_to = ids->bits[at] << (~slot & 63);
    return (page.base + ids->ranks[at] + hp_popcount(up_to)) & (uint32_t)((int64_t)up_to >> 63);
}

/* The id of a node that exists. */
uint64_t hp_ids_id(const struct hp_ids *ids, uint32_t node);
/* From an id in the set to the next with the same low three bits, or 0 where there is none. */
uint64_t hp_ids_distance(const struct hp_ids *ids, uint64_t id);

/* `arrays` are the pages, the bits and the ranks. False when out of memory. Free ids->window. */
bool hp_ids_open(struct hp_ids *ids, const struct hp_array arrays[3], unsigned shift);

/* ---- Building, on any number of threads ---- */

struct hp_id_word {
    uint64_t index, bits;
};

struct hp_id_builder {
    struct hp_store *store;
    struct hp_work *work;
    struct hp_array bits, table;
    uint64_t multiplier;
    unsigned table_bits;
    uint32_t pages, capacity;
    pthread_mutex_t lock;
    HP_LIST(struct hp_id_word) spilled; /* once the pages ran out */
    bool failed;
};

/* One thread's way in. Neighbours mostly share a word, so that is gathered first. */
struct hp_id_adder {
    struct hp_id_builder *builder;
    uint64_t key, *page;
    struct hp_id_word all; /* the OR of those flushed */
};

bool hp_id_builder_begin(struct hp_id_builder *builder, uint64_t dump_bytes, struct hp_store *store,
                         struct hp_work *work);
void hp_id_adder_flush(struct hp_id_adder *adder, struct hp_id_word word);

/* The OR of all ids that went through it. */
uint64_t hp_id_adder_bits(const struct hp_id_adder *adder);

HP_INLINE void hp_id_add(struct hp_id_adder *adder, struct hp_id_word *gathered, uint64_t id)
{
    uint64_t slot = hp_id_slot(id);
    if (HP_UNLIKELY(slot >> 6 != gathered->index)) {
        hp_id_adder_flush(adder, *gathered);
        *gathered = (struct hp_id_word){slot >> 6, 0};
    }
    gathered->bits |= 1ull << (slot & 63);
}

/* Makes the three arrays of a set that has fewer than 2^32 ids, and tells its shift and size. */
bool hp_id_builder_finish(struct hp_id_builder *builder, struct hp_array arrays[3], unsigned *shift,
                          uint64_t *count);
void hp_id_builder_free(struct hp_id_builder *builder);

#endif
