/* Reads the entries of collections that keep them in arrays or in their own fields. */
#ifndef HP_JAVA_COLLECTIONS_ARRAYS_H
#define HP_JAVA_COLLECTIONS_ARRAYS_H

#include "java/collections/cursor.h"

bool hp_next_in_arrays(struct hp_entry_cursor *cursor, struct hp_entry *entry);

#endif
