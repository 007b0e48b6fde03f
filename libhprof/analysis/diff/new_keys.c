#include "analysis/diff/new_keys.h"

#include "analysis/owners/owners.h"
#include "base/system.h"
#include "index/nodes.h"
#include "index/offsets.h"
#include "java/collection.h"
#include "java/strings.h"

#include <xxhash.h>

/* A key takes two objects or more, so about one new key in sixteen is overlooked at worst. */
#define FILTER_BITS_PER_NODE 8
#define MIN_FILTER_BITS (1u << 23)
/* Many views can share one collection, so the entries that are read have a common limit. */
#define MAX_ENTRIES_PER_NODE 8
#define MIN_ENTRY_LIMIT (1u << 20)
#define MAX_HASHED_BYTES 1024
/* The collections below an owner with more entries are too costly to read as well. */
#define MAX_ENTRIES_TO_DESCEND 10000

struct key_walk {
    struct hprof_heap *heap;
    const struct hp_key_filter *filter;
    struct hp_key_sample *samples; /* It is null while the filter is being filled. */
    uint64_t entries_left;
    bool *is_collection; /* It is indexed by class. */
};

/* A string is hashed from its characters, because its text may be cut before it differs. */
static bool hash_key(const struct hprof_heap *heap, uint64_t id, bool is_key, uint64_t seed,
                     uint64_t *hash)
{
    struct hp_object key;
    struct hp_string string;
    char text[HP_KEY_TEXT_SIZE];
    if (!hp_object_with_id(heap, id, &key))
        return false;
    if (hp_string_of(heap, &key, &string))
        *hash = XXH3_64bits_withSeed(string.data, hp_min(string.bytes, MAX_HASHED_BYTES), seed);
    else if (is_key ? hp_key_text(heap, &key, text) : hp_lasting_value_text(heap, &key, text))
        *hash = XXH3_64bits_withSeed(text, strlen(text), seed);
    else
        return false;
    return true;
}

static void add_to_sample(struct hp_key_sample *sample, struct hp_sampled_key key, bool is_nested)
{
    if (is_nested && sample->count && !sample->is_nested)
        return;
    if (is_nested != sample->is_nested)
        sample->count = 0;
    sample->is_nested = is_nested;
    size_t at = hp_count_below(sample->keys, sample->count, sizeof key, key.hash);
    if (at == HP_MAX_NEW_KEYS || (at < sample->count && sample->keys[at].hash == key.hash))
        return;
    sample->count += sample->count < HP_MAX_NEW_KEYS;
    memmove(&sample->keys[at + 1], &sample->keys[at], (sample->count - at - 1) * sizeof key);
    sample->keys[at] = key;
}

static void walk_collection(struct key_walk *walk, uint32_t node, uint32_t owner, bool is_nested)
{
    const struct hprof_heap *heap = walk->heap;
    struct hp_object object;
    struct hp_entry_cursor entries;
    if (!hp_object_of(heap, node, &object))
        return;
    hp_open_holders(heap, &object);
    if (!hp_entries_begin(&entries, heap, &object, UINT64_MAX))
        return;
    const char *name = hp_owner_name(heap, owner);
    uint64_t seed = XXH3_64bits(name, strlen(name));
    for (struct hp_entry entry; walk->entries_left && hp_entries_next(&entries, &entry);) {
        walk->entries_left--;
        struct hp_sampled_key key = {.id = entry.has_key ? entry.key : entry.value};
        bool is_key = entry.has_key || hp_yields_keys(&entries);
        if (!hash_key(heap, key.id, is_key, seed, &key.hash))
            continue;
        uint64_t bit = key.hash % walk->filter->bit_count, mask = 1ull << bit % 64;
        uint64_t *word = &walk->filter->bits[bit / 64];
        if (!walk->samples)
            *word |= mask;
        else if (!(*word & mask))
            add_to_sample(&walk->samples[owner], key, is_nested);
    }
}

/* The first dump decides for all, because a key that was not read there would seem new. */
static bool reads_nested(const struct key_walk *walk, uint32_t owner)
{
    uint64_t entries = walk->samples ? walk->samples[owner].first_entries
                                     : hp_owners(walk->heap)->items[owner].entries;
    return entries == HPROF_ABSENT || entries <= MAX_ENTRIES_TO_DESCEND;
}

/* A collection directly behind another one is wrapped by it, and is read through it. */
static void visit_node(struct key_walk *walk, uint32_t node, uint32_t owner)
{
    const struct hprof_heap *heap = walk->heap;
    uint32_t parent = hp_owners(heap)->parent[node];
    if (hp_owner_of(heap, parent) != owner)
        walk_collection(walk, node, owner, false);
    else if (reads_nested(walk, owner) && walk->is_collection[hp_class_of(heap, node)->index] &&
             !walk->is_collection[hp_class_of(heap, parent)->index])
        walk_collection(walk, node, owner, true);
}

static bool walk_owners(struct key_walk *walk)
{
    struct hprof_heap *heap = walk->heap;
    const struct hp_owners *owners = hp_owners(heap);
    if (!hp_work_phase(&heap->work, "reading keys", 1))
        return false;
    walk->is_collection = hp_calloc(heap->classes.count, sizeof *walk->is_collection);
    if (!walk->is_collection)
        return hp_no_memory(heap);
    HP_FOR_EACH_CLASS (cls, heap)
        walk->is_collection[cls->index] = cls->objects && hp_is_collection(cls);
    walk->entries_left = MIN_ENTRY_LIMIT + (uint64_t)heap->ids.nodes * MAX_ENTRIES_PER_NODE;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        uint32_t owner = owners->owner_of[node];
        if (owner && (!walk->samples || walk->samples[owner].is_wanted))
            visit_node(walk, node, owner);
    }
    free(walk->is_collection);
    return true;
}

bool hp_key_filter_fill(struct hprof_heap *heap, struct hp_key_filter *filter)
{
    filter->bit_count = hp_max((uint64_t)heap->ids.nodes * FILTER_BITS_PER_NODE, MIN_FILTER_BITS);
    filter->bits = hp_calloc(filter->bit_count / 64 + 1, sizeof *filter->bits);
    if (!filter->bits)
        return hp_no_memory(heap);
    struct key_walk walk = {.heap = heap, .filter = filter};
    bool ok = walk_owners(&walk);
    /* A filter that lacks some of the keys would call them new. */
    if (!ok || !walk.entries_left) {
        free(filter->bits);
        filter->bits = NULL;
    }
    return ok;
}

bool hp_sample_new_keys(struct hprof_heap *heap, const struct hp_key_filter *filter,
                        struct hp_key_sample *samples)
{
    return walk_owners(&(struct key_walk){.heap = heap, .filter = filter, .samples = samples});
}

bool hp_sampled_key_text(const struct hprof_heap *heap, const struct hp_sampled_key *key,
                         char text[HP_KEY_TEXT_SIZE])
{
    struct hp_object object;
    return hp_object_with_id(heap, key->id, &object) && hp_key_text(heap, &object, text);
}
