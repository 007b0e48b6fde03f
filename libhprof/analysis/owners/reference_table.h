/*
 * A *reference* is an edge as a programmer would name it. All edges with one spelling are one
 * reference, which the commands print and which a user can ask to have cleared:
 *
 *     shop.Cart.items                an instance field in every instance, or a static field
 *     thread-local shop.App.CONTEXT  a thread local's value in every thread
 *     local in shop.App.run          the locals of a method, and of the JDK methods that it called
 *     thread in shop.App.run         the threads that are in a method
 *     jni-global root                the roots of one kind
 *     #'shop.core/cache              a Clojure var
 *
 * A spelling has no addresses or generated numbers in it, so it is the same in the next dump. The
 * table numbers the references from 1, in the order in which they are asked for.
 */
#ifndef HP_ANALYSIS_OWNERS_REFERENCE_TABLE_H
#define HP_ANALYSIS_OWNERS_REFERENCE_TABLE_H

#include "analysis/owners/key_names.h"
#include "analysis/threads/thread_table.h"
#include "model/edge.h"

#define HP_THREAD_LOCAL_PREFIX "thread-local "

struct hp_named_reference {
    const char *name;
    enum hprof_holder_kind kind;
    bool is_of_jdk; /* It is a field of the JDK, or a root that names no method of the program. */
};

struct hp_reference_table {
    struct hprof_heap *heap;
    const struct hp_thread_table *threads;
    HP_LIST(struct hp_named_reference) references; /* The first entry is unused. */
    struct hp_thread_local_names thread_locals;
    struct hp_map by_name, by_field;
    struct hp_map by_frame;   /* It leads from a stack position to the reference of its locals. */
    struct hp_map namespaces; /* It leads from a runtime's table of variables to its object. */
    uint64_t hash_seed;
    struct hp_arena arena;
};

/* This needs hp_object_graph_part. A zeroed or failed table may be closed too. */
bool hp_reference_table_open(const struct hp_thread_table *threads,
                             struct hp_reference_table *table);
void hp_reference_table_close(struct hp_reference_table *table);

static inline const struct hp_named_reference *hp_reference(const struct hp_reference_table *table,
                                                            uint32_t number)
{
    return &table->references.items[number];
}

/*
 * Each of these returns a reference's number. It returns 0 for an edge that has no name, such as an
 * element, and also when out of memory, so the caller checks the heap's error at the end.
 */
uint32_t hp_reference_of_edge(struct hp_reference_table *table, const struct hp_object *source,
                              const struct hp_edge *edge);
uint32_t hp_reference_of_field(struct hp_reference_table *table, const struct hp_field *field);
uint32_t hp_reference_of_static(struct hp_reference_table *table, const struct hp_class *cls,
                                uint64_t name_id);
/* A null `root` stands for an inferred one. */
uint32_t hp_reference_of_root(struct hp_reference_table *table, const struct hprof_root *root);

/* Returns the object whose variables the node holds, or 0. Only other runtimes have such tables. */
static inline uint32_t hp_namespace_owner(const struct hp_reference_table *table, uint32_t node)
{
    return (uint32_t)hp_map_get(&table->namespaces, node);
}

#endif
