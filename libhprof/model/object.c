#include "model/object.h"

#include "base/saturated.h"
#include "store/bits.h"

void hp_object_decode(const struct hprof_heap *heap, const uint8_t *at, uint64_t room,
                      struct hp_object *object)
{
    unsigned id_size = heap->file.id_size;
    object->id = hp_load_id(at + 1, id_size);
    object->offset = (uint64_t)(at - heap->file.bytes);
    if (*at == HP_SUB_CLASS) {
        object->as_class = hp_class_in(&heap->classes.by_id, object->id);
    } else if (*at == HP_SUB_INSTANCE) {
        object->data = at + HP_INSTANCE_DATA(id_size);
        object->count = hp_load32(at + HP_INSTANCE_LENGTH(id_size));
        if (object->cls->extras)
            object->length =
                hp_read_extras(at, room, id_size, object->cls->extras, &object->extras);
    } else {
        object->count = hp_load32(at + HP_ARRAY_LENGTH(id_size));
        if (*at != HP_SUB_PRIMITIVE_NODATA)
            object->data = at + (*at == HP_SUB_OBJECT_ARRAY ? HP_OBJECT_ARRAY_DATA(id_size)
                                                            : HP_PRIMITIVE_ARRAY_DATA(id_size));
    }
}

bool hp_object_within(const struct hprof_heap *heap, const uint8_t *at, uint64_t room,
                      struct hp_object *object)
{
    uint64_t length = hp_subrecord_length(at, room, heap->file.id_size);
    const struct hp_class *cls = length <= room ? hp_record_class(heap, at) : NULL;
    *object = (struct hp_object){.length = length, .cls = cls};
    if (cls)
        hp_object_decode(heap, at, room, object);
    return cls;
}

bool hp_object_at(const struct hprof_heap *heap, uint64_t offset, struct hp_object *object)
{
    return hp_object_within(heap, heap->file.bytes + offset,
                            heap->file.reader->source.length - offset, object);
}

static uint64_t array_size(const struct hprof_heap *heap, const struct hp_object *array)
{
    enum hprof_type type = array->cls->public.element_type;
    if (array->cls->sized_singly && hp_bit(heap->classes.inline_arrays, hp_node(heap, array->id)))
        return hp_align((uint64_t)array->count * hp_type_width(type, 0), heap->vm.alignment);
    return hp_layout_array_size(&heap->vm, type, array->count);
}

uint64_t hp_object_size(const struct hprof_heap *heap, const struct hp_object *object)
{
    const struct hp_class *cls = object->cls;
    if (object->as_class)
        return object->as_class->mirror_size;
    if (cls->public.element_type)
        return array_size(heap, object);
    if (cls->extras >> HP_EXTRA_SIZE & 1)
        return object->extras.size;
    if (cls->flat_size && hp_id_is_flat(object->id))
        return cls->flat_size;
    uint64_t single = cls->sized_singly ? hp_map_get(&heap->classes.object_sizes, object->id) : 0;
    return single ? single : cls->public.instance_size;
}

uint64_t hp_array_bytes(const struct hprof_vm_layout *vm, const struct hp_class *cls)
{
    enum hprof_type type = cls->public.element_type;
    uint64_t width = hp_type_width(type, vm->reference);
    uint64_t bytes = hp_saturated_product(cls->elements, width);
    for (uint64_t length = 0; cls->residues && length < HP_MAX_ALIGNMENT; length++) {
        uint64_t overhead = hp_layout_array_size(vm, type, length) - length * width;
        bytes = hp_saturated_sum(bytes, cls->residues[length] * overhead);
    }
    return bytes;
}

bool hp_object_read(const struct hprof_heap *heap, const struct hp_object *object,
                    struct hp_slot slot, uint64_t *value)
{
    unsigned width = hp_type_width(slot.type, heap->file.id_size);
    if (!width || object->cls->public.element_type || slot.offset + width > object->count)
        return false;
    *value = hp_load(object->data + slot.offset, width);
    return true;
}

bool hp_object_field(const struct hprof_heap *heap, const struct hp_object *object,
                     const char *name, uint64_t *value)
{
    return hp_object_read(heap, object, hp_class_slot(object->cls, NULL, name), value);
}

int64_t hp_integer_value(enum hprof_type type, uint64_t bits)
{
    uint64_t sign = type == HPROF_TYPE_CHAR ? 0 : 1ull << (8 * hp_type_width(type, 8) - 1) % 64;
    return (int64_t)((bits ^ sign) - sign);
}

double hp_real_value(enum hprof_type type, uint64_t bits)
{
    float narrow;
    double wide;
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type == HPROF_TYPE_FLOAT ? narrow : wide;
}
