/*
 * The placement rules, which tests/layout/offsets_test.py compares with real JVMs.
 *
 * All rules put larger primitives before smaller ones, in declaration order within a size, and
 * contended fields last. They differ in which gaps they fill and in what a subclass inherits.
 */
#include "layout/layout.h"

#define REFERENCES 0 /* stands for references where a primitive's width is expected */
#define MAX_FIELD_WIDTH 8
#define MAX_LAYOUT_BYTES 65536 /* the limit on the header, the alignment and the padding */
#define ARRAY_LENGTH_BYTES 4
#define COMPACT_HEADER_BYTES 8

/* The defaults of a 64-bit HotSpot with compressed references. */
#define DEFAULT_HEADER 12
#define DEFAULT_REFERENCE 4
#define DEFAULT_ALIGNMENT 8
#define DEFAULT_CONTENDED_PADDING 128

/* The state of laying out one class. */
struct placer {
    const struct hprof_vm_layout *vm;
    const struct hp_layout_class *cls;
    struct hp_layout_state *state;
    bool fills_gaps;
};

static struct hp_layout_field field_at(const struct placer *placer, uint32_t index)
{
    return placer->cls->field(placer->cls->context, index);
}

static void open_gap(struct hp_layout_state *state, uint64_t from, uint64_t to)
{
    if (from < to && to <= UINT32_MAX && state->gap_count < HP_LAYOUT_GAPS)
        state->gaps[state->gap_count++] =
            (struct hp_layout_gap){(uint32_t)from, (uint32_t)(to - from)};
}

/*
 * Takes `width` bytes from the smallest gap that can hold them, preferring the later of two equal
 * gaps. Returns their offset, or 0 if no gap is large enough.
 */
static uint64_t take_gap(struct hp_layout_state *state, unsigned width)
{
    struct hp_layout_gap *best = NULL;
    for (struct hp_layout_gap *gap = state->gaps; gap < state->gaps + state->gap_count; gap++) {
        if (hp_align(gap->offset, width) + width > gap->offset + gap->size)
            continue;
        if (!best || gap->size < best->size ||
            (gap->size == best->size && gap->offset > best->offset))
            best = gap;
    }
    if (!best)
        return 0;
    struct hp_layout_gap taken = *best;
    uint64_t offset = hp_align(taken.offset, width);
    *best = state->gaps[--state->gap_count];
    open_gap(state, taken.offset, offset);
    open_gap(state, offset + width, taken.offset + taken.size);
    return offset;
}

static void place(struct placer *placer, uint32_t index, enum hprof_type type)
{
    struct hp_layout_state *state = placer->state;
    unsigned width = hp_type_width(type, placer->vm->reference);
    uint64_t offset = placer->fills_gaps ? take_gap(state, width) : 0;
    if (!offset) {
        offset = hp_align(state->end, width);
        if (placer->fills_gaps)
            open_gap(state, state->end, offset);
        state->end = state->fields_end = offset + width;
        state->inner_padding = state->padding;
        state->ends_in_reference = type == HPROF_TYPE_OBJECT;
    }
    if (placer->cls->place)
        placer->cls->place(placer->cls->context, index, (uint32_t)offset);
}

static void pad(struct placer *placer)
{
    placer->state->end += placer->vm->contended_padding;
    placer->state->padding += placer->vm->contended_padding;
    placer->state->contended = true;
}

/* Places the primitives of one width, or the references, of a group. */
static void place_all(struct placer *placer, uint16_t group, unsigned width)
{
    for (uint32_t i = 0; i < placer->cls->field_count; i++) {
        struct hp_layout_field field = field_at(placer, i);
        if (field.group == group && hp_type_width(field.type, REFERENCES) == width)
            place(placer, i, field.type);
    }
}

static void place_group(struct placer *placer, uint16_t group, bool references_first)
{
    unsigned widths = 0; /* a bit for each width that occurs; most classes have one or two */
    for (uint32_t i = 0; i < placer->cls->field_count; i++)
        widths |= 1u << hp_type_width(field_at(placer, i).type, REFERENCES);
    bool has_references = widths >> REFERENCES & 1;
    if (has_references && references_first)
        place_all(placer, group, REFERENCES);
    for (unsigned width = MAX_FIELD_WIDTH; width; width /= 2)
        if (widths >> width & 1)
            place_all(placer, group, width);
    if (has_references && !references_first)
        place_all(placer, group, REFERENCES);
}

static bool is_first_of_named_group(const struct placer *placer, uint32_t index)
{
    uint16_t group = field_at(placer, index).group;
    if (!group || group == HP_GROUP_ALONE)
        return false;
    while (index--)
        if (field_at(placer, index).group == group)
            return false;
    return true;
}

/* Since JDK 15 a subclass inherits only its ancestors' fields, and adds the padding after them. */
static void inherit_fields(struct placer *placer)
{
    struct hp_layout_state *state = placer->state;
    bool appends = placer->vm->field_rules == HPROF_FIELD_RULES_JDK15_APPEND;
    bool has_fields = state->fields_end > placer->vm->header;
    placer->fills_gaps = !has_fields || !(appends || state->contended);
    state->end = state->fields_end;
    state->padding = state->inner_padding;
    if (state->contended) {
        state->gap_count = 0;
        pad(placer);
    }
    if (appends && has_fields)
        state->end = hp_align(state->end, placer->vm->reference);
}

