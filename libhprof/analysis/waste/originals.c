#include "analysis/waste/originals.h"

#include "analysis/waste/intern.h"
#include "index/offsets.h"

#include <xxhash.h>

#define NODES_PER_TASK (HP_NODES_PER_RELEASE / 4)

/* ---- Contents ---- */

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

static uint32_t hash_of(const struct hp_originals *originals, const struct hp_object *object)
{
    struct bytes values = values_of(originals->heap, object);
    uint64_t hash =
        XXH3_64bits_withSeed(values.data, values.length, originals->seed + object->cls->index);
    if (object->cls->public.element_type)
        return (uint32_t)hash;
    struct hp_tail_data text = text_of(object);
    return (uint32_t)XXH3_64bits_withSeed(text.data, text.count, hash + object->extras.size);
}

static bool equal_contents(const void *context, uint32_t left, uint32_t right)
{
    const struct hprof_heap *heap = context;
    struct hp_object a, b;
    if (!hp_object_of(heap, left, &a) || !hp_object_of(heap, right, &b))
        return false;
    if (a.cls != b.cls || a.count != b.count || a.extras.size != b.extras.size)
        return false;
    struct bytes values = values_of(heap, &a);
    if (memcmp(values.data, values_of(heap, &b).data, values.length) != 0)
        return false;
    struct hp_tail_data text_a = text_of(&a), text_b = text_of(&b);
    return text_a.count == text_b.count &&
           (!text_a.count || !memcmp(text_a.data, text_b.data, text_a.count));
}

void hp_note_contents(const struct hp_originals *originals, const struct hp_object *object,
                      uint32_t node)
{
    enum hprof_type type = object->cls->public.element_type;
    if (!object->data)
        return;
    if (type && is_all_zeros(values_of(originals->heap, object)))
        hp_bit_set_shared(originals->zeros.data, node);
    if (type == HPROF_TYPE_OBJECT || (!type && !text_of(object).data))
        return;
    originals->notes[node] = hash_of(originals, object);
    hp_bit_set_shared(originals->hashed.data, node);
}

/* ---- Matching ---- */

static void set_original(const struct hp_originals *originals, uint32_t node, uint32_t original)
{
    originals->notes[node] = original == node ? 0 : original;
    if (original == node)
        hp_bit_set(originals->are_originals.data, node);
}

/* Each word of the set is one batch, whose entries in the table are fetched together. */
static bool match_hashes(const struct hp_originals *originals)
{
    struct hp_intern_table table;
    if (!hp_intern_begin(originals->heap, &table, hp_count_nodes(&originals->hashed)))
        return false;
    const uint64_t *hashed = originals->hashed.data;
    uint64_t words = HP_ARRAY_COUNT(originals->hashed, uint64_t);
    for (uint64_t i = 0; i < words; i++) {
        for (uint64_t next = i + 1 < words ? hashed[i + 1] : 0; next; next &= next - 1)
            __builtin_prefetch(
                hp_intern_home(&table, originals->notes[hp_lowest_bit((i + 1) * 64, next)]));
        for (uint64_t left = hashed[i]; left; left &= left - 1) {
            uint32_t node = hp_lowest_bit(i * 64, left);
            set_original(originals, node,
                         hp_intern(&table, node, originals->notes[node], NULL, NULL));
        }
    }
    hp_array_free(&originals->heap->store, &table.entries);
    return true;
}

/* A task has whole words of the sets, so no other thread writes to them. */
static bool check_matches(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker;
    const struct hp_originals *originals = context;
    struct hprof_heap *heap = originals->heap;
    const uint64_t *hashed = originals->hashed.data, *firsts = originals->are_originals.data;
    uint64_t begin = task * NODES_PER_TASK, end = hp_min(begin + NODES_PER_TASK, heap->ids.nodes);
    hp_release_pages_at(heap, (uint32_t)begin);
    for (uint64_t i = begin / 64; i * 64 < end; i++) {
        for (uint64_t left = hashed[i] & ~firsts[i]; left; left &= left - 1) {
            uint32_t node = hp_lowest_bit(i * 64, left);
            if (!equal_contents(heap, originals->notes[node], node))
                hp_bit_set(originals->collided.data, node);
        }
    }
    return hp_work_advance(&heap->work, end - begin, error);
}

/* Whatever equals a node that collided has collided too, so its original is among them. */
static bool match_collided(const struct hp_originals *originals)
{
    struct hprof_heap *heap = originals->heap;
    struct hp_intern_table table;
    if (!hp_intern_begin(heap, &table, hp_count_nodes(&originals->collided)))
        return false;
    const uint64_t *collided = originals->collided.data;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(originals->collided, uint64_t); i++) {
        hp_release_pages_at(heap, (uint32_t)(i * 64));
        for (uint64_t left = collided[i]; left; left &= left - 1) {
            uint32_t node = hp_lowest_bit(i * 64, left);
            struct hp_object object;
            uint32_t hash = hp_object_of(heap, node, &object) ? hash_of(originals, &object) : 0;
            set_original(originals, node, hp_intern(&table, node, hash, equal_contents, heap));
        }
    }
    hp_array_free(&heap->store, &table.entries);
    return true;
}

bool hp_find_originals(struct hp_originals *originals)
{
    struct hprof_heap *heap = originals->heap;
    if (!hp_work_phase(&heap->work, "comparing arrays", heap->ids.nodes) ||
        !match_hashes(originals))
        return false;
    uint64_t tasks = (heap->ids.nodes - 1) / NODES_PER_TASK + 1;
    return hp_work_run(&heap->work, tasks, check_matches, originals) && match_collided(originals);
}

bool hp_originals_begin(struct hp_findings *findings, struct hp_originals *originals)
{
    struct hprof_heap *heap = originals->heap = findings->heap;
    originals->notes = findings->notes.data;
    originals->seed = hp_random_multiplier();
    if (!hp_heap_node_set(heap, &originals->hashed) || !hp_heap_node_set(heap, &originals->zeros))
        return false;
    return hp_heap_node_set(heap, &originals->collided) &&
           hp_heap_node_set(heap, &originals->are_originals);
}

void hp_originals_free(struct hprof_heap *heap, struct hp_originals *originals)
{
    hp_array_free(&heap->store, &originals->hashed);
    hp_array_free(&heap->store, &originals->zeros);
    hp_array_free(&heap->store, &originals->collided);
    hp_array_free(&heap->store, &originals->are_originals);
}
