/*
 * Duplicate strings and arrays, and arrays of zeros.
 *
 * Arrays are hashed and compared once, which gives each its *original*: the first that equals it.
 * Strings are then equal where their arrays have one original, so a million strings that share a
 * large array cost no more than a million small ones.
 */
#include "analysis/waste/waste.h"
#include "index/offsets.h"
#include "model/class_table.h"
#include "model/pass.h"

#include <xxhash.h>

#define AHEAD 16

struct entry {
    uint32_t hash, node, copies;
};

/* All that makes two strings equal. Up to JDK 6, a string may be a part of its array. */
struct string_key {
    uint64_t original, coder, offset, count;
};

struct contents {
    struct hp_waste *waste;
    struct hprof_heap *heap;
    uint64_t seed; /* so that no dump can be made to collide */
    bool *chosen;  /* by class index */
    struct hp_slot value, coder, offset, count;
    struct hp_array originals; /* uint32_t by node: first its hash, which is never 0 */
    struct hp_array zeros;     /* a bit for each node */
    struct hp_array table;     /* struct entry */
    uint64_t capacity;
};

typedef bool equal_fn(const struct contents *job, uint32_t left, uint32_t right);

static bool make_table(struct contents *job, uint64_t count)
{
    hp_array_free(&job->heap->store, &job->table);
    job->capacity = hp_min(count + count / 2 + 1, UINT32_MAX);
    return hp_heap_array(job->heap, &job->table, job->capacity, sizeof(struct entry));
}

static uint64_t home_of(const struct contents *job, uint32_t hash)
{
    return hash * job->capacity >> 32;
}

/* The entry of the first node that equals this one, which may be itself. */
static struct entry *intern(const struct contents *job, uint32_t node, uint32_t hash,
                            equal_fn *equal)
{
    struct entry *table = job->table.data;
    uint64_t at = home_of(job, hash);
    while (table[at].node && !(table[at].hash == hash && equal(job, table[at].node, node)))
        at = at + 1 < job->capacity ? at + 1 : 0;
    if (!table[at].node)
        table[at] = (struct entry){hash, node, 0};
    table[at].copies++;
    return &table[at];
}

/* ---- Arrays, and the objects of other runtimes that are nothing but a text ---- */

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

/* An array's elements, or an instance's fields without the leading ones that stand for extras. */
static struct bytes values_of(const struct hprof_heap *heap, const struct hp_object *object)
{
    enum hprof_type type = object->cls->public.element_type;
    if (type)
        return (struct bytes){object->data,
                              (uint64_t)object->count * hp_type_width(type, heap->file.id_size)};
    unsigned extras = object->cls->extras, sized = extras >> HP_EXTRA_SIZE & 1;
    uint64_t skip =
        hp_min(sized * 8 + (hp_popcount(extras) - sized) * heap->file.id_size, object->count);
    return (struct bytes){object->data + skip, object->count - skip};
}

static bool digest(void *context, const struct hp_object *object, unsigned worker,
                   struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct contents *job = context;
    const struct hprof_heap *heap = job->heap;
    enum hprof_type type = object->cls->public.element_type;
    uint32_t node = hp_node(heap, object->id);
    if (!node || !object->data || !hp_is_reached(heap, node) ||
        hp_offsets(heap)[node] != object->offset)
        return true;
    struct bytes values = values_of(heap, object);
    if (type && values.length && !values.data[0] &&
        !memcmp(values.data, values.data + 1, values.length - 1))
        hp_bit_set_shared(job->zeros.data, node);
    struct hp_tail_data text = text_of(object);
    if (type == HPROF_TYPE_OBJECT || (!type && !text.data))
        return true;
    uint64_t hash =
        XXH3_64bits_withSeed(values.data, values.length, job->seed + object->cls->index);
    if (!type)
        hash = XXH3_64bits_withSeed(text.data, text.count, hash + object->extras.size);
    ((uint32_t *)job->originals.data)[node] = (uint32_t)hash | 1;
    return true;
}

static bool equal_contents(const struct contents *job, uint32_t left, uint32_t right)
{
    struct hp_object a, b;
    if (!hp_object_of(job->heap, left, &a) || !hp_object_of(job->heap, right, &b) ||
        a.cls != b.cls || a.count != b.count || a.extras.size != b.extras.size)
        return false;
    struct hp_tail_data x = text_of(&a), y = text_of(&b);
    struct bytes values = values_of(job->heap, &a);
    return !memcmp(values.data, values_of(job->heap, &b).data, values.length) &&
           x.count == y.count && (!x.count || !memcmp(x.data, y.data, x.count));
}

static bool charge_string(const struct contents *job, const struct entry *entry, uint32_t node,
                          uint64_t bytes)
{
    return entry->node == node ||
           hp_charge(job->waste, HPROF_WASTE_DUPLICATE_STRING, node, bytes, bytes * entry->copies);
}

static bool find_originals(struct contents *job)
{
    struct hprof_heap *heap = job->heap;
    uint64_t count = 0;
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        const struct hp_class *cls = &heap->classes.items[i];
        job->chosen[i] = cls->public.element_type || has_text(cls);
        count += job->chosen[i] && cls->public.element_type != HPROF_TYPE_OBJECT ? cls->objects : 0;
    }
    if (!hp_each_object(heap, "hashing arrays", job->chosen, digest, job) ||
        !hp_work_phase(&heap->work, "comparing arrays", 1) || !make_table(job, count))
        return false;
    uint32_t *originals = job->originals.data;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        hp_release_behind(heap, node);
        if (heap->ids.nodes - node > AHEAD)
            __builtin_prefetch((struct entry *)job->table.data +
                               home_of(job, originals[node + AHEAD]));
        if (!originals[node])
            continue;
        const struct entry *entry = intern(job, node, originals[node], equal_contents);
        originals[node] = entry->node;
        if (has_text(hp_class_of(heap, node)) &&
            !charge_string(job, entry, node, hp_shallow(heap, node)))
            return false;
    }
    return true;
}

