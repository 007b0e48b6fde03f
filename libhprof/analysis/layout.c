/* Reports the VM's layout with the evidence for it, and the parts of one object. */
#include "analysis/query.h"
#include "load/sizes/parts.h"

#include <stdio.h>

const struct hprof_vm_layout *hprof_heap_layout(const struct hprof_heap *heap)
{
    return &heap->vm;
}

void hprof_heap_layout_facts(const struct hprof_heap *heap, hprof_layout_fact_fn *visit,
                             void *context)
{
    const struct hprof_vm_layout *vm = &heap->vm;
    const char *const *evidence = heap->sizes->evidence;
    /* The padding and the field rules are known only for HotSpot, and are left out otherwise. */
    bool has_rules = heap->sizes->is_hotspot;
    const struct hprof_layout_fact facts[] = {
        {"header", vm->header, NULL, evidence[HP_FACT_HEADER]},
        {"reference", vm->reference, NULL, evidence[HP_FACT_REFERENCE]},
        {"alignment", vm->alignment, NULL, evidence[HP_FACT_ALIGNMENT]},
        {has_rules ? "padding" : NULL, vm->contended_padding, NULL, evidence[HP_FACT_PADDING]},
        {has_rules ? "field_rules" : NULL, HPROF_ABSENT, hprof_field_rules_name(vm->field_rules),
         evidence[HP_FACT_RULES]},
        {"array_base", vm->array_base[HPROF_TYPE_BYTE], NULL, evidence[HP_FACT_BASES]},
    };
    for (size_t i = 0; i < HP_COUNT(facts); i++)
        if (facts[i].name && !visit(context, &facts[i]))
            return;
    for (enum hprof_type type = 0; type < HPROF_TYPE_LIMIT; type++) {
        if (!hprof_type_name(type) || vm->array_base[type] == vm->array_base[HPROF_TYPE_BYTE])
            continue;
        char name[sizeof "array_base_boolean"];
        snprintf(name, sizeof name, "array_base_%s", hprof_type_name(type));
        struct hprof_layout_fact fact = {name, vm->array_base[type], NULL, evidence[HP_FACT_BASES]};
        if (!visit(context, &fact))
            return;
    }
}

uint64_t hprof_heap_mirror_size(const struct hprof_heap *heap, const struct hprof_class *cls)
{
    (void)heap;
    return cls && hp_class_from(cls)->record ? hp_class_from(cls)->mirror_size : 0;
}

enum hprof_status hprof_heap_parts(struct hprof_heap *heap, const struct hprof_class *cls,
                                   hprof_part_fn *visit, void *context)
{
    const struct hp_class *ours = hp_class_from(cls);
    hp_query_reset(heap);
    if (!cls || ours->index >= heap->classes.count || ours != &heap->classes.items[ours->index])
        (void)hp_fail(&heap->error, HPROF_ERROR_MISUSE, "the class does not belong to this heap");
    else
        hp_each_part(heap->sizes, ours, visit, context);
    return heap->error.status;
}

const char *hprof_part_kind_name(enum hprof_part_kind kind)
{
    static const char *const names[] = {
        [HPROF_PART_HEADER] = "header",           [HPROF_PART_PRIMITIVE] = "primitive",
        [HPROF_PART_REFERENCE] = "reference",     [HPROF_PART_ARRAY_DATA] = "array-data",
        [HPROF_PART_INJECTED] = "injected",       [HPROF_PART_GAP] = "gap",
        [HPROF_PART_CONTENDED] = "contended",     [HPROF_PART_ALIGNMENT] = "alignment",
        [HPROF_PART_UNEXPLAINED] = "unexplained",
    };
    return (unsigned)kind < HP_COUNT(names) ? names[kind] : NULL;
}
