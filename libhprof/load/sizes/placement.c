#include "load/sizes/placement.h"

/* These are the numbers that the layout model gets for contended groups. */
#define KNOWN_GROUP 1
#define GUESSED_GROUP 2

/* The fields of one class: first the declared ones in source order, and then the injected ones. */
struct field_list {
    const struct hp_sizes *sizes;
    const struct hp_class *cls;
    const struct hp_assumptions *assumptions;
    const struct hp_field_visitor *visitor;
    const struct hp_injected_field *injected[HP_MAX_INJECTED];
    uint32_t injected_count;
};

static struct hp_placed_field describe_field(const struct field_list *list, uint32_t index)
{
    uint32_t declared = list->cls->field_count;
    if (index < declared) {
        uint32_t dumped_index = list->sizes->fields_reversed ? declared - 1 - index : index;
        const struct hprof_field *field = &list->cls->fields[dumped_index].public;
        return (struct hp_placed_field){field->name, field->type,
                                        .kind = hp_field_kind(field->type)};
    }
    const struct hp_injected_field *field = list->injected[index - declared];
    enum hprof_type type = field->type;
    if (field->type == HP_TYPE_POINTER)
        type = list->sizes->pointer_size == 4 ? HPROF_TYPE_INT : HPROF_TYPE_LONG;
    return (struct hp_placed_field){field->name, type, .kind = HPROF_PART_INJECTED};
}

static uint16_t group_of(const struct hp_assumptions *assumptions, uint32_t index, const char *name)
{
    const struct hp_annotations *annotations = &assumptions->annotations;
    uint32_t end = (uint32_t)annotations->first_field + annotations->field_count;
    if (index >= annotations->first_field && index < end)
        return end - index < annotations->groups ? HP_GROUP_ALONE : GUESSED_GROUP;
    if (assumptions->known && hp_known_in_group(assumptions->known, name))
        return KNOWN_GROUP;
    return 0;
}

static struct hp_layout_field field_at(void *context, uint32_t index)
{
    const struct field_list *list = context;
    struct hp_placed_field field = describe_field(list, index);
    return (struct hp_layout_field){field.type, group_of(list->assumptions, index, field.name)};
}

static void report_field(void *context, uint32_t index, uint32_t offset)
{
    const struct field_list *list = context;
    struct hp_placed_field field = describe_field(list, index);
    field.offset = offset;
    field.size = hp_type_width(field.type, list->sizes->vm.reference);
    list->visitor->visit(list->visitor->context, &field);
}

static bool declares(const struct hp_class *cls, const char *name)
{
    for (uint32_t i = 0; i < cls->field_count; i++)
        if (!strcmp(cls->fields[i].public.name, name))
            return true;
    return false;
}

static void add_injected_fields(struct field_list *list, const struct hp_known_class *known)
{
    for (unsigned i = 0; i < HP_MAX_INJECTED && known->injected[i].name; i++)
        if (!declares(list->cls, known->injected[i].name))
            list->injected[list->injected_count++] = &known->injected[i];
}

static uint64_t shift_offset(uint64_t offset, int64_t excess, uint64_t minimum)
{
    return excess < 0 && offset < minimum - excess ? minimum : offset + excess;
}

/* Unexplained bytes count as the class's last field, so that subclasses begin after them. */
static void place_excess(const struct hprof_vm_layout *vm, int64_t excess,
                         struct hp_layout_state *state, const struct hp_field_visitor *visitor)
{
    if (visitor && excess > 0) {
        struct hp_placed_field field = {
            .offset = state->fields_end, .size = (uint64_t)excess, .kind = HPROF_PART_UNEXPLAINED};
        visitor->visit(visitor->context, &field);
    }
    state->end = shift_offset(state->end, excess, vm->header);
    state->fields_end = shift_offset(state->fields_end, excess, vm->header);
    if (excess < 0)
        state->gap_count = 0;
}

void hp_place_fields(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                     const struct hp_sized_class *sized, const struct hp_assumptions *assumptions,
                     struct hp_layout_state *state, const struct hp_field_visitor *visitor)
{
    if (sizes->heap->dialect == HP_DIALECT_ANDROID) {
        /* The fields that ART gives Object are its header, and references always come first. */
        if (!sized->super)
            return;
        state->ends_in_reference = true;
    }
    const struct hp_known_class *known = assumptions->known;
    struct field_list list = {sizes, sized->cls, assumptions, .visitor = visitor};
    if (known)
        add_injected_fields(&list, known);
    struct hp_layout_class cls = {
        .field_count = sized->cls->field_count + list.injected_count,
        .contended = assumptions->annotations.on_class || (known && known->contended),
        .field = field_at,
        .place = visitor ? report_field : NULL,
        .context = &list,
        .fixed_order = known && known->fixed_order,
    };
    hp_layout_extend(vm, state, &cls);
    place_excess(vm, assumptions->excess, state, visitor);
}

