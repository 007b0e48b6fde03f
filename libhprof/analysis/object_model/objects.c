/* Reads single objects: their fields, text, elements and sizes. */
#include "analysis/object_model/handle.h"
#include "index/tree.h"
#include "java/collection.h"
#include "java/label.h"
#include "java/values/values.h"

#include <inttypes.h>

#define MIN_LABEL_CAPACITY 4 /* The "..." that ends a cut label has to fit. */

/* ---- Fields ---- */

static enum hprof_status read_field(struct hprof_handle handle, const struct hp_object *object,
                                    const struct hprof_field *field, struct hprof_datum *out,
                                    struct hprof_error *error)
{
    const struct hprof_heap *heap = object->cls->heap;
    uint64_t bits;
    struct hp_slot slot = hp_field_slot(object->cls, (const struct hp_field *)field);
    if (hp_object_read(heap, object, slot, &bits))
        return hp_datum_read(heap, field->type, bits, out, error);
    return hp_not_found(error,
                        "the dump does not have the field '%.80s' of the %.200s at 0x%" PRIx64,
                        field->name, object->cls->public.name, handle.id);
}

enum hprof_status hprof_object_field(struct hprof_handle handle, const char *name,
                                     struct hprof_datum *out, struct hprof_error *error)
{
    *out = (struct hprof_datum){0};
    struct hp_object object;
    enum hprof_status status = hp_handle_decode(handle, &object, error);
    if (status)
        return status;
    const struct hprof_field *field;
    status = hprof_class_find_field(handle.cls, name, &field, error);
    return status ? status : read_field(handle, &object, field, out, error);
}

/*
 * Reads an integer field without decoding the object, which is most of the work of a query that
 * filters many instances. Returns false in any other case, and the caller then takes the long way.
 */
static bool read_integer(struct hprof_handle handle, const struct hprof_field *field,
                         struct hprof_datum *out)
{
    const struct hp_class *cls = hp_class_from(handle.cls);
    if (field->type < HPROF_TYPE_BYTE || !hp_class_extends(cls, hp_class_from(field->declared_by)))
        return false;
    const struct hp_file *file = &cls->heap->file;
    const uint8_t *record = file->bytes + handle.opaque;
    uint64_t offset = hp_field_slot(cls, (const struct hp_field *)field).offset;
    unsigned width = hp_type_width(field->type, file->id_size);
    uint64_t start = HP_INSTANCE_DATA(file->id_size) + offset;
    if (file->redacted || handle.opaque + start + width > file->reader->source.length)
        return false;
    if (*record != HP_SUB_INSTANCE ||
        offset + width > hp_load32(record + HP_INSTANCE_LENGTH(file->id_size)))
        return false;
    out->type = field->type;
    out->as.integer = hp_integer_value(field->type, hp_load(record + start, width));
    return true;
}

enum hprof_status hprof_object_read(struct hprof_handle handle, const struct hprof_field *field,
                                    struct hprof_datum *out, struct hprof_error *error)
{
    *out = (struct hprof_datum){0};
    if (!field)
        return hp_reject_null("field", error);
    if (field->is_static)
        return hp_reject(error, HPROF_ERROR_MISUSE, "'%.200s' is a static field", field->name);
    if (handle.cls && read_integer(handle, field, out))
        return HPROF_OK;
    struct hp_object object;
    enum hprof_status status = field->type == HPROF_TYPE_OBJECT
                                   ? hp_handle_decode(handle, &object, error)
                                   : hp_handle_decode_alone(handle, &object, error);
    if (status)
        return status;
    if (!hp_class_extends(object.cls, hp_class_from(field->declared_by)))
        return hp_not_found(error, "%.140s does not inherit the field '%.80s' of %.140s",
                            object.cls->public.name, field->name, field->declared_by->name);
    return read_field(handle, &object, field, out, error);
}

/* ---- Values ---- */

