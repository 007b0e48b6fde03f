#include "java/collections/tries.h"

#define BITS_PER_LEVEL 5
#define SLOTS_PER_NODE 32
#define CLOJURE_BRANCH_CLASS "clojure.lang.PersistentHashMap$ArrayNode"

static struct hp_tail_data array_named(const struct hprof_heap *heap,
                                       const struct hp_object *object, const char *name)
{
    return hp_array_in(heap, object, hp_class_slot(object->cls, NULL, name));
}

/* ---- Hash tries ---- */

/* Scala keeps the entries of one hash in a list, whose nodes are linked by their outer instance. */
static bool read_leaf(struct hp_entry_cursor *cursor, const struct hp_object *node,
                      struct hp_entry *entry)
{
    const struct hprof_heap *heap = cursor->heap;
    cursor->node.id = hp_field_or_zero(heap, node, "$outer") | hp_field_or_zero(heap, node, "kvs") |
                      hp_field_or_zero(heap, node, "ks");
    *entry = (struct hp_entry){0};
    if (!hp_object_field(heap, node, "key", &entry->key))
        return hp_object_field(heap, node, "head", &entry->value);
    entry->has_key = hp_object_field(heap, node, "value", &entry->value);
    if (!entry->has_key)
        *entry = (struct hp_entry){.value = entry->key};
    return true;
}

/* Descends into the node in `cursor->node.id`. Returns true where it is a leaf with an entry. */
static bool enter_node(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    struct hp_object node;
    bool exists = hp_object_with_id(cursor->heap, cursor->node.id, &node);
    cursor->node.id = 0;
    if (!exists)
        return false;
    struct hp_trie_level level = {.slots = array_named(cursor->heap, &node, "elems")};
    if (!level.slots.count) {
        level.slots = array_named(cursor->heap, &node, "array");
        level.has_pairs = strcmp(node.cls->public.name, CLOJURE_BRANCH_CLASS) != 0;
    }
    if (!level.slots.count)
        return read_leaf(cursor, &node, entry);
    if (cursor->depth < HP_MAX_TRIE_DEPTH)
        cursor->levels[cursor->depth++] = level;
    return false;
}

/* In Clojure's pairs, a null key means that the value is a child, unless both are unused. */
static bool read_slot(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    struct hp_trie_level *level = &cursor->levels[cursor->depth - 1];
    if (level->slots.count < (level->has_pairs ? 2u : 1u)) {
        cursor->depth--;
        return false;
    }
    uint64_t key = level->has_pairs ? hp_take_id(cursor->heap, &level->slots) : 0;
    *entry = (struct hp_entry){true, key, hp_take_id(cursor->heap, &level->slots)};
    cursor->node.id = key ? 0 : entry->value;
    return key;
}

/* Clojure's map has a root and keeps a null key apart. Scala's is its own root. */
static bool enter_root(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    struct hp_object map;
    if (!hp_object_with_id(cursor->heap, cursor->id, &map))
        return false;
    cursor->node.id = cursor->kind->second ? cursor->storage_id : cursor->id;
    *entry = (struct hp_entry){true, 0, cursor->second_id};
    return entry->value || hp_field_or_zero(cursor->heap, &map, "hasNull");
}

bool hp_next_in_hash_trie(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    if (cursor->index++ == 0 && enter_root(cursor, entry))
        return true;
    while ((cursor->node.id || cursor->depth) && hp_take_step(cursor))
        if (cursor->node.id ? enter_node(cursor, entry) : read_slot(cursor, entry))
            return true;
    return false;
}

/* ---- Vectors ---- */

/* Clojure wraps each array of the trie in a node, and Scala does not. */
static bool element_at(const struct hprof_heap *heap, uint64_t root_id, uint64_t height,
                       uint64_t index, struct hp_entry *entry)
{
    if (height >= HP_MAX_TRIE_DEPTH)
        return false;
    *entry = (struct hp_entry){.value = root_id};
    for (uint64_t level = height + 1; level--;) {
        struct hp_object node;
        if (!hp_object_with_id(heap, entry->value, &node))
            return false;
        struct hp_tail_data slots = {node.data, node.count};
        if (!hp_is_object_array(&node))
            slots = array_named(heap, &node, "array");
        uint64_t slot = (index >> BITS_PER_LEVEL * level) % SLOTS_PER_NODE;
        if (slot >= slots.count)
            return false;
        entry->value = hp_id_at(heap, slots, slot);
    }
    return true;
}

/* The last block of elements is in the tail, and not in the trie. */
bool hp_next_in_clojure_vector(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    const struct hprof_heap *heap = cursor->heap;
    struct hp_object vector;
    if (cursor->index >= cursor->end || !hp_take_step(cursor))
        return false;
    uint64_t index = cursor->index++;
    if (index / SLOTS_PER_NODE == (cursor->end - 1) / SLOTS_PER_NODE)
        return element_at(heap, cursor->second_id, 0, index, entry);
    if (!hp_object_with_id(heap, cursor->id, &vector))
        return false;
    uint64_t height = hp_field_or_zero(heap, &vector, "shift") / BITS_PER_LEVEL;
    return element_at(heap, cursor->storage_id, height, index, entry);
}

/* The displays are the path to the focus. The lowest one that covers an index is up to date. */
bool hp_next_in_scala_vector(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    const struct hprof_heap *heap = cursor->heap;
    struct hp_object vector;
    if (cursor->index >= cursor->end || !hp_take_step(cursor))
        return false;
    if (!hp_object_with_id(heap, cursor->id, &vector))
        return false;
    uint64_t index = cursor->start + cursor->index++, height = 0;
    for (uint64_t rest = index ^ hp_field_or_zero(heap, &vector, "focus"); rest >>= BITS_PER_LEVEL;)
        height++;
    char display[] = "display0";
    display[sizeof display - 2] = (char)('0' + height);
    return element_at(heap, hp_field_or_zero(heap, &vector, display), height, index, entry);
}
