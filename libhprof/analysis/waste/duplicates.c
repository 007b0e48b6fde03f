/*
 * Arrays are hashed and compared once, which gives each its *original*: the first array that equals
 * it. Two strings are then equal if their arrays have the same original, so a million strings that
 * share a large array cost no more than a million small ones.
 */
#include "analysis/waste/duplicates.h"

#include "index/offsets.h"
#include "java/strings.h"
#include "model/pass.h"

#include <xxhash.h>

#define PREFETCH_DISTANCE 16

/* The first node with some contents, and how many nodes with the same have been seen. */
struct table_entry {
    uint32_t hash, node, copies;
};

/* Two strings are equal if their keys are. Up to JDK 6, a string may be a part of its array. */
struct string_key {
    uint64_t original, coder, offset, count;
};

struct duplicate_finder {
    struct hp_findings *findings;
    struct hprof_heap *heap;
    uint64_t seed; /* It is random, so that no dump can be built to make hashes collide. */
    bool *chosen;  /* It says which classes the current step reads, by index. */
    struct hp_string_layout string;
    /* Each node has a uint32_t here: first its hash, which is never 0, and later its original. */
    struct hp_array originals;
    struct hp_array zeros; /* This is the set of arrays that hold only zeros. */
    struct hp_array table; /* This is a hash table of struct table_entry, with linear probing. */
    uint64_t capacity;
};

typedef bool equal_fn(const struct duplicate_finder *finder, uint32_t left, uint32_t right);

/* Replaces the table with an empty one that `count` entries fill to two thirds. */
static bool make_table(struct duplicate_finder *finder, uint64_t count)
{
    hp_array_free(&finder->heap->store, &finder->table);
    finder->capacity = hp_min(count + count / 2 + 1, UINT32_MAX);
    return hp_heap_array(finder->heap, &finder->table, finder->capacity,
                         sizeof(struct table_entry));
}

static uint64_t first_probe(const struct duplicate_finder *finder, uint32_t hash)
{
    return hash * finder->capacity >> 32;
}

/* Returns the entry of the first node that equals this one, which may be the node itself. */
static struct table_entry *intern(const struct duplicate_finder *finder, uint32_t node,
                                  uint32_t hash, equal_fn *equal)
{
    struct table_entry *table = finder->table.data;
    uint64_t at = first_probe(finder, hash);
    while (table[at].node && !(table[at].hash == hash && equal(finder, table[at].node, node)))
        at = at + 1 < finder->capacity ? at + 1 : 0;
    if (!table[at].node)
        table[at] = (struct table_entry){hash, node, 0};
    table[at].copies++;
    return &table[at];
}

/* ---- Arrays, and the objects of other runtimes that hold only text ---- */

static bool has_text(const struct hp_class *cls)
{
    return cls->extras >> HP_EXTRA_TEXT & 1;
}

/* The data is null where the dump leaves it out, or where the object is more than its text. */
static struct hp_tail_data text_of(const struct hp_object *object)
{
    const struct hp_tail_data *tails = object->extras.tails;
    bool is_plain = !tails[HP_EXTRA_ITEMS].count && !tails[HP_EXTRA_ENTRIES].count &&
                    !tails[HP_EXTRA_ATTRIBUTES].count && tails[HP_EXTRA_TEXT].count;
    return is_plain ? tails[HP_EXTRA_TEXT] : (struct hp_tail_data){0};
}

struct bytes {
    const uint8_t *data;
    uint64_t length;
};

/* Returns an array's elements, or an instance's fields without those that carry its extras. */
static struct bytes values_of(const struct hprof_heap *heap, const struct hp_object *object)
{
    enum hprof_type type = object->cls->public.element_type;
    if (type)
        return (struct bytes){object->data,
                              (uint64_t)object->count * hp_type_width(type, heap->file.id_size)};
    unsigned extras = object->cls->extras;
    uint64_t sizes = extras >> HP_EXTRA_SIZE & 1, tails = hp_popcount(extras) - sizes;
    uint64_t skip = hp_min(sizes * sizeof(uint64_t) + tails * heap->file.id_size, object->count);
    return (struct bytes){object->data + skip, object->count - skip};
}

static bool is_all_zeros(struct bytes bytes)
{
    return bytes.length && !bytes.data[0] && !memcmp(bytes.data, bytes.data + 1, bytes.length - 1);
}