/* Decodes an object whose primitives are about to be read. */
static enum hprof_status decode_value(struct hprof_handle handle, struct hp_object *object,
                                      struct hprof_error *error)
{
    enum hprof_status status = hp_handle_decode(handle, object, error);
    if (status)
        return status;
    return object->cls->heap->file.redacted ? hp_reject_redacted(error) : HPROF_OK;
}

static bool string_text(const struct hprof_heap *heap, const struct hp_object *object,
                        struct hp_text *text)
{
    struct hp_string string;
    if (!hp_string_of(heap, object, &string))
        return false;
    hp_text_string(text, string);
    return true;
}

static enum hprof_status read_text(struct hprof_handle handle, bool must_be_string, char *out,
                                   size_t capacity, size_t *length, struct hprof_error *error)
{
    if (capacity)
        *out = '\0';
    if (length)
        *length = 0;
    struct hp_object object;
    enum hprof_status status = decode_value(handle, &object, error);
    if (status)
        return status;
    struct hp_text text = {.out = out, .capacity = capacity, .is_measured = length != NULL};
    if (must_be_string && !string_text(object.cls->heap, &object, &text))
        return hp_reject_kind(handle, "a string with its characters in the dump", error);
    if (!must_be_string && !hp_value_text(object.cls->heap, &object, &text))
        return hp_reject_kind(handle, "a value that can be read", error);
    if (length)
        *length = text.length;
    return HPROF_OK;
}

enum hprof_status hprof_object_string(struct hprof_handle handle, char *out, size_t capacity,
                                      size_t *length, struct hprof_error *error)
{
    return read_text(handle, true, out, capacity, length, error);
}

enum hprof_status hprof_object_value(struct hprof_handle handle, char *out, size_t capacity,
                                     size_t *length, struct hprof_error *error)
{
    return read_text(handle, false, out, capacity, length, error);
}

enum hprof_status hprof_object_unbox(struct hprof_handle handle, struct hprof_datum *out,
                                     struct hprof_error *error)
{
    *out = (struct hprof_datum){0};
    struct hp_object object;
    enum hprof_status status = decode_value(handle, &object, error);
    if (status)
        return status;
    enum hprof_type type;
    uint64_t bits;
    if (!hp_unbox(object.cls->heap, &object, &type, &bits))
        return hp_reject_kind(handle, "a boxed primitive", error);
    return hp_datum_read(object.cls->heap, type, bits, out, error);
}

enum hprof_status hprof_object_label(struct hprof_handle handle, char *out, size_t capacity,
                                     struct hprof_error *error)
{
    if (capacity < MIN_LABEL_CAPACITY)
        return hp_reject(error, HPROF_ERROR_MISUSE, "a label needs room for at least %d bytes",
                         MIN_LABEL_CAPACITY);
    *out = '\0';
    struct hp_object object;
    enum hprof_status status = hp_handle_decode(handle, &object, error);
    if (status)
        return status;
    char label[HP_LABEL_SIZE];
    const struct hprof_heap *heap = object.cls->heap;
    if (!(object.as_class ? hp_scalar_text(heap, &object, label) : hp_label(heap, &object, label)))
        return hp_reject_kind(handle, "of a kind that has a label", error);
    hp_append(out, capacity, "%s", label);
    return HPROF_OK;
}

/* ---- Arrays and collections ---- */

enum hprof_status hprof_object_length(struct hprof_handle handle, uint64_t *out,
                                      struct hprof_error *error)
{
    *out = HPROF_ABSENT;
    struct hp_object object;
    enum hprof_status status = hp_handle_decode(handle, &object, error);
    if (status)
        return status;
    const struct hprof_heap *heap = object.cls->heap;
    *out = handle.cls->element_type ? object.count : hp_collection_size(heap, &object);
    if (*out != HPROF_ABSENT)
        return HPROF_OK;
    struct hp_entry_cursor entries;
    if (!hp_entries_begin(&entries, heap, &object, UINT64_MAX))
        return hp_reject_kind(handle, "an array or a known collection", error);
    if (heap->file.redacted)
        return hp_reject_redacted(error);
    *out = 0;
    for (struct hp_entry entry; hp_entries_next(&entries, &entry);)
        ++*out;
    return HPROF_OK;
}

