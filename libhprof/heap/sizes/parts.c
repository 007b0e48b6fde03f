/* Cuts an object into its parts: places its fields, then names what lies between and behind them.
 */
#include "heap/scan/notes.h"
#include "heap/sizes/recorded.h"
#include "heap/sizes/shape.h"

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
    for (const struct hp_class *cls = cutter->cls; cls; cls = cls->super) {
        const char *offsets = hp_note_text(cls->note, "offsets");
        cutter->declared_by = cls;
        for (uint32_t i = 0, offset; i < cls->field_count; i++) {
            enum hprof_type type = cls->fields[i].type;
            if (!hp_take_number(&offsets, &offset))
                return false;
            add_field(cutter,
                      &(struct hp_placed_field){cls->fields[i].name, type, offset,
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
    for (const struct hp_shape *above = shape; above; above = above->super) {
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

static enum hprof_part_kind kind_of_hole(const struct cutter *cutter, uint64_t size)
{
    const struct hp_sizes *sizes = cutter->sizes;
    uint32_t width = sizes->vm.contended_padding;
    bool padded = sizes->hotspot ? hp_shape_of(sizes, cutter->cls)->state.padding
                                 : cutter->source == HPROF_OFFSET_RECORDED && size % width == 0;
    return padded ? HPROF_PART_CONTENDED : HPROF_PART_UNEXPLAINED;
}

static void fill_up_to(struct cutter *cutter, uint64_t offset)
{
    uint64_t hole = offset - cutter->at, large = hole / WIDEST * WIDEST;
    fill(cutter, kind_of_hole(cutter, large), large);
    fill(cutter, HPROF_PART_GAP, hole - large);
}

static void fill_tail(struct cutter *cutter, uint64_t size)
{
    uint64_t alignment = cutter->sizes->vm.alignment;
    if (cutter->padded_end > cutter->at && cutter->padded_end <= size)
        fill_up_to(cutter, cutter->padded_end);
    uint64_t rest = size - cutter->at, large = rest / alignment * alignment;
    fill(cutter, kind_of_hole(cutter, large), large);
    fill(cutter, HPROF_PART_ALIGNMENT, rest - large);
}

static int compare_fields(const void *left, const void *right)
{
    const struct hprof_part *a = left, *b = right;
    int order = hp_order(a->offset, b->offset);
    order = order ? order : hp_order(b->size, a->size);
    return order || !a->name || !b->name ? order : strcmp(a->name, b->name);
}

/* A field that overlaps another or the end, as in a union or a damaged dump, is left out. */
static void cut_instance(struct cutter *cutter)
{
    uint64_t size = cutter->cls->public.instance_size;
    uint64_t header = hp_min(cutter->sizes->vm.header, size);
    HP_SORT(&cutter->fields, compare_fields);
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
            fill_up_to(cutter, field->offset);
            hand_over(cutter, *field);
        }
    }
    fill_tail(cutter, size);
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
