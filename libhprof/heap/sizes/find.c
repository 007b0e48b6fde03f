/* Sizes from the declared fields, or as the dump's writer recorded them. */
#include "heap/object.h"
#include "heap/sizes/recorded.h"

static uint64_t modelled_size(const struct hprof_vm_layout *vm, const struct hp_class *cls)
{
    uint64_t size = vm->header;
    for (; cls; cls = cls->super)
        for (uint32_t i = 0; i < cls->field_count; i++)
            size += hp_type_width(cls->fields[i].type, vm->reference);
    return hp_align(size, vm->alignment);
}

bool hp_find_sizes(struct hprof_heap *heap)
{
    bool recorded = hp_recorded_layout(heap, &heap->vm), classic = hp_has_classic_sizes(heap);
    if (!recorded) {
        heap->vm = heap->overrides;
        if (!hp_layout_complete(&heap->vm))
            return hp_fail(&heap->error, HPROF_ERROR_MISUSE, "no VM has the given layout");
    }
    uint64_t mirror_size = modelled_size(&heap->vm, heap->mirror_class);
    for (struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count; cls++) {
        uint64_t size = recorded ? hp_recorded_size(cls, classic) : HPROF_ABSENT;
        bool has_size = size != HPROF_ABSENT || (recorded && cls->public.element_type);
        cls->public.instance_size = has_size ? size : modelled_size(&heap->vm, cls);
        cls->public.size_source = has_size ? hp_recorded_source(cls) : HPROF_SIZE_MODELLED;
        cls->mirror_size = recorded ? hp_recorded_mirror_size(cls) : mirror_size;
    }
    return true;
}

const struct hprof_vm_layout *hprof_heap_layout(const struct hprof_heap *heap)
{
    return &heap->vm;
}

void hprof_heap_layout_facts(const struct hprof_heap *heap, hprof_layout_fact_fn *visit,
                             void *context)
{
    const char *evidence = heap->outline.notes.count ? "recorded by the writer" : "assumed";
    const struct hprof_layout_fact facts[] = {
        {"header", heap->vm.header, NULL, evidence},
        {"reference", heap->vm.reference, NULL, evidence},
        {"alignment", heap->vm.alignment, NULL, evidence},
        {"padding", heap->vm.contended_padding, NULL, evidence},
        {"field_rules", HPROF_ABSENT, hprof_field_rules_name(heap->vm.field_rules), evidence},
    };
    for (size_t i = 0; i < HP_COUNT(facts) && visit(context, &facts[i]); i++)
        continue;
}

uint64_t hprof_heap_mirror_size(const struct hprof_heap *heap, const struct hprof_class *cls)
{
    (void)heap;
    return hp_class_from(cls)->record ? hp_class_from(cls)->mirror_size : 0;
}
