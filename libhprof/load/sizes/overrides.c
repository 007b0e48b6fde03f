#include "load/sizes/overrides.h"

static void change_array_bases(struct hprof_vm_layout *vm, const struct hprof_vm_layout *change)
{
    if (change->header && change->header != vm->header) {
        /* hp_layout_complete() derives the missing bases from the new header. */
        memset(vm->array_base, 0, sizeof vm->array_base);
    } else if (change->reference && change->reference != vm->reference) {
        enum hprof_type same_width = change->reference == 4 ? HPROF_TYPE_INT : HPROF_TYPE_LONG;
        vm->array_base[HPROF_TYPE_OBJECT] = vm->array_base[same_width];
    }
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++)
        if (change->array_base[type])
            vm->array_base[type] = change->array_base[type];
}

bool hp_change_layout(struct hprof_vm_layout *vm, const struct hprof_vm_layout *change,
                      struct hprof_error *error)
{
    change_array_bases(vm, change);
    if (change->header)
        vm->header = change->header;
    if (change->reference)
        vm->reference = change->reference;
    if (change->alignment)
        vm->alignment = change->alignment;
    if (change->field_rules)
        vm->field_rules = change->field_rules;
    if (change->contended_padding)
        vm->contended_padding = change->contended_padding;
    /* A VM can run without padding, but hp_layout_complete() replaces a 0 with the default. */
    uint32_t padding = vm->contended_padding;
    if (!hp_layout_complete(vm))
        return hp_fail(error, HPROF_ERROR_MISUSE,
                       "no VM has this layout: a reference must take 4 or 8 bytes, the alignment "
                       "must be a power of two, and no value may be above 65536");
    vm->contended_padding = padding;
    return true;
}

struct hprof_vm_layout hp_archive_layout_for(const struct hp_sizes *sizes,
                                             const struct hprof_vm_layout *vm)
{
    struct hprof_vm_layout archive = *vm;
    if (vm->contended_padding == sizes->vm.contended_padding)
        archive.contended_padding = sizes->archive.contended_padding;
    if (vm->field_rules == sizes->vm.field_rules)
        archive.field_rules = sizes->archive.field_rules;
    return archive;
}

static bool sets_array_base(const struct hprof_vm_layout *change)
{
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++)
        if (change->array_base[type])
            return true;
    return false;
}

bool hp_apply_overrides(struct hp_sizes *sizes)
{
    const struct hprof_vm_layout *given = sizes->heap->options.layout;
    struct hprof_vm_layout vm = sizes->vm;
    if (!hp_change_layout(&vm, given, &sizes->heap->error))
        return false;
    const bool is_given[HP_FACT_COUNT] = {
        [HP_FACT_HEADER] = given->header,       [HP_FACT_REFERENCE] = given->reference,
        [HP_FACT_ALIGNMENT] = given->alignment, [HP_FACT_PADDING] = given->contended_padding,
        [HP_FACT_RULES] = given->field_rules,   [HP_FACT_BASES] = sets_array_base(given),
    };
    for (enum hp_fact fact = 0; fact < HP_FACT_COUNT; fact++)
        if (is_given[fact])
            sizes->evidence[fact] = "given as an option";
    if (vm.header != sizes->vm.header && !is_given[HP_FACT_BASES])
        sizes->evidence[HP_FACT_BASES] = "follows from the given header";
    if (is_given[HP_FACT_PADDING])
        sizes->padding_assumed = false;
    sizes->archive = hp_archive_layout_for(sizes, &vm);
    sizes->vm = vm;
    return true;
}

bool hp_layouts_equal(const struct hprof_vm_layout *a, const struct hprof_vm_layout *b)
{
    return a->header == b->header && a->reference == b->reference && a->alignment == b->alignment &&
           a->contended_padding == b->contended_padding && a->field_rules == b->field_rules &&
           !memcmp(a->array_base, b->array_base, sizeof a->array_base);
}
