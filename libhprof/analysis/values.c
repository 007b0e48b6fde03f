/* An object's fields and elements, read as values. */
#include "analysis/query.h"
#include "base/system.h"
#include "index/offsets.h"
#include "index/tree.h"
#include "java/collection.h"
#include "java/edge_name.h"
#include "model/class_table.h"

#define TEXT_SIZE (1 << 20)

struct reading {
    struct hprof_heap *heap;
    struct hp_object object;
    hprof_value_fn *visit;
    void *context;
    char *text; /* of TEXT_SIZE bytes */
    uint64_t entries;
};

static const struct hprof_object *describe(const struct hprof_heap *heap, uint64_t id,
                                           struct hprof_object *out)
{
    uint32_t node = hp_node(heap, id);
    if (node)
        *out = hp_describe(heap, node);
    return node ? out : NULL;
}

static bool emit(const struct reading *job, const char *name, enum hprof_type type, uint64_t bits,
                 uint64_t key_id)
{
    const struct hprof_heap *heap = job->heap;
    struct hprof_object object, key;
    struct hprof_value value = {name, type, bits, .text = job->text,
                                .key = describe(heap, key_id, &key)};
    struct hp_object target;
    struct hp_string string;
    char label[HP_LABEL_SIZE];
    hp_primitive_text(type, bits, job->text);
    if (type != HPROF_TYPE_OBJECT && heap->file.redacted)
        value.text = NULL;
    if (type != HPROF_TYPE_OBJECT || !hp_object_with_id(heap, bits, &target))
        return job->visit(job->context, &value);
    value.object = describe(heap, bits, &object);
    bool is_scalar = !target.as_class && !target.cls->public.element_type &&
                     hp_scalar_text(heap, &target, label);
    if (is_scalar && hp_string_of(heap, &target, &string)) {
        hp_string_text(&string, job->text, TEXT_SIZE);
        value.is_string = *label == '"';
    } else if (is_scalar) {
        value.text = label;
    } else if (hp_label(heap, &target, label)) {
        value.label = label;
    }
    return job->visit(job->context, &value);
}

static bool emit_via(const struct reading *job, const struct hp_edge *via, enum hprof_type type)
{
    char name[HP_LABEL_SIZE];
    return hp_edge_name(job->heap, via, false, name) &&
           emit(job, name, type, via->target, via->kind == HPROF_VIA_VALUE ? via->name_id : 0);
}

static void read_itself(struct reading *job)
{
    emit(job, NULL, HPROF_TYPE_OBJECT, job->object.id, 0);
}

/* ---- Fields ---- */

static bool read_statics(const struct reading *job)
{
    struct hprof_record record;
    hp_class_record(job->heap, job->object.as_class, &record);
    for (struct hprof_member member; hprof_members_next(&record.as.class_dump.statics, &member);)
        if (!emit_via(job,
                      &(struct hp_edge){HPROF_VIA_STATIC, member.value, .name_id = member.name_id},
                      member.type))
            return false;
    return true;
}

static bool read_instance(const struct reading *job)
{
    struct hp_field_cursor fields = hp_fields_of(job->object.cls);
    uint64_t bits;
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);)
        if (hp_object_read(job->heap, &job->object, slot, &bits) &&
            !emit(job, slot.field->public.name, slot.type, bits, 0))
            return false;
    return true;
}

/* Emits the references that no field declares: an object's attributes, or a class's loader. */
static void read_undeclared(const struct reading *job)
{
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, &job->object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
        bool is_undeclared = edge.kind == HPROF_VIA_ATTRIBUTE || edge.kind > HPROF_VIA_CLASS;
        if (is_undeclared && !emit_via(job, &edge, HPROF_TYPE_OBJECT))
            return;
    }
}

static void read_fields(struct reading *job)
{
    if (job->object.cls->public.element_type)
        return;
    if (job->object.as_class ? read_statics(job) : read_instance(job))
        read_undeclared(job);
}

/* ---- Elements ---- */

static bool read_entry(void *context, const struct hp_entry *entry)
{
    struct reading *job = context;
    struct hp_edge via = {entry->has_key ? HPROF_VIA_VALUE : HPROF_VIA_ELEMENT, entry->value,
                          job->entries++, .name_id = entry->key};
    return emit_via(job, &via, HPROF_TYPE_OBJECT);
}

static void read_elements(struct reading *job)
{
    const struct hp_object *object = &job->object;
    enum hprof_type type = object->cls->public.element_type;
    unsigned width = hp_type_width(type, job->heap->file.id_size);
    if (!type)
        hp_each_entry(job->heap, object, UINT64_MAX, read_entry, job);
    for (uint64_t i = 0; type && object->data && i < object->count; i++) {
        struct hp_edge via = {HPROF_VIA_ELEMENT, hp_load(object->data + i * width, width),
                              .index = i};
        if (!emit_via(job, &via, type))
            break;
    }
}

static enum hprof_status read_object(struct hprof_heap *heap, uint64_t id,
                                     void (*read_part)(struct reading *job), hprof_value_fn *visit,
                                     void *context)
{
    struct reading job = {heap, .visit = visit, .context = context};
    uint32_t node;
    hp_query_reset(heap);
    if (hp_query_node(heap, id, &node) &&
        hp_index_require(heap, &hp_preorder_part, &hp_offsets_part) &&
        ((job.text = hp_malloc(TEXT_SIZE)) || hp_no_memory(heap)) &&
        hp_object_of(heap, node, &job.object))
        read_part(&job);
    free(job.text);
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
