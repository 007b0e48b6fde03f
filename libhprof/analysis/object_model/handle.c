#include "analysis/object_model/handle.h"

#include <inttypes.h>

struct hprof_handle hp_handle_of(const struct hprof_heap *heap, uint32_t node)
{
    uint64_t offset = node ? hp_offset_of(heap, node) : 0;
    const uint8_t *at = heap->file.bytes + offset;
    const struct hp_class *cls = offset ? hp_record_class(heap, at) : NULL;
    if (!cls)
        return (struct hprof_handle){0};
    return (struct hprof_handle){hp_load_id(at + 1, heap->file.id_size), &cls->public, offset};
}

struct hprof_handle hp_handle_with_id(const struct hprof_heap *heap, uint64_t id)
{
    struct hprof_handle handle = hp_handle_of(heap, hp_node(heap, id));
    handle.id = id;
    return handle;
}

enum hprof_status hp_handle_decode_alone(struct hprof_handle handle, struct hp_object *object,
                                         struct hprof_error *error)
{
    if (handle.cls && hp_object_at(hp_heap_of(handle.cls), handle.opaque, object))
        return HPROF_OK;
    if (!handle.id)
        return hp_not_found(error, "the reference is null");
    return hp_not_found(error, "the reference leads to 0x%" PRIx64 ", which is not in the dump",
                        handle.id);
}

enum hprof_status hp_handle_decode(struct hprof_handle handle, struct hp_object *object,
                                   struct hprof_error *error)
{
    enum hprof_status status = hp_handle_decode_alone(handle, object, error);
    if (status)
        return status;
    return hp_index_require_shared(hp_heap_of(handle.cls), error, &hp_offsets_part);
}

struct hprof_datum hp_datum(const struct hprof_heap *heap, enum hprof_type type, uint64_t bits)
{
    if (type == HPROF_TYPE_OBJECT)
        return (struct hprof_datum){type, .as.object = hp_handle_with_id(heap, bits)};
    struct hprof_datum datum = {0};
    if (heap->file.redacted)
        return datum;
    datum.type = type;
    if (type == HPROF_TYPE_BOOLEAN)
        datum.as.boolean = bits;
    else if (type == HPROF_TYPE_FLOAT || type == HPROF_TYPE_DOUBLE)
        datum.as.real = hp_real_value(type, bits);
    else
        datum.as.integer = hp_integer_value(type, bits);
    return datum;
}

enum hprof_status hp_datum_read(const struct hprof_heap *heap, enum hprof_type type, uint64_t bits,
                                struct hprof_datum *out, struct hprof_error *error)
{
    *out = hp_datum(heap, type, bits);
    return out->type ? HPROF_OK : hp_reject_redacted(error);
}

enum hprof_status hp_reject_kind(struct hprof_handle object, const char *kind,
                                 struct hprof_error *error)
{
    return hp_not_found(error, "the %.200s at 0x%" PRIx64 " is not %s", object.cls->name, object.id,
                        kind);
}

enum hprof_status hp_reject_null(const char *what, struct hprof_error *error)
{
    return hp_not_found(error, "the %s is null, so an earlier call did not find it", what);
}

enum hprof_status hp_reject_redacted(struct hprof_error *error)
{
    return hp_not_found(error, "the dump is redacted, so it has no primitive values and no text");
}

enum hprof_status hp_reject_memory(struct hprof_error *error)
{
    (void)hp_fail_memory(hp_cleared(error));
    return HPROF_ERROR_MEMORY;
}