static void extend_since_15(struct placer *placer)
{
    bool references_first =
        placer->vm->field_rules == HPROF_FIELD_RULES_JDK25 && placer->state->ends_in_reference;
    bool padded = placer->cls->contended;
    inherit_fields(placer);
    if (padded) {
        placer->fills_gaps = false;
        pad(placer);
    }
    place_group(placer, 0, references_first);
    placer->fills_gaps = false;
    for (uint32_t i = 0; i < placer->cls->field_count; i++) {
        struct hp_layout_field field = field_at(placer, i);
        if (field.group == HP_GROUP_ALONE) {
            pad(placer);
            place(placer, i, field.type);
        } else if (is_first_of_named_group(placer, i)) {
            pad(placer);
            place_group(placer, field.group, false);
        }
        padded |= field.group != 0;
    }
    if (padded)
        pad(placer);
}

/* Before JDK 15, contended fields keep their order, and those without a named group come first. */
static void place_contended_before_15(struct placer *placer)
{
    uint32_t count = placer->cls->field_count, first = 0;
    while (first < count && !field_at(placer, first).group)
        first++;
    if (first < count)
        pad(placer);
    for (uint32_t i = first; i < count; i++) {
        if (field_at(placer, i).group == HP_GROUP_ALONE) {
            place(placer, i, field_at(placer, i).type);
            pad(placer);
        }
    }
    for (uint32_t i = first; i < count; i++) {
        if (!is_first_of_named_group(placer, i))
            continue;
        for (uint32_t member = i; member < count; member++)
            if (field_at(placer, member).group == field_at(placer, i).group)
                place(placer, member, field_at(placer, member).type);
        pad(placer);
    }
}

/* Before JDK 15, only the gap before the class's own first long or double is ever filled. */
static void extend_before_15(struct placer *placer)
{
    struct hp_layout_state *state = placer->state;
    state->end = hp_align(state->end, placer->vm->reference);
    state->gap_count = 0;
    if (placer->cls->contended)
        pad(placer);
    placer->fills_gaps = !placer->cls->fixed_order;
    place_group(placer, 0, placer->cls->fixed_order);
    placer->fills_gaps = false;
    place_contended_before_15(placer);
    if (placer->cls->contended)
        pad(placer);
}

void hp_layout_begin(const struct hprof_vm_layout *vm, struct hp_layout_state *state)
{
    *state = (struct hp_layout_state){.end = vm->header, .fields_end = vm->header};
}

void hp_layout_extend(const struct hprof_vm_layout *vm, struct hp_layout_state *state,
                      const struct hp_layout_class *cls)
{
    struct placer placer = {.vm = vm, .cls = cls, .state = state};
    if (vm->field_rules == HPROF_FIELD_RULES_JDK8)
        extend_before_15(&placer);
    else
        extend_since_15(&placer);
}

uint64_t hp_layout_instance_size(const struct hprof_vm_layout *vm,
                                 const struct hp_layout_state *state)
{
    return hp_align(state->end, vm->alignment);
}

/* An array's length follows its header. Before JDK 23, the elements began on a machine word. */
static uint32_t default_array_base(const struct hprof_vm_layout *vm, enum hprof_type type)
{
    bool packed = vm->field_rules == HPROF_FIELD_RULES_JDK25 || vm->header <= COMPACT_HEADER_BYTES;
    unsigned alignment = packed ? hp_type_width(type, vm->reference) : MAX_FIELD_WIDTH;
    return (uint32_t)hp_align(vm->header + ARRAY_LENGTH_BYTES, alignment);
}

static bool is_valid(const struct hprof_vm_layout *vm)
{
    if (vm->header > MAX_LAYOUT_BYTES || vm->contended_padding > MAX_LAYOUT_BYTES)
        return false;
    if (vm->reference != 4 && vm->reference != 8)
        return false;
    bool is_power_of_two = !(vm->alignment & (vm->alignment - 1));
    if (!is_power_of_two || vm->alignment > MAX_LAYOUT_BYTES)
        return false;
    return hprof_field_rules_name(vm->field_rules);
}

bool hp_layout_complete(struct hprof_vm_layout *vm)
{
    vm->header = vm->header ? vm->header : DEFAULT_HEADER;
    vm->reference = vm->reference ? vm->reference : DEFAULT_REFERENCE;
    vm->alignment = vm->alignment ? vm->alignment : DEFAULT_ALIGNMENT;
    vm->contended_padding =
        vm->contended_padding ? vm->contended_padding : DEFAULT_CONTENDED_PADDING;
    vm->field_rules = vm->field_rules ? vm->field_rules : HPROF_FIELD_RULES_JDK15;
    if (!is_valid(vm))
        return false;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++) {
        if (!vm->array_base[type] && hp_type_width(type, vm->reference))
            vm->array_base[type] = default_array_base(vm, type);
        if (vm->array_base[type] > 2 * MAX_LAYOUT_BYTES)
            return false;
    }
    return true;
}

const char *hprof_field_rules_name(enum hprof_field_rules rules)
{
    static const char *const names[] = {NULL, "jdk15", "jdk8", "jdk25", "jdk15-append"};
    return (unsigned)rules < HP_COUNT(names) ? names[rules] : NULL;
}