static void copy_elements(const struct hp_object *array, uint64_t first, uint64_t count, void *out)
{
    const struct hprof_heap *heap = array->cls->heap;
    enum hprof_type type = array->cls->public.element_type;
    unsigned width = hp_type_width(type, heap->file.id_size);
    if (type == HPROF_TYPE_BYTE) {
        memcpy(out, array->data + first, count);
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = hp_load(array->data + (first + i) * width, width);
        if (type == HPROF_TYPE_OBJECT)
            ((struct hprof_handle *)out)[i] = hp_handle_with_id(heap, bits);
        else if (type == HPROF_TYPE_BOOLEAN)
            ((bool *)out)[i] = bits; /* The dump may hold any byte, and a bool may not. */
        else if (width == 2)
            memcpy((char *)out + i * width, &(uint16_t){(uint16_t)bits}, width);
        else if (width == 4)
            memcpy((char *)out + i * width, &(uint32_t){(uint32_t)bits}, width);
        else
            memcpy((char *)out + i * width, &bits, width);
    }
}

enum hprof_status hprof_object_slice(struct hprof_handle handle, enum hprof_type type,
                                     uint64_t first, uint64_t count, void *out,
                                     struct hprof_error *error)
{
    struct hp_object array;
    enum hprof_status status = type == HPROF_TYPE_OBJECT ? hp_handle_decode(handle, &array, error)
                                                         : decode_value(handle, &array, error);
    if (status)
        return status;
    if (!type || handle.cls->element_type != type)
        return hp_reject_kind(handle, "an array of that type", error);
    if (first > array.count || count > array.count - first)
        return hp_not_found(error,
                            "the array has %" PRIu32 " elements, so it has no %" PRIu64
                            " from index %" PRIu64 " on",
                            array.count, count, first);
    if (!array.data)
        return hp_not_found(error, "the dump leaves out the elements of the array at 0x%" PRIx64,
                            handle.id);
    if (count)
        copy_elements(&array, first, count, out);
    return HPROF_OK;
}

/* ---- Sizes and dominators ---- */

const struct hprof_class *hprof_object_as_class(struct hprof_handle handle)
{
    struct hp_object object;
    if (hp_handle_decode_alone(handle, &object, NULL) || !object.as_class)
        return NULL;
    return &object.as_class->public;
}

uint64_t hprof_object_shallow(struct hprof_handle handle)
{
    struct hp_object object;
    if (hp_handle_decode_alone(handle, &object, NULL))
        return HPROF_ABSENT;
    return hp_object_size(object.cls->heap, &object);
}

static enum hprof_status find_in_tree(struct hprof_handle handle, struct hp_tree *tree,
                                      uint32_t *node, struct hprof_error *error)
{
    struct hp_object object;
    enum hprof_status status = hp_handle_decode(handle, &object, error);
    if (status)
        return status;
    struct hprof_heap *heap = object.cls->heap;
    status = hp_index_require_shared(heap, error, &hp_dominators_part);
    if (status)
        return status;
    *tree = hp_tree(heap);
    *node = hp_ids_find(&heap->ids, object.id);
    return hp_is_reachable(tree, *node) ? HPROF_OK : hp_reject_kind(handle, "reachable", error);
}

enum hprof_status hprof_object_retained(struct hprof_handle handle, uint64_t *out,
                                        struct hprof_error *error)
{
    struct hp_tree tree;
    uint32_t node;
    enum hprof_status status = find_in_tree(handle, &tree, &node, error);
    *out = status ? HPROF_ABSENT : hp_retained_size(&tree, node);
    return status;
}

enum hprof_status hprof_object_dominator(struct hprof_handle handle, struct hprof_handle *out,
                                         struct hprof_error *error)
{
    *out = (struct hprof_handle){0};
    struct hp_tree tree;
    uint32_t node;
    enum hprof_status status = find_in_tree(handle, &tree, &node, error);
    if (!status)
        *out = hp_handle_of(hp_heap_of(handle.cls), tree.idom[node]);
    return status;
}