uint64_t hp_try_assumptions(const struct hp_sizes *sizes, const struct hp_sized_class *sized,
                            const struct hp_assumptions *assumptions, struct hp_layout_state *state,
                            const struct hp_field_visitor *visitor)
{
    if (sized->super)
        *state = sized->super->state;
    else
        hp_layout_begin(&sizes->vm, state);
    const struct hprof_vm_layout *vm = assumptions->archived ? &sizes->archive : &sizes->vm;
    hp_place_fields(sizes, vm, sized, assumptions, state, visitor);
    return hp_layout_instance_size(&sizes->vm, state);
}

static bool adds_fields(const struct hp_sized_class *sized)
{
    return sized->cls->field_count || sized->assumptions.known || sized->assumptions.excess;
}

uint64_t hp_apply_assumptions(const struct hp_sizes *sizes, struct hp_sized_class *sized,
                              const struct hp_assumptions *assumptions)
{
    const struct hp_sized_class *super = sized->super;
    sized->ancestor_with_fields =
        super && !adds_fields(super) ? super->ancestor_with_fields : super;
    sized->assumptions = *assumptions;
    sized->guessed = assumptions->excess || hp_has_annotations(&assumptions->annotations) ||
                     (super && super->guessed);
    return hp_try_assumptions(sizes, sized, assumptions, &sized->state, NULL);
}

static const struct hp_known_class *row_for_release(const struct hp_sized_class *sized,
                                                    unsigned release)
{
    for (const struct hp_known_class *row = sized->known_rows; row; row = hp_known_next(row)) {
        if (release < row->first_release || release > row->last_release)
            continue;
        if (!row->unless_declared || !declares(sized->cls, row->unless_declared))
            return row;
    }
    return NULL;
}

/* Whether the class may come from a class-data archive whose layout differs from the VM's. */
static bool may_have_archive_layout(const struct hp_sizes *sizes,
                                    const struct hp_sized_class *sized)
{
    if (sized->cls->public.loader_id)
        return false;
    return sizes->archive.contended_padding != sizes->vm.contended_padding ||
           sizes->archive.field_rules != sizes->vm.field_rules;
}

/* Applies a row, which may be null, if it gives exactly the bound in the archive or in the VM. */
static bool apply_if_exact(const struct hp_sizes *sizes, struct hp_sized_class *sized,
                           const struct hp_known_class *row)
{
    for (int archived = may_have_archive_layout(sizes, sized); archived >= 0; archived--) {
        struct hp_assumptions assumptions = {.known = row, .archived = archived};
        struct hp_layout_state state;
        if (hp_try_assumptions(sizes, sized, &assumptions, &state, NULL) == sized->bound) {
            hp_apply_assumptions(sizes, sized, &assumptions);
            return true;
        }
    }
    return false;
}

static bool apply_row_of_any_release(const struct hp_sizes *sizes, struct hp_sized_class *sized,
                                     bool too_large)
{
    for (const struct hp_known_class *row = sized->known_rows; row; row = hp_known_next(row)) {
        /* A hole behind a single instance could imitate a row that adds only a few bytes. */
        bool is_credible = too_large || sized->samples_at_bound > 1 || hp_known_is_padded(row);
        if (is_credible && apply_if_exact(sizes, sized, row))
            return true;
    }
    return false;
}

uint64_t hp_predict_size(const struct hp_sizes *sizes, struct hp_sized_class *sized)
{
    struct hp_assumptions predicted = {.known = row_for_release(sized, sizes->release),
                                       .archived = may_have_archive_layout(sizes, sized)};
    uint64_t size = hp_apply_assumptions(sizes, sized, &predicted);
    bool has_alternatives = predicted.archived || sized->known_rows;
    if (!sized->bound || size == sized->bound || !has_alternatives)
        return size;
    if (apply_if_exact(sizes, sized, predicted.known))
        return sized->bound;
    bool too_large = size > sized->bound;
    if (apply_row_of_any_release(sizes, sized, too_large))
        return sized->bound;
    if (!too_large)
        return size;
    if (apply_if_exact(sizes, sized, NULL))
        return sized->bound;
    predicted.archived = false;
    return hp_apply_assumptions(sizes, sized, &predicted);
}

void hp_predict_all_sizes(const struct hp_sizes *sizes)
{
    HP_FOR_EACH_SIZED_CLASS (sized, sizes)
        hp_predict_size(sizes, sized);
}
