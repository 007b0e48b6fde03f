/*
 * Decodes an object from its record, and reads its fields. Nothing here changes the heap, so any
 * thread may call it, and a false result only means that there is no such object or field. To find
 * an object by its id or node, see index/offsets.h.
 */
#ifndef HP_MODEL_OBJECT_H
#define HP_MODEL_OBJECT_H

#include "layout/layout.h"
#include "model/extras.h"
#include "model/heap.h"

struct hp_object {
    uint64_t id, offset;
    uint64_t length; /* This is the length of the record with its helper arrays. */
    const struct hp_class *cls;
    const struct hp_class *as_class; /* It is null unless the object is itself a class. */
    /* These are its packed fields or its elements. It is null where the dump has none. */
    const uint8_t *data;
    uint32_t count; /* This counts an instance's packed bytes, or an array's elements. */
    struct hp_extras extras;
};

/* Returns the class of the object in a whole sub-record, or null where that is not an object. */
HP_INLINE const struct hp_class *hp_record_class(const struct hprof_heap *heap, const uint8_t *at)
{
    const struct hp_class_table *classes = &heap->classes;
    unsigned id_size = heap->file.id_size;
    if (*at == HP_SUB_INSTANCE)
        return hp_class_in(&classes->of_instances,
                           hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size));
    if (*at == HP_SUB_OBJECT_ARRAY)
        return hp_class_in(&classes->of_arrays, hp_load_id(at + HP_ARRAY_CLASS(id_size), id_size));
    if (hp_tag_is_array(*at))
        return classes->of_primitives[at[HP_ARRAY_CLASS(id_size)]];
    if (*at != HP_SUB_CLASS)
        return NULL;
    const struct hp_class *itself = hp_class_in(&classes->by_id, hp_load_id(at + 1, id_size));
    return itself && itself->record ? classes->mirror : NULL;
}

/* Completes an object whose `cls` and `length` are set. `room` bytes can be read at `at`. */
void hp_object_decode(const struct hprof_heap *heap, const uint8_t *at, uint64_t room,
                      struct hp_object *object);
/* Decodes a sub-record. Even where that is not an object, `length` is set. */
bool hp_object_within(const struct hprof_heap *heap, const uint8_t *at, uint64_t room,
                      struct hp_object *object);
/* Decodes the sub-record at an offset where the scan found one. */
bool hp_object_at(const struct hprof_heap *heap, uint64_t offset, struct hp_object *object);

uint64_t hp_object_size(const struct hprof_heap *heap, const struct hp_object *object);
/* Returns the bytes that all arrays of a class take in a VM. */
uint64_t hp_array_bytes(const struct hprof_vm_layout *vm, const struct hp_class *cls);

/* Reads the bits in a slot of the object's class, zero-extended. */
bool hp_object_read(const struct hprof_heap *heap, const struct hp_object *object,
                    struct hp_slot slot, uint64_t *value);
/* Reads the nearest field of this name, which is slower. */
bool hp_object_field(const struct hprof_heap *heap, const struct hp_object *object,
                     const char *name, uint64_t *value);

/* Reads an element of an array that has data. The caller checks the bound. */
static inline uint64_t hp_array_element(const struct hprof_heap *heap,
                                        const struct hp_object *array, uint64_t index)
{
    unsigned width = hp_type_width(array->cls->public.element_type, heap->file.id_size);
    return hp_load(array->data + index * width, width);
}

/* These interpret the zero-extended bits of a primitive. A char is the only unsigned type. */
int64_t hp_integer_value(enum hprof_type type, uint64_t bits);
double hp_real_value(enum hprof_type type, uint64_t bits);

#endif