/* ---- Java's strings ---- */

/* Returns the node of the string's array, or 0 where its contents are not in the dump. */
static uint32_t read_key(const struct contents *job, uint32_t node, struct string_key *key)
{
    struct hp_object string;
    uint64_t id;
    *key = (struct string_key){0};
    if (!hp_object_of(job->heap, node, &string) ||
        !hp_object_read(job->heap, &string, job->value, &id))
        return 0;
    hp_object_read(job->heap, &string, job->coder, &key->coder);
    hp_object_read(job->heap, &string, job->offset, &key->offset);
    hp_object_read(job->heap, &string, job->count, &key->count);
    uint32_t array = hp_node(job->heap, id);
    key->original = ((const uint32_t *)job->originals.data)[array];
    return key->original ? array : 0;
}

static bool equal_strings(const struct contents *job, uint32_t left, uint32_t right)
{
    struct string_key a, b;
    return read_key(job, left, &a) && read_key(job, right, &b) && !memcmp(&a, &b, sizeof a);
}

/* An array that several strings share is saved at most once, and not if the first string has it. */
static bool judge_string(const struct contents *job, uint32_t node)
{
    struct string_key key;
    uint32_t array = read_key(job, node, &key);
    if (!array || !hp_claim(job->waste, node))
        return true;
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(&key, sizeof key, job->seed);
    uint64_t bytes = hp_shallow(job->heap, node) +
                     (hp_claim(job->waste, array) ? hp_shallow(job->heap, array) : 0);
    return charge_string(job, intern(job, node, hash, equal_strings), node, bytes);
}

/* A literal cannot be done away with, so it goes first and is the copy that stays. */
static bool judge_literals(const struct contents *job, const struct hp_class *cls)
{
    const struct hprof_heap *heap = job->heap;
    struct hprof_member member;
    struct hp_object pool;
    if (!hp_class_static(heap, cls, "<resolved_references>", &member) ||
        !hp_object_with_id(heap, member.value, &pool) ||
        pool.cls->public.element_type != HPROF_TYPE_OBJECT ||
        !hp_claim(job->waste, hp_node(heap, pool.id)))
        return true;
    for (uint64_t i = 0; i < pool.count; i++) {
        uint32_t node =
            hp_node(heap, hp_load_id(pool.data + i * heap->file.id_size, heap->file.id_size));
        if (node && job->chosen[hp_class_of(heap, node)->index] && hp_is_reached(heap, node) &&
            !judge_string(job, node))
            return false;
    }
    return true;
}

static bool judge_strings(struct contents *job)
{
    struct hprof_heap *heap = job->heap;
    const struct hp_class *cls = hp_class_named(heap, "java.lang.String");
    job->value = hp_class_slot(cls, NULL, "value");
    if (job->value.type != HPROF_TYPE_OBJECT)
        return true;
    job->coder = hp_class_slot(cls, NULL, "coder");
    job->offset = hp_class_slot(cls, NULL, "offset");
    job->count = hp_class_slot(cls, NULL, "count");
    memset(job->chosen, false, heap->classes.count * sizeof *job->chosen);
    job->chosen[cls->index] = true;
    bool ok = hp_work_phase(&heap->work, "comparing strings", 1) && make_table(job, cls->objects);
    for (uint32_t i = 0; ok && i < heap->classes.count; i++)
        ok = judge_literals(job, &heap->classes.items[i]);
    for (uint32_t node = 0; ok && (node = hp_next_chosen(heap, job->chosen, node));)
        ok = judge_string(job, node);
    return ok;
}

/* ---- The other arrays ---- */

/* The original may be claimed, so the first of the free arrays is the one that stays. */
static bool judge_arrays(struct contents *job)
{
    struct hprof_heap *heap = job->heap;
    const uint32_t *originals = job->originals.data;
    struct hp_array kept = {0};
    bool ok = hp_heap_array(heap, &kept, hp_bits_bytes(heap->ids.nodes), 1);
    for (uint32_t i = 0; i < heap->classes.count; i++)
        job->chosen[i] = heap->classes.items[i].public.element_type;
    for (uint32_t node = 0; ok && (node = hp_next_chosen(heap, job->chosen, node));) {
        uint64_t bytes = hp_shallow(heap, node);
        if (!hp_claim(job->waste, node))
            continue;
        if (hp_bit(job->zeros.data, node))
            ok = hp_charge(job->waste, HPROF_WASTE_ZERO_ARRAY, node, bytes, bytes);
        else if (hp_bit(kept.data, originals[node]))
            ok = hp_charge(job->waste, HPROF_WASTE_DUPLICATE_ARRAY, node, bytes, bytes);
        else if (originals[node])
            hp_bit_set(kept.data, originals[node]);
    }
    hp_array_free(&heap->store, &kept);
    return ok;
}

bool hp_judge_contents(struct hp_waste *waste)
{
    struct hprof_heap *heap = waste->heap;
    struct contents job = {waste, heap, hp_random_multiplier(),
                           .chosen = hp_per_class(waste, sizeof(bool))};
    bool ok = job.chosen &&
              hp_heap_array(heap, &job.originals, heap->ids.nodes, sizeof(uint32_t)) &&
              hp_heap_array(heap, &job.zeros, hp_bits_bytes(heap->ids.nodes), 1) &&
              find_originals(&job) && judge_strings(&job) && judge_arrays(&job);
    hp_array_free(&heap->store, &job.originals);
    hp_array_free(&heap->store, &job.zeros);
    hp_array_free(&heap->store, &job.table);
    return ok;
}
