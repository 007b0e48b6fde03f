/* The iterators over what a heap, a class or an object consists of. */
#include "analysis/object_model/iterator.h"
#include "index/instances.h"
#include "index/statics.h"
#include "java/collection.h"
#include "model/class_glob.h"

/* ---- Classes ---- */

struct class_iterator {
    struct hprof_iterator base;
    uint32_t next;
    bool selected[];
};

static bool next_class(void *self, struct hprof_item *item)
{
    struct class_iterator *iterator = self;
    const struct hp_class_table *classes = &iterator->base.heap->classes;
    while (iterator->next < classes->count && !iterator->selected[iterator->next])
        iterator->next++;
    if (iterator->next == classes->count)
        return false;
    item->cls = &classes->items[iterator->next++].public;
    return true;
}

struct hprof_iterator *hprof_heap_iterate_classes(struct hprof_heap *heap, const char *class_glob,
                                                  struct hprof_error *error)
{
    struct class_iterator *iterator = hp_iterator_create(
        heap, sizeof *iterator + heap->classes.count * sizeof(bool), next_class, error);
    if (!iterator)
        return NULL;
    memset(iterator->selected, true, heap->classes.count * sizeof(bool));
    if (!class_glob || hp_select_classes(heap, class_glob, iterator->selected, error))
        return &iterator->base;
    hprof_iterator_close(&iterator->base);
    return NULL;
}

/* ---- Instances ---- */

struct instance_iterator {
    struct hprof_iterator base;
    const struct hp_class *ancestor;
    uint32_t next_class, end_class; /* The classes with these indexes are still to be tried. */
    struct hp_node_list left;
};

static bool next_subclass(struct instance_iterator *iterator)
{
    const struct hprof_heap *heap = iterator->base.heap;
    while (iterator->next_class < iterator->end_class) {
        const struct hp_class *cls = &heap->classes.items[iterator->next_class++];
        struct hp_node_list instances = hp_instances_of(heap, cls);
        if (instances.count && hp_class_extends(cls, iterator->ancestor)) {
            iterator->left = instances;
            return true;
        }
    }
    return false;
}

/* As in the histogram, a runtime's class that takes no room in its heap is not an instance. */
static bool is_counted(const struct hprof_heap *heap, struct hprof_handle object)
{
    return heap->file.bytes[object.opaque] != HP_SUB_CLASS ||
           hp_class_in(&heap->classes.by_id, object.id)->mirror_size;
}

static bool next_instance(void *self, struct hprof_item *item)
{
    struct instance_iterator *iterator = self;
    while (iterator->left.count || next_subclass(iterator)) {
        iterator->left.count--;
        item->object = hp_handle_of(iterator->base.heap, *iterator->left.nodes++);
        if (item->object.cls && is_counted(iterator->base.heap, item->object))
            return true;
    }
    return false;
}

struct hprof_iterator *hprof_class_iterate_instances(const struct hprof_class *cls,
                                                     bool with_subclasses,
                                                     struct hprof_error *error)
{
    if (!cls) {
        hp_reject_null("class", error);
        return NULL;
    }
    struct hprof_heap *heap = hp_heap_of(cls);
    if (hp_index_require_shared(heap, error, &hp_instances_part))
        return NULL;
    struct instance_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, next_instance, error);
    if (!iterator)
        return NULL;
    iterator->ancestor = hp_class_from(cls);
    iterator->next_class = with_subclasses ? 0 : iterator->ancestor->index;
    iterator->end_class = with_subclasses ? heap->classes.count : iterator->next_class + 1;
    return &iterator->base;
}

/* ---- Instances in file order ---- */

/* Each record's length depends on the one before, so the scan would otherwise wait for memory. */
#define PREFETCH_DISTANCE 2048

struct scan_iterator {
    struct hprof_iterator base;
    const struct hp_class *cls;
    size_t next_task;
    struct hp_span span; /* Its `begin` is the next sub-record. */
};

/* Moves on to the next segment, and gives back the pages of a task that is done. */
static bool next_segment(struct scan_iterator *iterator)
{
    const struct hp_file *file = &iterator->base.heap->file;
    if (hp_span_advance(&iterator->span, file->bytes))
        return true;
    if (iterator->next_task == file->task_count)
        return false;
    if (iterator->next_task)
        hp_source_release(&file->reader->source, file->tasks[iterator->next_task - 1].begin,
                          iterator->span.end);
    iterator->span = file->tasks[iterator->next_task++];
    return true;
}

static bool next_in_segment(struct scan_iterator *iterator, struct hprof_item *item)
{
    const struct hprof_heap *heap = iterator->base.heap;
    const uint8_t *at = heap->file.bytes + iterator->span.begin;
    const uint8_t *end = heap->file.bytes + iterator->span.segment_end;
    for (uint64_t length; at < end; at += length) {
        uint64_t room = (uint64_t)(end - at);
        __builtin_prefetch(at + hp_min(room, PREFETCH_DISTANCE));
        length = hp_subrecord_length(at, room, heap->file.id_size);
        if (length > room)
            break;
        const struct hp_class *cls = hp_record_class(heap, at);
        /* An instance with extras is always decoded, so that its helper arrays are skipped. */
        if (cls != iterator->cls && !(cls && cls->extras))
            continue;
        struct hp_object object = {.length = length, .cls = cls};
        hp_object_decode(heap, at, room, &object);
        length = object.length;
        struct hprof_handle handle = {object.id, &cls->public, object.offset};
        if (cls == iterator->cls && hp_is_first_record(heap, &object) && is_counted(heap, handle)) {
            iterator->span.begin = object.offset + length;
            item->object = handle;
            return true;
        }
    }
    return false;
}

