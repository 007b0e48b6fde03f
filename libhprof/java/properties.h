/* Reads the JVM's system properties, and what they and the launcher say about the program. */
#ifndef HP_JAVA_PROPERTIES_H
#define HP_JAVA_PROPERTIES_H

#include "java/collection.h"
#include "java/strings.h"

struct hp_property {
    struct hp_string name, value;
};

struct hp_property_cursor {
    const struct hprof_heap *heap;
    struct hp_object table;
    struct hp_entry_cursor entries;
    unsigned tables_left;
};

/*
 * Yields the properties whose name and value are strings, and then those of the tables of defaults.
 * So where a name comes twice, the first one counts.
 */
void hp_properties_begin(struct hp_property_cursor *cursor, const struct hprof_heap *heap);
bool hp_properties_next(struct hp_property_cursor *cursor, struct hp_property *property);

/* Both return false where the dump does not tell. `capacity` must be at least 8. */
bool hp_java_version(const struct hprof_heap *heap, char *out, size_t capacity);
bool hp_main_class(const struct hprof_heap *heap, char *out, size_t capacity);

#endif
