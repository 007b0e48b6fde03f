/* Which classes and fields a program's author would name as the holder of an object. */
#ifndef HP_JAVA_HOLDING_H
#define HP_JAVA_HOLDING_H

#include "model/edge.h"

/*
 * Whether instances only store data for whoever holds them, as the parts of a collection, a lambda
 * or an AtomicReference do. Their fields are never named as holders.
 */
bool hp_is_storage_class(const struct hp_class *cls);
/*
 * Whether the class is one of the variants that a type declares inside itself, as Page$Leaf and
 * Page$NonLeaf are for Page. That is the usual way to write the nodes of a tree.
 */
bool hp_is_variant_class(const struct hp_class *cls);
/* Whether the compiler made the field, as it does for a captured variable or an outer instance. */
bool hp_is_synthetic_field(const char *field_name);
bool hp_is_thread_local_class(const struct hp_class *cls);

/* Whether this is the edge from the entry of a thread local to its value. */
bool hp_is_thread_local_edge(const struct hp_object *source, const struct hp_edge *edge);

/* Whether the collector has linked this reference to others that the JVM has yet to enqueue. */
bool hp_is_pending_reference(const struct hprof_heap *heap, const struct hp_object *object);

/* Whether instances are the global variables of a language, such as Clojure's vars. */
bool hp_is_variable_class(const struct hp_class *cls);
/* If the edge leads from such a variable to its value, this writes the name, as in #'app/cache. */
bool hp_variable_name(const struct hprof_heap *heap, const struct hp_object *source,
                      const struct hp_edge *edge, char *out, size_t capacity);

/*
 * Writes a class's name as its author knows it: "lambda in shop.Cart" for a lambda, "app/handler"
 * for a Clojure function, and otherwise the name itself. With `simple`, it leaves out the package.
 */
void hp_source_name(const struct hp_class *cls, bool simple, char *out, size_t capacity);

#endif
