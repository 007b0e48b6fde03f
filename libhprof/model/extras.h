/*
 * What an instance from our writer can have beyond its fields: a size of its own, and *tails*,
 * which are helper arrays that follow its record. base/format.h describes how they are stored.
 */
#ifndef HP_MODEL_EXTRAS_H
#define HP_MODEL_EXTRAS_H

#include "reader/subrecord.h"

/* Ids or bytes as they lie in the dump. */
struct hp_tail_data {
    const uint8_t *data;
    uint32_t count;
};

struct hp_extras {
    uint64_t size;
    struct hp_tail_data tails[HP_EXTRA_COUNT];
};

/*
 * Reads the extras of the whole INSTANCE_DUMP at `at`, whose class has those in `kinds`. Returns
 * the length of the record together with its helper arrays, which is at most `room`.
 */
uint64_t hp_read_extras(const uint8_t *at, uint64_t room, unsigned id_size, unsigned kinds,
                        struct hp_extras *extras);

HP_INLINE uint64_t hp_tail_references(const struct hp_extras *extras)
{
    return (uint64_t)extras->tails[HP_EXTRA_ITEMS].count + extras->tails[HP_EXTRA_ENTRIES].count +
           extras->tails[HP_EXTRA_ATTRIBUTES].count / 2;
}

#endif
