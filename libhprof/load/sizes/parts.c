#include "load/sizes/parts.h"

#include "load/sizes/placement.h"
#include "load/sizes/recorded.h"
#include "model/metadata.h"

#include <stdlib.h>

#define CACHE_LINE 64
#define WIDEST_FIELD 8 /* A gap that only aligns a field is shorter than this. */
#define ARRAY_LENGTH_SIZE 4

struct part_lister {
    const struct hp_sizes *sizes;
    const struct hp_class *cls;
    enum hprof_offset_source source;

    /* The fields are collected first, because they must be sorted by offset. */
    HP_LIST(struct hprof_part) fields;
    const struct hp_class *declared_by;
    bool out_of_memory;
    uint64_t modelled_end; /* The model's last field or padding ends here. */

    /* The parts are then passed to the visitor. */
    hprof_part_fn *visit; /* It is null once the visitor has asked to stop. */
    void *context;
    uint64_t offset; /* The next part begins here. */
    bool seen_padding;
};

static void add_field(void *context, const struct hp_placed_field *field)
{
    struct part_lister *lister = context;
    struct hprof_part part = {.kind = field->kind,
                              .source = lister->source,
                              .offset = field->offset,
                              .size = field->size,
                              .name = field->name,
                              .type = field->type,
                              .declared_by = field->name ? &lister->declared_by->public : NULL};
    if (!HP_PUSH(&lister->fields, part))
        lister->out_of_memory = true;
}

/* Returns whether the metadata has an offset for every field. */
static bool collect_recorded_fields(struct part_lister *lister)
{
    const struct hp_sized_class *sized = hp_sized_class_of(lister->sizes, lister->cls);
    lister->source = HPROF_OFFSET_RECORDED;
    for (; sized; sized = sized->ancestor_with_fields) {
        const struct hp_class *cls = sized->cls;
        const char *offsets = hp_metadata_text(cls->metadata, "offsets");
        lister->declared_by = cls;
        for (uint32_t i = 0; i < cls->field_count; i++) {
            const struct hprof_field *field = &cls->fields[i].public;
            uint32_t offset;
            if (!hp_take_number(&offsets, &offset))
                return false;
            uint64_t size = hp_type_width(field->type, lister->sizes->vm.reference);
            add_field(lister, &(struct hp_placed_field){field->name, field->type, offset, size,
                                                        hp_field_kind(field->type)});
        }
    }
    return true;
}

static enum hprof_offset_source modelled_source(const struct hp_sizes *sizes,
                                                const struct hp_sized_class *sized)
{
    return sizes->is_hotspot && !sized->guessed ? HPROF_OFFSET_INFERRED : HPROF_OFFSET_GUESSED;
}

static void collect_modelled_fields(struct part_lister *lister)
{
    const struct hp_sizes *sizes = lister->sizes;
    const struct hp_sized_class *sized = hp_sized_class_of(sizes, lister->cls);
    struct hp_field_visitor visitor = {add_field, lister};
    struct hp_layout_state state;
    lister->fields.count = 0;
    lister->modelled_end = sized->state.end;
    for (const struct hp_sized_class *each = sized; each; each = each->ancestor_with_fields) {
        lister->declared_by = each->cls;
        lister->source = modelled_source(sizes, each);
        hp_try_assumptions(sizes, each, &each->assumptions, &state, &visitor);
    }
    lister->source = modelled_source(sizes, sized);
}

static void emit_part(struct part_lister *lister, struct hprof_part part)
{
    part.cls = &lister->cls->public;
    part.offset = lister->offset;
    lister->offset += part.size;
    if (!part.size || !lister->visit)
        return;
    if (!lister->visit(lister->context, &part))
        lister->visit = NULL;
}

static void emit_bytes(struct part_lister *lister, enum hprof_part_kind kind, uint64_t size)
{
    emit_part(lister, (struct hprof_part){.kind = kind, .source = lister->source, .size = size});
}

/*
 * In the object of another runtime, a large gap may be a member that the runtime did not declare.
 * It counts as padding only if it has the width of padding or gives a field its own cache line.
 */
static bool is_padding(const struct part_lister *lister, uint64_t size, uint64_t end)
{
    const struct hp_sizes *sizes = lister->sizes;
    if (sizes->is_hotspot)
        return hp_sized_class_of(sizes, lister->cls)->state.padding;
    if (lister->source != HPROF_OFFSET_RECORDED)
        return false;
    if (size % sizes->vm.contended_padding == 0)
        return true;
    if (end % CACHE_LINE || size < CACHE_LINE / 2)
        return false;
    bool ends_object = end == lister->cls->public.instance_size;
    return !ends_object || lister->seen_padding;
}

/* Emits the bytes up to `end`. Whole multiples of `unit` are too large to be `remainder_kind`. */
static void emit_gap(struct part_lister *lister, uint64_t end, uint64_t unit,
                     enum hprof_part_kind remainder_kind)
{
    uint64_t whole_units = (end - lister->offset) / unit * unit;
    bool padded = whole_units && is_padding(lister, whole_units, end);
    lister->seen_padding |= padded;
    emit_bytes(lister, padded ? HPROF_PART_CONTENDED : HPROF_PART_UNEXPLAINED, whole_units);
    emit_bytes(lister, remainder_kind, end - lister->offset);
}

