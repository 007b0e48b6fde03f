/* Reads single objects, or all of them. Lookups change nothing, so any thread may make them. */
#ifndef HP_HEAP_OBJECT_H
#define HP_HEAP_OBJECT_H

#include "heap/heap.h"
#include "layout/layout.h"

/* The node of an id, or 0 where it is null or names nothing. */
HP_INLINE uint32_t hp_node(const struct hprof_heap *heap, uint64_t id)
{
    return id ? hp_ids_find(&heap->ids, id) : 0;
}

/* 0 for the virtual root. Takes two binary searches. */
static inline uint64_t hp_id(const struct hprof_heap *heap, uint32_t node)
{
    return node ? hp_ids_id(&heap->ids, node) : 0;
}

/* The bytes of all arrays of a class in a VM. */
uint64_t hp_array_bytes(const struct hprof_vm_layout *vm, const struct hp_class *cls);

/* ---- With HP_PART_SHAPES, by node ---- */

struct hp_large_size {
    uint64_t node, size;
};

/* The value in a shape that sends the reader to HP_LARGE_SIZES. */
HP_INLINE uint32_t hp_large_mark(const struct hprof_heap *heap)
{
    return (1u << heap->size_bits) - 1;
}

/* A shape holds 1 + the index of the class; class objects have one index past the last. */
HP_INLINE uint32_t hp_shape_index(const struct hprof_heap *heap, uint32_t node)
{
    return (HP_COLUMN(heap, HP_SHAPES, uint32_t)[node] >> heap->size_bits) - 1;
}

HP_INLINE const struct hp_class *hp_class_of(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t index = hp_shape_index(heap, node);
    return index < heap->class_count ? &heap->classes[index] : heap->mirror_class;
}

/* The class that the node itself is, or null. */
static inline const struct hp_class *hp_as_class(const struct hprof_heap *heap, uint32_t node)
{
    return hp_shape_index(heap, node) == heap->class_count
               ? hp_class_in(&heap->class_by_id, hp_id(heap, node))
               : NULL;
}

uint64_t hp_large_size(const struct hprof_heap *heap, uint32_t node);

HP_INLINE uint64_t hp_shallow(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t size = HP_COLUMN(heap, HP_SHAPES, uint32_t)[node] & hp_large_mark(heap);
    return HP_LIKELY(size != hp_large_mark(heap)) ? size : hp_large_size(heap, node);
}

/* ---- An object's record ---- */

struct hp_object {
    uint64_t id, offset;
    uint64_t length; /* of the record, with its helper arrays */
    const struct hp_class *cls;
    const struct hp_class *as_class;
    const uint8_t
        *data;      /* packed fields or elements; null for a class, or where they are left out */
    uint32_t count; /* an instance's packed bytes, or an array's elements */
    struct hp_extras extras;
};

/* Decodes the sub-record at an offset where the census found one. False where it is no object. */
bool hp_object_at(const struct hprof_heap *heap, uint64_t offset, struct hp_object *object);
bool hp_object_within(const struct hprof_heap *heap, const uint8_t *at, uint64_t room,
                      struct hp_object *object);
/* With HP_PART_OFFSETS. Both are false for none, so hp_node() and null references can be passed. */
bool hp_object_of(const struct hprof_heap *heap, uint32_t node, struct hp_object *object);
bool hp_object_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_object *object);

uint64_t hp_object_size(const struct hprof_heap *heap, const struct hp_object *object);
/* The bits in a slot of the object's class, zero-extended. False where it has no such field. */
bool hp_object_read(const struct hprof_heap *heap, const struct hp_object *object,
                    struct hp_slot slot, uint64_t *value);
/* As above by name, which is slower. */
bool hp_object_field(const struct hprof_heap *heap, const struct hp_object *object,
                     const char *name, uint64_t *value);
/* With HP_PART_OFFSETS: the object that a reference field leads to. `target` may be `object`. */
bool hp_object_follow(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name, struct hp_object *target);

/* Runs on the heap's threads, as a hp_task_fn does. */
typedef bool hp_object_fn(void *context, const struct hp_object *object, unsigned worker,
                          struct hprof_error *error);

/*
 * A pass over the file that visits each object whose class is `chosen`, by index; null means all.
 * Where ids repeat, it visits every record, on one thread and in file order.
 */
bool hp_each_object(struct hprof_heap *heap, const char *phase, const bool *chosen,
                    hp_object_fn *visit, void *context);

/* Runs `task` for each of HP_PIECES under the same rule, with progress, releasing what is read. */
typedef bool hp_run_fn(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                       struct hprof_error *error);
bool hp_each_run(struct hprof_heap *heap, const char *phase, hp_run_fn *task, void *context);

#endif
