/* Hands a class to the layout model, with what its recipe adds to the declared fields. */
#include "load/sizes/shape.h"

struct view {
    const struct hp_sizes *sizes;
    const struct hp_class *cls;
    const struct hp_recipe *recipe;
    const struct hp_injected *injected[HP_MOST_INJECTED];
    hp_placed_fn *placed;
    void *context;
};

/* Declared fields in the order of the source, then injected ones. */
static struct hp_placed_field describe(const struct view *view, uint32_t index)
{
    uint32_t declared = view->cls->field_count;
    if (index < declared) {
        const struct hp_field *field =
            &view->cls->fields[view->sizes->reversed ? declared - 1 - index : index];
        return (struct hp_placed_field){field->public.name, field->public.type,
                                        .kind = hp_field_kind(field->public.type)};
    }
    const struct hp_injected *field = view->injected[index - declared];
    enum hprof_type pointer = view->sizes->word == 4 ? HPROF_TYPE_INT : HPROF_TYPE_LONG;
    return (struct hp_placed_field){.name = field->name,
                                    .type = field->type == HP_TYPE_POINTER ? pointer : field->type,
                                    .kind = HPROF_PART_INJECTED};
}

static struct hp_layout_field field_at(void *context, uint32_t index)
{
    const struct view *view = context;
    const struct hp_guess *guess = &view->recipe->guess;
    struct hp_placed_field field = describe(view, index);
    uint32_t end = (uint32_t)guess->first + guess->count;
    uint16_t group = view->recipe->known && hp_known_in_group(view->recipe->known, field.name);
    if (index >= guess->first && index < end)
        group = end - index < guess->groups ? HP_GROUP_ALONE : 2;
    return (struct hp_layout_field){field.type, group};
}

static void place(void *context, uint32_t index, uint32_t offset)
{
    const struct view *view = context;
    struct hp_placed_field field = describe(view, index);
    field.offset = offset;
    field.size = hp_type_width(field.type, view->sizes->vm.reference);
    view->placed(view->context, &field);
}

static bool declares(const struct hp_class *cls, const char *name)
{
    for (uint32_t i = 0; i < cls->field_count; i++)
        if (!strcmp(cls->fields[i].public.name, name))
            return true;
    return false;
}

/* Unexplained bytes count as the class's last field, so that subclasses begin behind them. */
static uint64_t shifted(uint64_t offset, int64_t excess, uint64_t least)
{
    return excess < 0 && offset < least - excess ? least : offset + excess;
}

void hp_shape_extend(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                     const struct hp_shape *shape, const struct hp_recipe *recipe,
                     struct hp_layout_state *state, hp_placed_fn *placed, void *context)
{
    const struct hp_known *known = recipe->known;
    struct view view = {sizes, shape->cls, recipe, .placed = placed, .context = context};
    uint32_t injected = 0;
    if (sizes->heap->dialect == HP_DIALECT_ANDROID) {
        /* The fields that ART gives Object are its header, and references always come first. */
        if (!shape->super)
            return;
        state->ends_in_reference = true;
    }
    for (unsigned i = 0; known && i < HP_MOST_INJECTED && known->injected[i].name; i++)
        if (!declares(shape->cls, known->injected[i].name))
            view.injected[injected++] = &known->injected[i];
    struct hp_layout_class cls = {.field_count = shape->cls->field_count + injected,
                                  .contended = recipe->guess.whole || (known && known->contended),
                                  .field = field_at,
                                  .place = placed ? place : NULL,
                                  .context = &view,
                                  .fixed_order = known && known->fixed_order};
    hp_layout_extend(vm, state, &cls);
    if (placed && recipe->excess > 0)
        placed(context, &(struct hp_placed_field){.offset = state->fields_end,
                                                  .size = (uint64_t)recipe->excess,
                                                  .kind = HPROF_PART_UNEXPLAINED});
    state->end = shifted(state->end, recipe->excess, vm->header);
    state->fields_end = shifted(state->fields_end, recipe->excess, vm->header);
    if (recipe->excess < 0)
        state->gap_count = 0;
}

uint64_t hp_shape_try(const struct hp_sizes *sizes, const struct hp_shape *shape,
                      const struct hp_recipe *recipe, struct hp_layout_state *state,
                      hp_placed_fn *placed, void *context)
{
    if (shape->super)
        *state = shape->super->state;
    else
        hp_layout_begin(&sizes->vm, state);
    hp_shape_extend(sizes, recipe->archived ? &sizes->archive : &sizes->vm, shape, recipe, state,
                    placed, context);
    return hp_layout_instance_size(&sizes->vm, state);
}

