/* Sizes from the declared fields, or as the dump's writer recorded them. */
#include "heap/object.h"
#include "heap/scan/notes.h"

static void read_layout(struct hprof_heap *heap)
{
    const struct hp_note *note = hp_next_note(heap, NULL, "layout");
    struct hprof_vm_layout *vm = &heap->vm;
    *vm = heap->overrides;
    if (note) {
        vm->header = (uint32_t)hp_note_number(note, "header");
        vm->reference = (uint32_t)hp_note_number(note, "reference");
        vm->alignment = (uint32_t)hp_note_number(note, "alignment");
    }
    if (!hp_layout_complete(vm)) {
        *vm = (struct hprof_vm_layout){.size = sizeof *vm};
        hp_layout_complete(vm);
    }
}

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
    bool recorded = heap->outline.notes.count;
    read_layout(heap);
    uint64_t mirror_size = recorded ? 0 : modelled_size(&heap->vm, heap->mirror_class);
    for (struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count; cls++) {
        cls->public.instance_size = recorded ? cls->dumped_size : modelled_size(&heap->vm, cls);
        cls->public.size_source = recorded ? HPROF_SIZE_RECORDED : HPROF_SIZE_MODELLED;
        cls->mirror_size = mirror_size;
    }
    return true;
}
