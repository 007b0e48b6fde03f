/*
 * The state of an iteration over a collection. java/collection.c sets it up, and the other files of
 * this folder advance it: over arrays and fields, over linked nodes, and over tries. Each slot or
 * link that they read costs a step, so no iteration is endless.
 */
#ifndef HP_JAVA_COLLECTIONS_CURSOR_H
#define HP_JAVA_COLLECTIONS_CURSOR_H

#include "java/collection_kinds.h"
#include "java/java.h"

struct hp_entry {
    bool has_key;
    uint64_t key, value; /* These are ids, and may be null. */
};

/* A ConcurrentHashMap has the most classes of nodes: plain, tree, tree bin and forwarding. */
#define HP_CACHED_NODE_CLASSES 4

/* The offset of each reference field in the nodes of one class, or UINT32_MAX for none. */
struct hp_node_layout {
    const struct hp_class *cls;
    uint32_t offsets[HP_NODE_FIELD_COUNT];
};

/* Five bits of a hash select a child, which gives seven levels, and one more for collisions. */
#define HP_MAX_TRIE_DEPTH 8

struct hp_trie_level {
    struct hp_tail_data slots; /* These are the slots that are still to come. */
    bool has_pairs;
};

/* Which part of a map's entries a collection shows. */
enum hp_view {
    HP_VIEW_ENTRIES,
    HP_VIEW_KEYS,
    HP_VIEW_VALUES
};

/* All members are private. A cursor has no pointer into itself, so it may be copied. */
struct hp_entry_cursor {
    const struct hprof_heap *heap;
    const struct hp_collection_kind *kind;
    uint64_t steps_left;
    enum hp_view view;
    bool has_entry_objects; /* Each element or value is an object with the real key and value. */
    bool is_done;

    /* These are for entries in arrays, and for the buckets of a hash table. */
    struct hp_tail_data array, second_array;
    uint64_t index, start, end;
    bool end_is_unknown;   /* The size was redacted, so `end` is the capacity. */
    uint64_t filled_until; /* An element that is not null was seen just before this index. */

    /* These are the segments of a hash table that are still to come. */
    struct hp_tail_data segments;

    /* This is the collection itself, and the path from the root of a trie to the next entry. */
    uint64_t id;
    struct hp_trie_level levels[HP_MAX_TRIE_DEPTH];
    unsigned depth;

    /* These are the ids in the `storage` and `second` fields. */
    uint64_t storage_id, second_id;

    /* This is the current node. Its id is 0 where there is none. */
    struct {
        uint64_t id;
        const uint8_t *data;
        uint32_t bytes;
        unsigned layout;
    } node;
    struct hp_node_layout layouts[HP_CACHED_NODE_CLASSES];
    unsigned layouts_resolved;
};

static inline bool hp_take_step(struct hp_entry_cursor *cursor)
{
    if (!cursor->steps_left)
        return false;
    cursor->steps_left--;
    return true;
}

static inline uint64_t hp_id_at(const struct hprof_heap *heap, struct hp_tail_data array,
                                uint64_t index)
{
    return hp_load_id(array.data + index * heap->file.id_size, heap->file.id_size);
}

/* The result is empty where the field does not lead to an array of references. */
static inline struct hp_tail_data hp_array_in(const struct hprof_heap *heap,
                                              const struct hp_object *object, struct hp_slot slot)
{
    struct hp_object array;
    if (!hp_object_follow_slot(heap, object, slot, &array) || !hp_is_object_array(&array))
        return (struct hp_tail_data){0};
    return (struct hp_tail_data){array.data, array.count};
}

/* Reads the nearest field of this name. One that the object lacks reads as 0. */
static inline uint64_t hp_field_or_zero(const struct hprof_heap *heap,
                                        const struct hp_object *object, const char *name)
{
    return hp_read_or_zero(heap, object, hp_class_slot(object->cls, NULL, name));
}

/* Removes the first id from an array that is not empty. */
static inline uint64_t hp_take_id(const struct hprof_heap *heap, struct hp_tail_data *array)
{
    uint64_t id = hp_id_at(heap, *array, 0);
    array->data += heap->file.id_size;
    array->count--;
    return id;
}

#endif
