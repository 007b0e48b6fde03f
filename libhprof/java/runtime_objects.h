/*
 * The conventions of other runtimes, such as Python, that write dumps with our writer. Their
 * objects may carry items, entries and a text besides their fields (model/extras.h).
 */
#ifndef HP_JAVA_RUNTIME_OBJECTS_H
#define HP_JAVA_RUNTIME_OBJECTS_H

#include "model/object.h"

/* Whether instances of the class keep their references by position or by key, as arrays do. */
static inline bool hp_is_container(const struct hp_class *cls)
{
    return cls->public.element_type || cls->extras & (1 << HP_EXTRA_ITEMS | 1 << HP_EXTRA_ENTRIES);
}

/* Whether a field of this name holds an object's variables, in a table whose keys are names. */
static inline bool hp_is_namespace_field(const char *name)
{
    return !strcmp(name, "__dict__");
}

/* The functions below need hp_offsets_part and hp_node_table_part. */

/* Whether the runtime has given the node a text, as it does to name a module. */
bool hp_is_named(const struct hprof_heap *heap, uint32_t node);
/* Reads that name. Returns false for a string, whose text is the program's data and not a name. */
bool hp_runtime_name(const struct hprof_heap *heap, uint32_t node, char *out, size_t capacity);

#endif
