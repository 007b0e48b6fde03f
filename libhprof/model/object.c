#include "heap/object.h"

uint64_t hp_large_size(const struct hprof_heap *heap, uint32_t node)
{
    const struct hp_large_size *sizes = HP_COLUMN(heap, HP_LARGE_SIZES, struct hp_large_size);
    uint64_t count = HP_LENGTH(heap, HP_LARGE_SIZES, struct hp_large_size);
    return sizes[hp_count_below(sizes, count, sizeof *sizes, node)].size;
}

HP_INLINE const struct hp_class *class_of_record(const struct hprof_heap *heap, const uint8_t *at)
{
    unsigned id_size = heap->id_size;
    if (*at == HP_SUB_INSTANCE)
        return hp_class_in(&heap->class_of_instances,
                           hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size));
    if (*at == HP_SUB_OBJECT_ARRAY)
        return hp_class_in(&heap->class_of_arrays,
                           hp_load_id(at + HP_ARRAY_CLASS(id_size), id_size));
    if (hp_tag_is_array(*at))
        return heap->class_of_primitives[at[HP_ARRAY_CLASS(id_size)]];
    const struct hp_class *itself =
        *at == HP_SUB_CLASS ? hp_class_in(&heap->class_by_id, hp_load_id(at + 1, id_size)) : NULL;
    return itself && itself->record ? heap->mirror_class : NULL;
}

/* Completes an object whose class and length are set. */
static void decode(const struct hprof_heap *heap, const uint8_t *at, uint64_t room,
                   struct hp_object *object)
{
    unsigned id_size = heap->id_size;
    object->id = hp_load_id(at + 1, id_size);
    object->offset = (uint64_t)(at - heap->bytes);
    if (*at == HP_SUB_CLASS) {
        object->as_class = hp_class_in(&heap->class_by_id, object->id);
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
    uint64_t length = hp_subrecord_length(at, room, heap->id_size);
    const struct hp_class *cls = length <= room ? class_of_record(heap, at) : NULL;
    *object = (struct hp_object){.length = length, .cls = cls};
    if (cls)
        decode(heap, at, room, object);
    return cls;
}

bool hp_object_at(const struct hprof_heap *heap, uint64_t offset, struct hp_object *object)
{
    return hp_object_within(heap, heap->bytes + offset, heap->reader->source.length - offset,
                            object);
}

bool hp_object_of(const struct hprof_heap *heap, uint32_t node, struct hp_object *object)
{
    return node && hp_object_at(heap, HP_COLUMN(heap, HP_OFFSETS, uint64_t)[node], object);
}

bool hp_object_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_object *object)
{
    return hp_object_of(heap, hp_node(heap, id), object);
}

uint64_t hp_object_size(const struct hprof_heap *heap, const struct hp_object *object)
{
    const struct hp_class *cls = object->cls;
    if (object->as_class)
        return object->as_class->mirror_size;
    if (cls->public.element_type)
        return hp_layout_array_size(&heap->vm, cls->public.element_type, object->count);
    if (cls->extras >> HP_EXTRA_SIZE & 1)
        return object->extras.size;
    if (cls->flat_size && hp_id_is_flat(object->id))
        return cls->flat_size;
    uint64_t single = cls->sized_singly ? hp_map_get(&heap->single_sizes, object->id) : 0;
    return single ? single : cls->public.instance_size;
}

bool hp_object_read(const struct hprof_heap *heap, const struct hp_object *object,
                    struct hp_slot slot, uint64_t *value)
{
    unsigned width = hp_type_width(slot.type, heap->id_size);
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

bool hp_object_follow(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name, struct hp_object *target)
{
    struct hp_slot slot = hp_class_slot(object->cls, NULL, name);
    uint64_t id;
    return slot.type == HPROF_TYPE_OBJECT && hp_object_read(heap, object, slot, &id) &&
           hp_object_with_id(heap, id, target);
}

struct pass {
    struct hprof_heap *heap;
    void *context;
    hp_run_fn *task;
    hp_object_fn *visit;
    const bool *chosen;
};

static bool run_piece(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    const struct pass *pass = context;
    struct hprof_heap *heap = pass->heap;
    const struct hp_span piece = HP_COLUMN(heap, HP_PIECES, struct hp_span)[task];
    struct hp_span span = piece;
    do {
        if (!pass->task(pass->context, heap->bytes + span.begin, heap->bytes + span.segment_end,
                        worker, error))
            return false;
    } while (hp_span_advance(&span, heap->bytes));
    hp_source_release(&heap->reader->source, piece.begin, piece.end);
    return hp_work_advance(&heap->work, piece.end - piece.begin, error);
}

bool hp_each_run(struct hprof_heap *heap, const char *phase, hp_run_fn *task, void *context)
{
    unsigned threads = heap->work.threads;
    if (heap->has_duplicates)
        heap->work.threads = 1;
    bool ok = hp_work_phase(&heap->work, phase, heap->outline.heap_bytes) &&
              hp_work_run(&heap->work, HP_LENGTH(heap, HP_PIECES, struct hp_span), run_piece,
                          &(struct pass){heap, context, .task = task});
    heap->work.threads = threads;
    return ok;
}

static bool visit_run(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                      struct hprof_error *error)
{
    const struct pass *pass = context;
    const struct hprof_heap *heap = pass->heap;
    for (uint64_t length; at < end; at += length) {
        uint64_t room = (uint64_t)(end - at);
        if ((length = hp_subrecord_length(at, room, heap->id_size)) > room)
            break;
        const struct hp_class *cls = class_of_record(heap, at);
        bool wanted = cls && (!pass->chosen || pass->chosen[cls->index]);
        if (!wanted && !(cls && cls->extras))
            continue;
        struct hp_object object = {.length = length, .cls = cls};
        decode(heap, at, room, &object);
        length = object.length;
        if (wanted && !pass->visit(pass->context, &object, worker, error))
            return false;
    }
    return true;
}

bool hp_each_object(struct hprof_heap *heap, const char *phase, const bool *chosen,
                    hp_object_fn *visit, void *context)
{
    return hp_each_run(heap, phase, visit_run,
                       &(struct pass){heap, context, .visit = visit, .chosen = chosen});
}
