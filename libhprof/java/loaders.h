/* What we know about class loaders, and about the classes that they define. */
#ifndef HP_JAVA_LOADERS_H
#define HP_JAVA_LOADERS_H

#include "model/object.h"

/* The state of a loader, and a short phrase that says how it is known. */
struct hp_loader_verdict {
    enum hprof_loader_state state;
    const char *evidence; /* It is a literal, or null where there is no evidence. */
};

/*
 * Reads the state that the loader's framework records. This needs hp_offsets_part. The state is
 * unknown, but has evidence, where the loader belongs to a framework whose record cannot be read.
 */
struct hp_loader_verdict hp_recorded_loader_state(const struct hprof_heap *heap,
                                                  const struct hp_object *loader);

/*
 * Writes what tells a loader from others of its class, such as its web application, its bundle or
 * its first jar. Returns false where there is nothing. This needs hp_offsets_part.
 */
bool hp_loader_name(const struct hprof_heap *heap, const struct hp_object *loader, char *out,
                    size_t capacity);

/* Returns the id of the loader's parent, or 0. */
uint64_t hp_loader_parent(const struct hprof_heap *heap, const struct hp_object *loader);

/*
 * Writes the path of the jar or directory that a class came from. Returns false where it has none.
 * This needs hp_offsets_part.
 */
bool hp_class_code_source(const struct hprof_heap *heap, const struct hp_class *cls, char *out,
                          size_t capacity);

bool hp_is_loader_class(const struct hp_class *cls);

/* Whether loaders of this class exist to define code that the program generates as it runs. */
bool hp_is_generated_code_loader(const struct hp_class *cls);

/* Whether the name of the class shows that it was generated as the program ran. */
bool hp_is_generated_class(const struct hp_class *cls);

/* Whether loaders of this class belong to the platform, and so live as long as the program. */
bool hp_is_builtin_loader(const struct hp_class *cls);

/* Whether the JVM generated the class for a lambda, in which case it also made up the name. */
bool hp_is_lambda_class(const struct hp_class *cls);

/* Whether the statics of this class hold the JDK's index of the jars on the class path. */
bool hp_is_jar_index_class(const struct hp_class *cls);

#endif
