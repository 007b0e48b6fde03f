/*
 * The model of a heap: classes with fields, objects, the edges between them, and roots.
 *
 * The dump stays mapped, and the model is a thin layer over its bytes. Classes are the only thing
 * that is decoded ahead of time. An object is decoded from its record whenever it is needed
 * (object.h), and its references are read with a cursor (edge.h).
 *
 * Every object, class objects included, is a *node* with a number from 1 up, in the order of their
 * ids (ids.h). Node 0 is the virtual root, and it also means "none" where a function looks one up.
 * Whatever is derived for each node, such as its offset or its dominator, belongs to index/.
 *
 * load/ fills the model when the heap is opened. After that it does not change, so any thread may
 * read it. The exceptions are the cache of decoded names, which names.h describes, and the inferred
 * edges, which the index sets once.
 *
 * A function that returns bool has set heap->error where it returns false, unless its name asks a
 * question or its comment says otherwise.
 */
#ifndef HP_MODEL_HEAP_H
#define HP_MODEL_HEAP_H

#include "base/saturated.h"
#include "model/class.h"
#include "model/file.h"
#include "model/ids.h"
#include "model/inferred.h"
#include "store/numbers.h"

#include <hprof/heap.h>

/* Who wrote the dump, or the one that it was rewritten from. */
enum hp_dialect {
    HP_DIALECT_HOTSPOT,
    HP_DIALECT_SERVICEABILITY, /* This is jhsdb jmap. */
    HP_DIALECT_AGENT,          /* This is the hprof agent of JDK 8 and before. */
    HP_DIALECT_ANDROID,
    HP_DIALECT_GRAALVM,
    HP_DIALECT_RUNTIME, /* This is a runtime that links our writer. */
};

struct hprof_heap {
    /* These are the resources of all work on the heap. */
    struct hprof_heap_options options; /* Its pointers lead to our own copies. */
    struct hprof_error error;
    struct hp_work work;
    struct hp_store store;
    struct hp_arena arena;

    /* These say what the dump holds. */
    struct hp_file file;
    struct hp_class_table classes;
    struct hp_ids ids;
    enum hp_dialect dialect;
    struct hprof_vm_layout vm;
    struct hprof_summary summary;
    struct hp_inferred_edges inferred;

    /* Each of these belongs to the module of the same name. */
    struct hp_names *names;
    struct hp_mapping *mapping; /* It is null unless the caller gave one. */
    struct hp_metadata *metadata;
    struct hp_defects *defects;
    struct hp_sizes *sizes;
    struct hp_index *index;
};

/* Loops over the classes in the order of their indexes. */
#define HP_FOR_EACH_CLASS(cls, heap)                      \
    for (struct hp_class * (cls) = (heap)->classes.items; \
         (cls) < (heap)->classes.items + (heap)->classes.count; (cls)++)

/* Returns the node of an id, or 0 where the id is null or names nothing. */
HP_INLINE uint32_t hp_node(const struct hprof_heap *heap, uint64_t id)
{
    return id ? hp_ids_find(&heap->ids, id) : 0;
}

/* Returns the id of a node, or 0 for the virtual root. This takes two binary searches. */
static inline uint64_t hp_id(const struct hprof_heap *heap, uint32_t node)
{
    return node ? hp_ids_id(&heap->ids, node) : 0;
}

/* Both return memory that lives as long as the heap, or null. Allocated memory is zeroed. */
void *hp_heap_alloc(struct hprof_heap *heap, size_t size);
const char *hp_heap_strdup(struct hprof_heap *heap, const char *text);

/* Sets the heap's error to "out of memory", and is false. */
#define hp_no_memory(heap) hp_fail_memory(&(heap)->error)

/* Makes a zeroed array of `count` items, in a file if it does not fit the memory budget. */
static inline bool hp_heap_array(struct hprof_heap *heap, struct hp_array *array, uint64_t count,
                                 size_t item_size)
{
    return hp_array_make(&heap->store, array, count * item_size, &heap->error);
}

/* Puts a container under the memory budget. Only the thread that owns the heap may fill it. */
static inline struct hp_backing hp_heap_backing(struct hprof_heap *heap)
{
    return (struct hp_backing){&heap->store, &heap->error};
}

/* Makes a zeroed array with an item for each node, most of which will be written. */
static inline bool hp_heap_node_array(struct hprof_heap *heap, struct hp_array *array,
                                      size_t item_size)
{
    if (!hp_heap_array(heap, array, heap->ids.nodes, item_size))
        return false;
    hp_array_populate(array, &heap->work);
    return true;
}

/* No set of nodes has more bytes than this, even with one more for each node. */
static inline uint64_t hp_max_size(const struct hprof_heap *heap)
{
    return hp_saturated_sum(heap->summary.bytes, heap->ids.nodes);
}

/* Makes a zeroed array with a number of bytes for each node. hp_sizes_in() gives access to it. */
static inline bool hp_heap_sizes(struct hprof_heap *heap, struct hp_array *array)
{
    return hp_heap_node_array(heap, array, hp_number_size(hp_max_size(heap)));
}

static inline struct hp_numbers hp_sizes_in(const struct hprof_heap *heap,
                                            const struct hp_array *array)
{
    return hp_numbers_in(array, hp_max_size(heap));
}

/* Makes an empty set with one bit for each node. */
static inline bool hp_heap_node_set(struct hprof_heap *heap, struct hp_array *array)
{
    return hp_heap_array(heap, array, hp_bits_bytes(heap->ids.nodes), 1);
}

static inline bool hp_heap_copy_node_set(struct hprof_heap *heap, struct hp_array *array,
                                         const uint64_t *nodes)
{
    if (!hp_heap_node_set(heap, array))
        return false;
    memcpy(array->data, nodes, array->bytes);
    return true;
}

#endif
