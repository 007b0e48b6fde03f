/* Cuts an object into its parts: places its fields, then names what lies between and behind them.
 */
#include "load/sizes/recorded.h"
#include "load/sizes/shape.h"
#include "model/metadata.h"

#define CACHE_LINE 64
#define WIDEST 8 /* no gap for the sake of a field's alignment is this long */

struct cutter {
    const struct hp_sizes *sizes;
    const struct hp_class *cls, *declared_by;
    enum hprof_offset_source source;
    HP_LIST(struct hprof_part) fields;
    bool out_of_memory;
    uint64_t padded_end; /* what the model pads ends here */

    hprof_part_fn *visit; /* null once it has had enough */
    void *context;
    uint64_t at;
    bool padded; /* somewhere below `at` */
};

static void add_field(void *context, const struct hp_placed_field *field)
{
    struct cutter *cutter = context;
    struct hprof_part part = {.kind = field->kind,
                              .source = cutter->source,
                              .offset = field->offset,
                              .size = field->size,
                              .name = field->name,
                              .type = field->type,
                              .declared_by = field->name ? &cutter->declared_by->public : NULL};
    cutter->out_of_memory |= !HP_PUSH(&cutter->fields, part);
}

static bool place_as_recorded(struct cutter *cutter)
{
    cutter->source = HPROF_OFFSET_RECORDED;
    for (const struct hp_shape *shape = hp_shape_of(cutter->sizes, cutter->cls); shape;
         shape = shape->next_placing) {
        const struct hp_class *cls = shape->cls;
        const char *offsets = hp_metadata_text(cls->metadata, "offsets");
        cutter->declared_by = cls;
        for (uint32_t i = 0, offset; i < cls->field_count; i++) {
            enum hprof_type type = cls->fields[i].public.type;
            if (!hp_take_number(&offsets, &offset))
                return false;
            add_field(cutter,
                      &(struct hp_placed_field){cls->fields[i].public.name, type, offset,
                                                hp_type_width(type, cutter->sizes->vm.reference),
                                                hp_field_kind(type)});
        }
    }
    return true;
}

static void place_by_model(struct cutter *cutter)
{
    const struct hp_sizes *sizes = cutter->sizes;
    const struct hp_shape *shape = hp_shape_of(sizes, cutter->cls);
    struct hp_layout_state state;
    cutter->fields.count = 0;
    cutter->padded_end = shape->state.end;
    for (const struct hp_shape *above = shape; above; above = above->next_placing) {
        cutter->declared_by = above->cls;
        cutter->source =
            sizes->hotspot && !above->guessed ? HPROF_OFFSET_INFERRED : HPROF_OFFSET_GUESSED;
        hp_shape_try(sizes, above, &above->recipe, &state, add_field, cutter);
    }
    cutter->source =
        sizes->hotspot && !shape->guessed ? HPROF_OFFSET_INFERRED : HPROF_OFFSET_GUESSED;
}

static void hand_over(struct cutter *cutter, struct hprof_part part)
{
    part.cls = &cutter->cls->public;
    part.offset = cutter->at;
    cutter->at += part.size;
    if (part.size && cutter->visit && !cutter->visit(cutter->context, &part))
        cutter->visit = NULL;
}

static void fill(struct cutter *cutter, enum hprof_part_kind kind, uint64_t size)
{
    hand_over(cutter, (struct hprof_part){.kind = kind, .source = cutter->source, .size = size});
}

/*
 * A hole in a runtime's object may be a member that it did not declare. It counts as padding where
 * it has the width of that, or gives a field a cache line of its own.
 */
static bool is_padding(const struct cutter *cutter, uint64_t size, uint64_t end)
{
    const struct hp_sizes *sizes = cutter->sizes;
    if (sizes->hotspot)
        return hp_shape_of(sizes, cutter->cls)->state.padding;
    bool is_tail = end == cutter->cls->public.instance_size;
    return cutter->source == HPROF_OFFSET_RECORDED &&
           (size % sizes->vm.contended_padding == 0 ||
            (end % CACHE_LINE == 0 && size >= CACHE_LINE / 2 && (!is_tail || cutter->padded)));
}

/* What is short of a multiple of `unit` is of the kind `rest`. */
static void fill_hole(struct cutter *cutter, uint64_t end, uint64_t unit, enum hprof_part_kind rest)
{
    uint64_t large = (end - cutter->at) / unit * unit;
    bool padded = large && is_padding(cutter, large, end);
    cutter->padded |= padded;
    fill(cutter, padded ? HPROF_PART_CONTENDED : HPROF_PART_UNEXPLAINED, large);
    fill(cutter, rest, end - cutter->at);
}