static bool hash_object(void *context, const struct hp_object *object, unsigned worker,
                        struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct duplicate_finder *finder = context;
    const struct hprof_heap *heap = finder->heap;
    enum hprof_type type = object->cls->public.element_type;
    uint32_t node = hp_node(heap, object->id);
    if (!node || !object->data || !hp_has_site(heap, node) || !hp_is_first_record(heap, object))
        return true;
    struct bytes values = values_of(heap, object);
    if (type && is_all_zeros(values))
        hp_bit_set_shared(finder->zeros.data, node);
    struct hp_tail_data text = text_of(object);
    if (type == HPROF_TYPE_OBJECT || (!type && !text.data))
        return true;
    uint64_t hash =
        XXH3_64bits_withSeed(values.data, values.length, finder->seed + object->cls->index);
    if (!type)
        hash = XXH3_64bits_withSeed(text.data, text.count, hash + object->extras.size);
    ((uint32_t *)finder->originals.data)[node] = (uint32_t)hash | 1;
    return true;
}

static bool equal_contents(const struct duplicate_finder *finder, uint32_t left, uint32_t right)
{
    struct hp_object a, b;
    if (!hp_object_of(finder->heap, left, &a) || !hp_object_of(finder->heap, right, &b))
        return false;
    if (a.cls != b.cls || a.count != b.count || a.extras.size != b.extras.size)
        return false;
    struct bytes values = values_of(finder->heap, &a);
    if (memcmp(values.data, values_of(finder->heap, &b).data, values.length) != 0)
        return false;
    struct hp_tail_data text_a = text_of(&a), text_b = text_of(&b);
    return text_a.count == text_b.count &&
           (!text_a.count || !memcmp(text_a.data, text_b.data, text_a.count));
}

/* The first copy is the one that stays, so it is not charged. */
static bool charge_string(const struct duplicate_finder *finder, const struct table_entry *entry,
                          uint32_t node, uint64_t bytes)
{
    if (entry->node == node)
        return true;
    return hp_charge(finder->findings, HPROF_WASTE_DUPLICATE_STRING, node, bytes,
                     bytes * entry->copies);
}

static bool find_originals(struct duplicate_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    uint64_t count = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        finder->chosen[cls->index] = cls->public.element_type || has_text(cls);
        if (finder->chosen[cls->index] && cls->public.element_type != HPROF_TYPE_OBJECT)
            count += cls->objects;
    }
    if (!hp_each_object(heap, "hashing arrays", finder->chosen, hash_object, finder))
        return false;
    if (!hp_work_phase(&heap->work, "comparing arrays", 1))
        return false;
    if (!make_table(finder, count))
        return false;
    uint32_t *originals = finder->originals.data;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        hp_release_pages_at(heap, node);
        if (heap->ids.nodes - node > PREFETCH_DISTANCE)
            __builtin_prefetch((struct table_entry *)finder->table.data +
                               first_probe(finder, originals[node + PREFETCH_DISTANCE]));
        if (!originals[node])
            continue;
        const struct table_entry *entry = intern(finder, node, originals[node], equal_contents);
        originals[node] = entry->node;
        if (has_text(hp_class_of(heap, node)) &&
            !charge_string(finder, entry, node, hp_shallow(heap, node)))
            return false;
    }
    return true;
}

/* ---- Java's strings ---- */

/* Returns the node of the string's array, or 0 where its contents are not in the dump. */
static uint32_t read_key(const struct duplicate_finder *finder, uint32_t node,
                         struct string_key *key)
{
    struct hp_object string;
    uint64_t id;
    *key = (struct string_key){0};
    if (!hp_object_of(finder->heap, node, &string) ||
        !hp_object_read(finder->heap, &string, finder->string.value, &id))
        return 0;
    hp_object_read(finder->heap, &string, finder->string.coder, &key->coder);
    hp_object_read(finder->heap, &string, finder->string.offset, &key->offset);
    hp_object_read(finder->heap, &string, finder->string.count, &key->count);
    uint32_t array = hp_node(finder->heap, id);
    key->original = ((const uint32_t *)finder->originals.data)[array];
    return key->original ? array : 0;
}

