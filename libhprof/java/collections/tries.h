/* Reads the entries of the persistent vectors, maps and sets of Clojure and Scala. */
#ifndef HP_JAVA_COLLECTIONS_TRIES_H
#define HP_JAVA_COLLECTIONS_TRIES_H

#include "java/collections/cursor.h"

bool hp_next_in_hash_trie(struct hp_entry_cursor *cursor, struct hp_entry *entry);
bool hp_next_in_clojure_vector(struct hp_entry_cursor *cursor, struct hp_entry *entry);
bool hp_next_in_scala_vector(struct hp_entry_cursor *cursor, struct hp_entry *entry);

#endif