static int compare_fields(const void *left, const void *right)
{
    const struct hprof_part *a = left, *b = right;
    int order = hp_order(a->offset, b->offset);
    order = order ? order : hp_order(b->size, a->size);
    return order || !a->name || !b->name ? order : strcmp(a->name, b->name);
}

/*
 * Where a class is smaller than the model has it, fields overlap. This moves them down into what
 * holes there are, each on a multiple of its size if `aligned`. Returns whether all have room.
 */
static bool squeeze(struct cutter *cutter, bool aligned, bool apply)
{
    uint64_t limit = cutter->cls->public.instance_size;
    for (size_t i = cutter->fields.count; i--;) {
        struct hprof_part *field = &cutter->fields.items[i];
        if (limit < cutter->sizes->vm.header + field->size)
            return false;
        limit = hp_min(field->offset, limit - field->size);
        limit -= aligned && field->name ? limit % field->size : 0;
        if (apply && limit != field->offset) {
            field->offset = limit;
            field->source = HPROF_OFFSET_GUESSED;
        }
    }
    return limit >= cutter->sizes->vm.header;
}

/* A field that still overlaps another or the end, as in a union or a damaged dump, is left out. */
static void cut_instance(struct cutter *cutter)
{
    uint64_t size = cutter->cls->public.instance_size;
    uint64_t header = hp_min(cutter->sizes->vm.header, size);
    HP_SORT(&cutter->fields, compare_fields);
    if (cutter->source == HPROF_OFFSET_GUESSED && squeeze(cutter, false, false))
        squeeze(cutter, squeeze(cutter, true, false), true);
    if (cutter->fields.count)
        header = hp_min(header, cutter->fields.items[0].offset);
    hand_over(cutter, (struct hprof_part){.kind = HPROF_PART_HEADER,
                                          .source = cutter->source == HPROF_OFFSET_RECORDED
                                                        ? HPROF_OFFSET_RECORDED
                                                        : HPROF_OFFSET_INFERRED,
                                          .size = header});
    for (size_t i = 0; i < cutter->fields.count; i++) {
        const struct hprof_part *field = &cutter->fields.items[i];
        if (field->offset >= cutter->at && field->offset + field->size <= size) {
            fill_hole(cutter, field->offset, WIDEST, HPROF_PART_GAP);
            hand_over(cutter, *field);
        }
    }
    if (cutter->padded_end > cutter->at && cutter->padded_end <= size)
        fill_hole(cutter, cutter->padded_end, WIDEST, HPROF_PART_GAP);
    fill_hole(cutter, size, cutter->sizes->vm.alignment, HPROF_PART_ALIGNMENT);
}

static void cut_array(struct cutter *cutter)
{
    const struct hprof_vm_layout *vm = &cutter->sizes->vm;
    enum hprof_type type = cutter->cls->public.element_type;
    bool recorded = cutter->sizes->heap->dialect == HP_DIALECT_RUNTIME;
    cutter->source = recorded ? HPROF_OFFSET_RECORDED : HPROF_OFFSET_INFERRED;
    fill(cutter, HPROF_PART_HEADER,
         cutter->sizes->hotspot ? hp_min(vm->header + 4, vm->array_base[type])
                                : vm->array_base[type]);
    fill(cutter, HPROF_PART_GAP, vm->array_base[type] - cutter->at);
    hand_over(cutter, (struct hprof_part){.kind = type == HPROF_TYPE_OBJECT ? HPROF_PART_REFERENCE
                                                                            : HPROF_PART_ARRAY_DATA,
                                          .source = cutter->source,
                                          .size = hp_type_width(type, vm->reference),
                                          .type = type});
}

bool hp_each_part(const struct hp_sizes *sizes, const struct hp_class *cls, hprof_part_fn *visit,
                  void *context)
{
    struct cutter cutter = {sizes, cls, .visit = visit, .context = context};
    if (cls->public.element_type) {
        cut_array(&cutter);
        return true;
    }
    if (sizes->heap->dialect != HP_DIALECT_RUNTIME || !place_as_recorded(&cutter))
        place_by_model(&cutter);
    if (!cutter.out_of_memory)
        cut_instance(&cutter);
    free(cutter.fields.items);
    return !cutter.out_of_memory || hp_no_memory(sizes->heap);
}
