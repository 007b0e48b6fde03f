/*
 * Reads the entries of Java's common collections, and of objects with tails. It needs
 * hp_offsets_part and allocates nothing, so any thread may use it. A missing field or table is no
 * error, and only ends the iteration. The classes are listed in collection_kinds.c.
 */
#ifndef HP_JAVA_COLLECTION_H
#define HP_JAVA_COLLECTION_H

#include "java/collections/cursor.h"

bool hp_is_collection(const struct hp_class *cls);

/* Returns HPROF_ABSENT where the collection does not state its size and is too long to count. */
uint64_t hp_collection_size(const struct hprof_heap *heap, const struct hp_object *object);

/*
 * Replaces an AtomicReference or a Clojure atom with what it holds. Any other object stays, and so
 * does a holder of null.
 */
void hp_open_holders(const struct hprof_heap *heap, struct hp_object *object);

/*
 * Counts the entries that a field leads to, also through the holders above and where a collection
 * does not state its size. Lists may share their nodes, so many calls share one limit, from which
 * the counting takes its steps. Returns HPROF_ABSENT for other objects, and once the limit is
 * spent.
 */
uint64_t hp_count_entries(const struct hprof_heap *heap, const struct hp_object *object,
                          uint64_t *steps_left);

/*
 * Returns false where the object is not a collection. The object need not outlive the cursor. The
 * iteration ends once `max_steps` slots and links have been read. Even with UINT64_MAX, it ends on
 * links that form a cycle.
 */
bool hp_entries_begin(struct hp_entry_cursor *cursor, const struct hprof_heap *heap,
                      const struct hp_object *object, uint64_t max_steps);
/* Yields the entries in the collection's own order. Returns false at the end, and ever after. */
bool hp_entries_next(struct hp_entry_cursor *cursor, struct hp_entry *entry);

/* Whether the elements are the keys of a map, as those of a HashSet are. */
static inline bool hp_yields_keys(const struct hp_entry_cursor *cursor)
{
    return cursor->view == HP_VIEW_KEYS;
}

#endif
