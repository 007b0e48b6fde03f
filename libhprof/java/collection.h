/*
 * Reads the entries of Java's common collections, and of objects with tails. It needs
 * hp_offsets_part and allocates nothing, so any thread may use it. A missing field or table is no
 * error, and only ends the iteration. The classes are listed in collection_kinds.c.
 */
#ifndef HP_JAVA_COLLECTION_H
#define HP_JAVA_COLLECTION_H

#include "java/collection_kinds.h"
#include "model/object.h"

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

/* All members are private. A cursor has no pointer into itself, so it may be copied. */
struct hp_entry_cursor {
    const struct hprof_heap *heap;
    const struct hp_collection_kind *kind;
    uint64_t steps_left;
    bool keys_only; /* The collection is the map behind a set. */
    bool is_done;

    /* These are for entries in arrays, and for the buckets of a hash table. */
    struct hp_tail_data array, second_array;
    uint64_t index, start, end;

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

bool hp_is_collection(const struct hp_class *cls);

/* Returns HPROF_ABSENT where the collection does not state its size and is too long to count. */
uint64_t hp_collection_size(const struct hprof_heap *heap, const struct hp_object *object);

/*
 * Returns false where the object is not a collection. The object need not outlive the cursor. The
 * iteration ends once `max_steps` slots and links have been read. Even with UINT64_MAX, it ends on
 * links that form a cycle.
 */
bool hp_entries_begin(struct hp_entry_cursor *cursor, const struct hprof_heap *heap,
                      const struct hp_object *object, uint64_t max_steps);
/* Yields the entries in the collection's own order. Returns false at the end, and ever after. */
bool hp_entries_next(struct hp_entry_cursor *cursor, struct hp_entry *entry);

#endif