uint64_t hp_shape_adopt(const struct hp_sizes *sizes, struct hp_shape *shape,
                        const struct hp_recipe *recipe)
{
    const struct hp_shape *super = shape->super;
    bool places = super && (super->cls->field_count || super->recipe.known || super->recipe.excess);
    shape->next_placing = places || !super ? super : super->next_placing;
    shape->recipe = *recipe;
    shape->guessed = recipe->excess || hp_guess_pads(&recipe->guess) || (super && super->guessed);
    return hp_shape_try(sizes, shape, recipe, &shape->state, NULL, NULL);
}

bool hp_change_layout(struct hprof_vm_layout *vm, const struct hprof_vm_layout *change)
{
    if (change->header && change->header != vm->header)
        memset(vm->array_base, 0, sizeof vm->array_base);
    else if (change->reference && change->reference != vm->reference)
        vm->array_base[HPROF_TYPE_OBJECT] =
            vm->array_base[change->reference == 4 ? HPROF_TYPE_INT : HPROF_TYPE_LONG];
    vm->header = change->header ? change->header : vm->header;
    vm->reference = change->reference ? change->reference : vm->reference;
    vm->alignment = change->alignment ? change->alignment : vm->alignment;
    vm->field_rules = change->field_rules ? change->field_rules : vm->field_rules;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++)
        if (change->array_base[type])
            vm->array_base[type] = change->array_base[type];
    /* A VM can run with no padding, which hp_layout_complete() would take for a missing value. */
    uint32_t padding =
        change->contended_padding ? change->contended_padding : vm->contended_padding;
    vm->contended_padding = padding;
    bool sane = hp_layout_complete(vm);
    vm->contended_padding = padding;
    return sane;
}

struct hprof_vm_layout hp_archive_beside(const struct hp_sizes *sizes,
                                         const struct hprof_vm_layout *vm)
{
    struct hprof_vm_layout archive = *vm;
    if (vm->contended_padding == sizes->vm.contended_padding)
        archive.contended_padding = sizes->archive.contended_padding;
    if (vm->field_rules == sizes->vm.field_rules)
        archive.field_rules = sizes->archive.field_rules;
    return archive;
}

static const struct hp_known *row_for_release(const struct hp_shape *shape, unsigned release)
{
    const struct hp_known *row = shape->rows;
    while (row && (release < row->first || release > row->last ||
                   (row->unless && declares(shape->cls, row->unless))))
        row = hp_known_next(row);
    return row;
}

/* Tries a row under the flags of the archive, where those can apply, and of the running VM. */
static bool adopt_if_exact(const struct hp_sizes *sizes, struct hp_shape *shape,
                           const struct hp_known *row, bool may_be_archived)
{
    for (int archived = may_be_archived; archived >= 0; archived--) {
        struct hp_recipe recipe = {.known = row, .archived = archived};
        struct hp_layout_state state;
        if (hp_shape_try(sizes, shape, &recipe, &state, NULL, NULL) == shape->bound)
            return hp_shape_adopt(sizes, shape, &recipe);
    }
    return false;
}

uint64_t hp_shape_predict(const struct hp_sizes *sizes, struct hp_shape *shape)
{
    bool archived = !shape->cls->public.loader_id &&
                    (sizes->archive.contended_padding != sizes->vm.contended_padding ||
                     sizes->archive.field_rules != sizes->vm.field_rules);
    struct hp_recipe recipe = {row_for_release(shape, sizes->release), .archived = archived};
    uint64_t size = hp_shape_adopt(sizes, shape, &recipe);
    if (!shape->bound || size == shape->bound || (!archived && !shape->rows))
        return size;
    if (adopt_if_exact(sizes, shape, recipe.known, archived))
        return shape->bound;
    /* A row that adds little could also be mimicked by a hole behind a lone instance. */
    bool too_large = size > shape->bound;
    for (const struct hp_known *row = shape->rows; row; row = hp_known_next(row))
        if ((too_large || shape->witnesses > 1 || row->contended || row->group) &&
            adopt_if_exact(sizes, shape, row, archived))
            return shape->bound;
    if (!too_large)
        return size;
    if (adopt_if_exact(sizes, shape, NULL, archived))
        return shape->bound;
    recipe.archived = false;
    return hp_shape_adopt(sizes, shape, &recipe);
}