static bool next_scanned(void *self, struct hprof_item *item)
{
    while (!next_in_segment(self, item))
        if (!next_segment(self))
            return false;
    return true;
}

struct hprof_iterator *hprof_class_scan_instances(const struct hprof_class *cls,
                                                  struct hprof_error *error)
{
    if (!cls) {
        hp_reject_null("class", error);
        return NULL;
    }
    struct hprof_heap *heap = hp_heap_of(cls);
    /* Only the offsets tell which of several records with one id is the object. */
    if (heap->ids.has_duplicates && hp_index_require_shared(heap, error, &hp_offsets_part))
        return NULL;
    struct scan_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, next_scanned, error);
    if (!iterator)
        return NULL;
    iterator->cls = hp_class_from(cls);
    return &iterator->base;
}

/* ---- Statics ---- */

struct static_iterator {
    struct hprof_iterator base;
    struct hp_static_fields left;
};

static void set_value(const struct hprof_heap *heap, enum hprof_type type, uint64_t bits,
                      struct hprof_item *item)
{
    item->value = hp_datum(heap, type, bits);
    if (type == HPROF_TYPE_OBJECT)
        item->object = item->value.as.object;
}

static bool next_static(void *self, struct hprof_item *item)
{
    struct static_iterator *iterator = self;
    if (!iterator->left.count)
        return false;
    iterator->left.count--;
    const struct hp_static_field *field = iterator->left.items++;
    item->field = &field->public;
    set_value(iterator->base.heap, field->public.type, field->value, item);
    return true;
}

struct hprof_iterator *hprof_class_iterate_statics(const struct hprof_class *cls,
                                                   struct hprof_error *error)
{
    if (!cls) {
        hp_reject_null("class", error);
        return NULL;
    }
    struct hprof_heap *heap = hp_heap_of(cls);
    if (hp_index_require_shared(heap, error, &hp_offsets_part, &hp_statics_part))
        return NULL;
    struct static_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, next_static, error);
    if (!iterator)
        return NULL;
    iterator->left = hp_statics_of(heap, hp_class_from(cls));
    return &iterator->base;
}

/* ---- Fields ---- */

struct field_iterator {
    struct hprof_iterator base;
    struct hp_object object; /* It is all zeros where only the declarations are wanted. */
    struct hp_field_cursor fields;
};

static bool next_field(void *self, struct hprof_item *item)
{
    struct field_iterator *iterator = self;
    struct hp_slot slot;
    if (!hp_fields_next(&iterator->fields, &slot))
        return false;
    item->field = &slot.field->public;
    uint64_t bits;
    if (iterator->object.cls && hp_object_read(iterator->base.heap, &iterator->object, slot, &bits))
        set_value(iterator->base.heap, slot.type, bits, item);
    return true;
}

struct hprof_iterator *hprof_object_iterate_fields(struct hprof_handle handle,
                                                   struct hprof_error *error)
{
    struct hp_object object;
    if (hp_handle_decode(handle, &object, error))
        return NULL;
    struct field_iterator *iterator =
        hp_iterator_create(object.cls->heap, sizeof *iterator, next_field, error);
    if (!iterator)
        return NULL;
    iterator->object = object;
    iterator->fields = hp_fields_of(handle.cls->element_type ? NULL : object.cls);
    return &iterator->base;
}

struct hprof_iterator *hprof_class_iterate_fields(const struct hprof_class *cls,
                                                  struct hprof_error *error)
{
    if (!cls) {
        hp_reject_null("class", error);
        return NULL;
    }
    struct field_iterator *iterator =
        hp_iterator_create(hp_heap_of(cls), sizeof *iterator, next_field, error);
    if (!iterator)
        return NULL;
    iterator->fields = hp_fields_of(cls->element_type ? NULL : hp_class_from(cls));
    return &iterator->base;
}

/* ---- Elements and entries ---- */

struct entry_iterator {
    struct hprof_iterator base;
    uint64_t index;
    struct hp_object array;
    struct hp_entry_cursor entries;
};

static bool next_element(void *self, struct hprof_item *item)
{
    struct entry_iterator *iterator = self;
    const struct hprof_heap *heap = iterator->base.heap;
    const struct hp_object *array = &iterator->array;
    if (iterator->index == array->count)
        return false;
    item->index = iterator->index++;
    if (array->data)
        set_value(heap, array->cls->public.element_type, hp_array_element(heap, array, item->index),
                  item);
    return true;
}

static bool next_entry(void *self, struct hprof_item *item)
{
    struct entry_iterator *iterator = self;
    struct hp_entry entry;
    if (!hp_entries_next(&iterator->entries, &entry))
        return false;
    item->index = iterator->index++;
    item->has_key = entry.has_key;
    item->key = hp_handle_with_id(iterator->base.heap, entry.key);
    set_value(iterator->base.heap, HPROF_TYPE_OBJECT, entry.value, item);
    return true;
}

struct hprof_iterator *hprof_object_iterate_entries(struct hprof_handle handle,
                                                    struct hprof_error *error)
{
    struct hp_object object;
    if (hp_handle_decode(handle, &object, error))
        return NULL;
    const struct hprof_heap *heap = object.cls->heap;
    bool is_array = handle.cls->element_type;
    struct entry_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, is_array ? next_element : next_entry, error);
    if (!iterator)
        return NULL;
    iterator->array = object;
    if (is_array || hp_entries_begin(&iterator->entries, heap, &object, UINT64_MAX))
        return &iterator->base;
    hprof_iterator_close(&iterator->base);
    (void)hp_reject_kind(handle, "an array or a known collection", error);
    return NULL;
}