static bool equal_strings(const struct duplicate_finder *finder, uint32_t left, uint32_t right)
{
    struct string_key a, b;
    return read_key(finder, left, &a) && read_key(finder, right, &b) && !memcmp(&a, &b, sizeof a);
}

/* An array that several strings share is saved at most once, and not if the first string has it. */
static bool check_string(const struct duplicate_finder *finder, uint32_t node)
{
    struct string_key key;
    uint32_t array = read_key(finder, node, &key);
    if (!array || !hp_claim(finder->findings, node))
        return true;
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(&key, sizeof key, finder->seed);
    uint64_t bytes = hp_shallow(finder->heap, node);
    if (hp_claim(finder->findings, array))
        bytes += hp_shallow(finder->heap, array);
    return charge_string(finder, intern(finder, node, hash, equal_strings), node, bytes);
}

/* A literal cannot be removed, so literals are interned first and are the copies that stay. */
static bool check_literals(const struct duplicate_finder *finder, const struct hp_class *cls)
{
    const struct hprof_heap *heap = finder->heap;
    struct hp_object literals;
    if (!hp_class_literals(heap, cls, &literals))
        return true;
    if (!hp_claim(finder->findings, hp_node(heap, literals.id)))
        return true;
    for (uint64_t i = 0; i < literals.count; i++) {
        uint32_t node = hp_node(heap, hp_array_element(heap, &literals, i));
        if (!node || !finder->chosen[hp_class_of(heap, node)->index] || !hp_has_site(heap, node))
            continue;
        if (!check_string(finder, node))
            return false;
    }
    return true;
}

static bool check_strings(struct duplicate_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    const struct hp_class *string_class = hp_string_class(heap, &finder->string);
    if (!string_class)
        return true;
    if (!hp_work_phase(&heap->work, "comparing strings", 1))
        return false;
    if (!make_table(finder, string_class->objects))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        finder->chosen[cls->index] = cls == string_class;
    HP_FOR_EACH_CLASS (cls, heap)
        if (!check_literals(finder, cls))
            return false;
    for (uint32_t node = 0; (node = hp_next_chosen(heap, finder->chosen, node));)
        if (!check_string(finder, node))
            return false;
    return true;
}

/* ---- The other arrays ---- */

/*
 * An original may belong to a string, so the copy that stays is the first unclaimed one. `kept` is
 * the set of originals for which that copy has been seen.
 */
static bool check_array(const struct duplicate_finder *finder, uint64_t *kept, uint32_t node)
{
    if (!hp_claim(finder->findings, node))
        return true;
    uint64_t bytes = hp_shallow(finder->heap, node);
    if (hp_bit(finder->zeros.data, node))
        return hp_charge(finder->findings, HPROF_WASTE_ZERO_ARRAY, node, bytes, bytes);
    uint32_t original = ((const uint32_t *)finder->originals.data)[node];
    if (hp_bit(kept, original))
        return hp_charge(finder->findings, HPROF_WASTE_DUPLICATE_ARRAY, node, bytes, bytes);
    if (original)
        hp_bit_set(kept, original);
    return true;
}

static bool check_arrays(struct duplicate_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    struct hp_array kept;
    if (!hp_heap_node_set(heap, &kept))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        finder->chosen[cls->index] = cls->public.element_type;
    bool ok = true;
    for (uint32_t node = 0; ok && (node = hp_next_chosen(heap, finder->chosen, node));)
        ok = check_array(finder, kept.data, node);
    hp_array_free(&heap->store, &kept);
    return ok;
}

static bool run_checks(struct duplicate_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    finder->chosen = hp_findings_per_class(finder->findings, sizeof *finder->chosen);
    if (!finder->chosen)
        return false;
    if (!hp_heap_array(heap, &finder->originals, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    if (!hp_heap_node_set(heap, &finder->zeros))
        return false;
    if (!find_originals(finder))
        return false;
    if (!check_strings(finder))
        return false;
    return check_arrays(finder);
}

bool hp_check_duplicates(struct hp_findings *findings)
{
    struct hprof_heap *heap = findings->heap;
    struct duplicate_finder finder = {
        .findings = findings, .heap = heap, .seed = hp_random_multiplier()};
    bool ok = run_checks(&finder);
    hp_array_free(&heap->store, &finder.originals);
    hp_array_free(&heap->store, &finder.zeros);
    hp_array_free(&heap->store, &finder.table);
    return ok;
}
