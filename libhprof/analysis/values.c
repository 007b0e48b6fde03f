/* Reads an object's fields and elements as values for the caller to show. */
#include "analysis/query.h"
#include "base/system.h"
#include "index/offsets.h"
#include "index/tree.h"
#include "java/collection.h"
#include "java/edge_name.h"
#include "java/label.h"
#include "model/class_table.h"

#define MAX_TEXT_SIZE (1 << 20)

struct value_reader {
    struct hprof_heap *heap;
    struct hp_object object;
    hprof_value_fn *visit;
    void *context;
    char *text; /* It has MAX_TEXT_SIZE bytes. */
};

/* Returns `out`, or null where the id names nothing. */
static const struct hprof_object *describe(const struct hprof_heap *heap, uint64_t id,
                                           struct hprof_object *out)
{
    uint32_t node = hp_node(heap, id);
    if (!node)
        return NULL;
    *out = hp_describe(heap, node);
    return out;
}

/* A scalar replaces the id as the value's text. Any other object may get a label. */
static void add_target_text(const struct value_reader *reader, const struct hp_object *target,
                            struct hprof_value *value, char label[HP_LABEL_SIZE])
{
    const struct hprof_heap *heap = reader->heap;
    bool is_instance = !target->as_class && !target->cls->public.element_type;
    struct hp_string string;
    if (!is_instance || !hp_scalar_text(heap, target, label)) {
        value->label = hp_label(heap, target, label) ? label : NULL;
    } else if (hp_string_of(heap, target, &string)) {
        hp_string_text(&string, reader->text, MAX_TEXT_SIZE);
        value->is_string = *label == '"';
    } else {
        value->text = label;
    }
}

static bool emit(const struct value_reader *reader, const char *name, enum hprof_type type,
                 uint64_t bits, uint64_t key_id)
{
    const struct hprof_heap *heap = reader->heap;
    struct hprof_object object, key;
    struct hprof_value value = {name, type, bits, .text = reader->text,
                                .key = describe(heap, key_id, &key)};
    struct hp_object target;
    char label[HP_LABEL_SIZE];
    hp_primitive_text(type, bits, reader->text);
    if (type != HPROF_TYPE_OBJECT && heap->file.redacted)
        value.text = NULL;
    if (type == HPROF_TYPE_OBJECT && hp_object_with_id(heap, bits, &target)) {
        value.object = describe(heap, bits, &object);
        add_target_text(reader, &target, &value, label);
    }
    return reader->visit(reader->context, &value);
}

/* The edge supplies the value's name. Its target has the bits, which may be a primitive's. */
static bool emit_edge(const struct value_reader *reader, const struct hp_edge *edge,
                      enum hprof_type type)
{
    char name[HP_LABEL_SIZE];
    if (!hp_edge_name(reader->heap, edge, false, name))
        return false;
    uint64_t key_id = edge->kind == HPROF_VIA_VALUE ? edge->name_id : 0;
    return emit(reader, name, type, edge->target, key_id);
}

static void read_itself(const struct value_reader *reader)
{
    emit(reader, NULL, HPROF_TYPE_OBJECT, reader->object.id, 0);
}

/* ---- Fields ---- */

static bool read_statics(const struct value_reader *reader)
{
    struct hprof_record record;
    hp_class_record(reader->heap, reader->object.as_class, &record);
    for (struct hprof_member member; hprof_members_next(&record.as.class_dump.statics, &member);) {
        struct hp_edge edge = {HPROF_VIA_STATIC, member.value, .declarer = reader->object.as_class,
                               .name_id = member.name_id};
        if (!emit_edge(reader, &edge, member.type))
            return false;
    }
    return true;
}

static bool read_instance(const struct value_reader *reader)
{
    struct hp_field_cursor fields = hp_fields_of(reader->object.cls);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);) {
        uint64_t bits;
        if (!hp_object_read(reader->heap, &reader->object, slot, &bits))
            continue;
        if (!emit(reader, slot.field->public.name, slot.type, bits, 0))
            return false;
    }
    return true;
}

/* Emits the references that no field declares: an object's attributes, or a class's loader. */
static void read_undeclared(const struct value_reader *reader)
{
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, reader->heap, &reader->object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
        bool is_undeclared = edge.kind == HPROF_VIA_ATTRIBUTE || edge.kind > HPROF_VIA_CLASS;
        if (is_undeclared && !emit_edge(reader, &edge, HPROF_TYPE_OBJECT))
            return;
    }
}

static void read_fields(const struct value_reader *reader)
{
    if (reader->object.cls->public.element_type)
        return;
    if (reader->object.as_class ? read_statics(reader) : read_instance(reader))
        read_undeclared(reader);
}

/* ---- Elements ---- */

static void read_entries(const struct value_reader *reader)
{
    struct hp_entry_cursor entries;
    if (!hp_entries_begin(&entries, reader->heap, &reader->object, UINT64_MAX))
        return;
    struct hp_entry entry;
    for (uint64_t i = 0; hp_entries_next(&entries, &entry); i++) {
        struct hp_edge edge = {entry.has_key ? HPROF_VIA_VALUE : HPROF_VIA_ELEMENT, entry.value,
                               .index = i, .name_id = entry.key};
        if (!emit_edge(reader, &edge, HPROF_TYPE_OBJECT))
            return;
    }
}

static void read_elements(const struct value_reader *reader)
{
    const struct hp_object *object = &reader->object;
    enum hprof_type type = object->cls->public.element_type;
    if (!type) {
        read_entries(reader);
        return;
    }
    for (uint64_t i = 0; object->data && i < object->count; i++) {
        struct hp_edge edge = {HPROF_VIA_ELEMENT, hp_array_element(reader->heap, object, i),
                               .index = i};
        if (!emit_edge(reader, &edge, type))
            return;
    }
}

static bool open_reader(struct value_reader *reader, uint64_t id)
{
    struct hprof_heap *heap = reader->heap;
    uint32_t node;
    if (!hp_query_node(heap, id, &node))
        return false;
    if (!hp_index_require(heap, &hp_dominators_part, &hp_offsets_part))
        return false;
    reader->text = hp_malloc(MAX_TEXT_SIZE);
    if (!reader->text)
        return hp_no_memory(heap);
    return hp_object_of(heap, node, &reader->object);
}

static enum hprof_status read_object(struct hprof_heap *heap, uint64_t id,
                                     void (*read_values)(const struct value_reader *reader),
                                     hprof_value_fn *visit, void *context)
{
    struct value_reader reader = {heap, .visit = visit, .context = context};
    hp_query_reset(heap);
    if (open_reader(&reader, id))
        read_values(&reader);
    free(reader.text);
    return heap->error.status;
}

enum hprof_status hprof_heap_value(struct hprof_heap *heap, uint64_t id, hprof_value_fn *visit,
                                   void *context)
{
    return read_object(heap, id, read_itself, visit, context);
}

enum hprof_status hprof_heap_fields(struct hprof_heap *heap, uint64_t id, hprof_value_fn *visit,
                                    void *context)
{
    return read_object(heap, id, read_fields, visit, context);
}

enum hprof_status hprof_heap_elements(struct hprof_heap *heap, uint64_t id, hprof_value_fn *visit,
                                      void *context)
{
    return read_object(heap, id, read_elements, visit, context);
}
