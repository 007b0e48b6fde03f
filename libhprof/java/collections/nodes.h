/* Reads the entries of lists, hash tables and trees, which have a node for each. */
#ifndef HP_JAVA_COLLECTIONS_NODES_H
#define HP_JAVA_COLLECTIONS_NODES_H

#include "java/collections/cursor.h"

bool hp_next_in_nodes(struct hp_entry_cursor *cursor, struct hp_entry *entry);

/* Adds up the sizes of the segments of a hash table. */
uint64_t hp_size_of_segments(const struct hprof_heap *heap, struct hp_tail_data segments);
/* Replaces an entry with the one in the object that it holds. Returns false if that has expired. */
bool hp_open_entry(const struct hprof_heap *heap, struct hp_entry *entry);

#endif
