/* Looks up classes, their fields and their statics. */
#include "heap/heap.h"
#include "heap/scan/names.h"

static unsigned standing(const struct hp_class *cls)
{
    return (cls->record ? 2u : 0u) + !cls->public.loader_id;
}

struct hp_class *hp_class_named(const struct hprof_heap *heap, const char *name)
{
    struct hp_class *best = NULL;
    for (struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count; cls++)
        if (!strcmp(cls->public.name, name) && (!best || standing(cls) > standing(best)))
            best = cls;
    return best;
}

const struct hp_class *hp_class_ancestor(const struct hp_class *cls, const char *name)
{
    while (cls && strcmp(cls->public.name, name) != 0)
        cls = cls->super;
    return cls;
}

int hp_compare_classes(const struct hp_class *a, const struct hp_class *b)
{
    int order = hp_order(b->public.shallow, a->public.shallow);
    order = order ? order : strcmp(a->public.name, b->public.name);
    return order ? order : hp_order(a->index, b->index);
}

bool hp_is_of_jdk(const char *name)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < HP_COUNT(packages); i++)
        if (!strncmp(name, packages[i], strlen(packages[i])))
            return true;
    return false;
}

void hp_class_record(const struct hprof_heap *heap, const struct hp_class *cls,
                     struct hprof_record *record)
{
    memset(record, 0, sizeof *record);
    if (cls->record)
        hp_subrecord_decode(heap->bytes + cls->record, heap->id_size, record);
}

bool hp_class_static(const struct hprof_heap *heap, const struct hp_class *cls, const char *name,
                     struct hprof_member *member)
{
    struct hprof_record record;
    if (!cls)
        return false;
    hp_class_record(heap, cls, &record);
    while (hprof_members_next(&record.as.class_dump.statics, member))
        if (hp_text_is(heap, member->name_id, name))
            return true;
    return false;
}

struct hp_slot hp_class_slot(const struct hp_class *cls, const char *declared_by, const char *name)
{
    for (uint64_t base = 0; cls; base += cls->own_packed, cls = cls->super) {
        if (declared_by && strcmp(cls->public.name, declared_by) != 0)
            continue;
        for (uint32_t i = 0; i < cls->field_count; i++)
            if (!strcmp(cls->fields[i].name, name))
                return (struct hp_slot){base + cls->fields[i].offset, cls->fields[i].type};
    }
    return (struct hp_slot){0};
}

const struct hprof_class *hprof_heap_class(const struct hprof_heap *heap, uint64_t id)
{
    const struct hp_class *cls = hp_class_in(&heap->class_by_id, id);
    return cls ? &cls->public : NULL;
}
