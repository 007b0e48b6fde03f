/* Builds the set of ids (model/ids.h) on any number of threads. */
#ifndef HP_LOAD_ID_BUILDER_H
#define HP_LOAD_ID_BUILDER_H

#include "model/ids.h"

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
    HP_LIST(struct hp_id_word) spilled; /* These words came after the pages had run out. */
    bool failed;
};

/* One thread's handle on the builder. Neighbours mostly share a word, which is filled first. */
struct hp_id_adder {
    struct hp_id_builder *builder;
    uint64_t key, *page;
    struct hp_id_word all; /* This is the OR of all words that were flushed. */
};

bool hp_id_builder_begin(struct hp_id_builder *builder, uint64_t dump_bytes, struct hp_store *store,
                         struct hp_work *work);
void hp_id_adder_flush(struct hp_id_adder *adder, struct hp_id_word word);

/* Returns the OR of all ids that were added through it. */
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

/* Makes the columns of a set that has fewer than 2^32 ids, and returns its shift and size. */
bool hp_id_builder_finish(struct hp_id_builder *builder, struct hp_id_columns *columns,
                          unsigned *shift, uint64_t *count);
void hp_id_builder_free(struct hp_id_builder *builder);

#endif
