/*
 * The entries of Java's common collections, and of objects with tails. As for heap/value.h, this
 * needs hp_offsets_part, any thread may call it, and a missing field or table just ends the walk.
 */
#ifndef HP_JAVA_COLLECTION_H
#define HP_JAVA_COLLECTION_H

#include "model/object.h"

struct hp_entry {
    bool has_key;
    uint64_t key, value; /* ids */
};

typedef bool hp_entry_fn(void *context, const struct hp_entry *entry);

bool hp_is_collection(const struct hp_class *cls);
/* HPROF_ABSENT where the collection does not state it and is too long to count at a glance. */
uint64_t hp_collection_size(const struct hprof_heap *heap, const struct hp_object *object);
/*
 * Visits the entries in the collection's order, until `visit` returns false or `steps` slots and
 * links have been read. Returns whether the object is a collection.
 */
bool hp_each_entry(const struct hprof_heap *heap, const struct hp_object *object, uint64_t steps,
                   hp_entry_fn *visit, void *context);

#endif
