/*
 * Finds a few keys that an owner's collections have and did not have in an earlier dump. Where a
 * collection has no keys, its elements stand for them. Only values such as strings and numbers
 * count, and keys of maps and sets that are made of such values, because nothing identifies other
 * objects from one dump to the next.
 *
 * The earlier keys are kept in a Bloom filter. It may overlook a new key, but it never calls an old
 * one new. Everything here needs hp_owners_part, hp_node_table_part and hp_offsets_part.
 */
#ifndef HP_ANALYSIS_DIFF_NEW_KEYS_H
#define HP_ANALYSIS_DIFF_NEW_KEYS_H

#include "java/key_text.h"

#define HP_MAX_NEW_KEYS 3

/* It starts zeroed. Release it with free(filter.bits). */
struct hp_key_filter {
    uint64_t *bits;
    uint64_t bit_count;
};

struct hp_sampled_key {
    uint64_t hash, id;
};

/* The new keys with the lowest hashes, which do not depend on addresses or on a table's order. */
struct hp_key_sample {
    /* The caller sets these two, and zeroes the rest. */
    bool is_wanted;
    uint64_t first_entries; /* The owner had so many in the first dump. It may be HPROF_ABSENT. */
    bool is_nested; /* The keys are from further down, as the owner's own collections have none. */
    size_t count;
    struct hp_sampled_key keys[HP_MAX_NEW_KEYS];
};

bool hp_key_filter_fill(struct hprof_heap *heap, struct hp_key_filter *filter);
/* `samples` is indexed by owner. */
bool hp_sample_new_keys(struct hprof_heap *heap, const struct hp_key_filter *filter,
                        struct hp_key_sample *samples);
bool hp_sampled_key_text(const struct hprof_heap *heap, const struct hp_sampled_key *key,
                         char text[HP_KEY_TEXT_SIZE]);

#endif