static int compare_fields(const void *left, const void *right)
{
    const struct hprof_part *a = left, *b = right;
    if (a->offset != b->offset)
        return hp_order(a->offset, b->offset);
    if (a->size != b->size)
        return hp_order(b->size, a->size);
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

struct compaction {
    bool aligned; /* Each field stays at a multiple of its size. */
    bool dry_run;
};

/* Moves the fields down into gaps until they fit the object. Returns whether they all do. */
static bool compact_fields(struct part_lister *lister, struct compaction how)
{
    uint64_t header = lister->sizes->vm.header, limit = lister->cls->public.instance_size;
    for (size_t i = lister->fields.count; i--;) {
        struct hprof_part *field = &lister->fields.items[i];
        if (limit < header + field->size)
            return false;
        limit = hp_min(field->offset, limit - field->size);
        if (how.aligned && field->name)
            limit -= limit % field->size;
        if (!how.dry_run && limit != field->offset) {
            field->offset = limit;
            field->source = HPROF_OFFSET_GUESSED;
        }
    }
    return limit >= header;
}

/* Fields overlap if a class is smaller than the model predicts. */
static void remove_overlaps(struct part_lister *lister)
{
    if (!compact_fields(lister, (struct compaction){.dry_run = true}))
        return;
    bool can_align = compact_fields(lister, (struct compaction){.aligned = true, .dry_run = true});
    compact_fields(lister, (struct compaction){.aligned = can_align});
}

static void emit_header(struct part_lister *lister)
{
    struct hprof_part header = {.kind = HPROF_PART_HEADER, .source = HPROF_OFFSET_INFERRED};
    if (lister->source == HPROF_OFFSET_RECORDED)
        header.source = HPROF_OFFSET_RECORDED;
    header.size = hp_min(lister->sizes->vm.header, lister->cls->public.instance_size);
    if (lister->fields.count)
        header.size = hp_min(header.size, lister->fields.items[0].offset);
    emit_part(lister, header);
}

static void emit_instance(struct part_lister *lister)
{
    uint64_t size = lister->cls->public.instance_size;
    HP_SORT(&lister->fields, compare_fields);
    if (lister->source == HPROF_OFFSET_GUESSED)
        remove_overlaps(lister);
    emit_header(lister);
    for (size_t i = 0; i < lister->fields.count; i++) {
        const struct hprof_part *field = &lister->fields.items[i];
        /* In a union or a damaged dump, a field can still overlap another or the object's end. */
        if (field->offset < lister->offset || field->offset + field->size > size)
            continue;
        emit_gap(lister, field->offset, WIDEST_FIELD, HPROF_PART_GAP);
        emit_part(lister, *field);
    }
    if (lister->modelled_end > lister->offset && lister->modelled_end <= size)
        emit_gap(lister, lister->modelled_end, WIDEST_FIELD, HPROF_PART_GAP);
    emit_gap(lister, size, lister->sizes->vm.alignment, HPROF_PART_ALIGNMENT);
}

/* An array is listed with one element. */
static void emit_array(struct part_lister *lister)
{
    const struct hp_sizes *sizes = lister->sizes;
    enum hprof_type type = lister->cls->public.element_type;
    bool recorded = sizes->heap->dialect == HP_DIALECT_RUNTIME;
    lister->source = recorded ? HPROF_OFFSET_RECORDED : HPROF_OFFSET_INFERRED;
    uint64_t base = sizes->vm.array_base[type];
    uint64_t header = sizes->is_hotspot ? hp_min(sizes->vm.header + ARRAY_LENGTH_SIZE, base) : base;
    emit_bytes(lister, HPROF_PART_HEADER, header);
    emit_bytes(lister, HPROF_PART_GAP, base - header);
    struct hprof_part element = {
        .kind = type == HPROF_TYPE_OBJECT ? HPROF_PART_REFERENCE : HPROF_PART_ARRAY_DATA,
        .source = lister->source,
        .size = hp_type_width(type, sizes->vm.reference),
        .type = type,
    };
    emit_part(lister, element);
}

bool hp_each_part(const struct hp_sizes *sizes, const struct hp_class *cls, hprof_part_fn *visit,
                  void *context)
{
    struct part_lister lister = {.sizes = sizes, .cls = cls, .visit = visit, .context = context};
    if (cls->public.element_type) {
        emit_array(&lister);
        return true;
    }
    if (sizes->heap->dialect != HP_DIALECT_RUNTIME || !collect_recorded_fields(&lister))
        collect_modelled_fields(&lister);
    if (!lister.out_of_memory)
        emit_instance(&lister);
    free(lister.fields.items);
    if (lister.out_of_memory)
        return hp_no_memory(sizes->heap);
    return true;
}
