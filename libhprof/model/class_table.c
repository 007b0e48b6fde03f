#include "model/class_table.h"

#include "model/mapping.h"
#include "model/names.h"

struct hp_class *hp_class_named(const struct hprof_heap *heap, const char *name)
{
    struct hp_class *best = NULL;
    uint32_t hash = hp_class_name_hash(name);
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        struct hp_class *cls = &heap->classes.items[i];
        if (heap->classes.name_hashes[i] != hash || strcmp(cls->public.name, name) != 0)
            continue;
        if (!best || hp_class_preference(cls) > hp_class_preference(best))
            best = cls;
    }
    return best;
}

void hp_class_record(const struct hprof_heap *heap, const struct hp_class *cls,
                     struct hprof_record *record)
{
    memset(record, 0, sizeof *record);
    if (cls->record)
        hp_subrecord_decode(heap->file.bytes + cls->record, heap->file.id_size, record);
}

bool hp_class_static(const struct hprof_heap *heap, const struct hp_class *cls, const char *name,
                     struct hprof_member *member)
{
    if (!cls)
        return false;
    struct hprof_record record;
    hp_class_record(heap, cls, &record);
    name = hp_obfuscated_field(heap, cls, name);
    while (hprof_members_next(&record.as.class_dump.statics, member))
        if (hp_name_is(heap, member->name_id, name))
            return true;
    return false;
}

void hp_class_table_free(struct hp_class_table *classes)
{
    hp_map_free(&classes->by_id);
    hp_map_free(&classes->of_instances);
    hp_map_free(&classes->of_arrays);
    hp_map_free(&classes->object_sizes);
}

const struct hprof_class *hprof_heap_class(const struct hprof_heap *heap, uint64_t id)
{
    const struct hp_class *cls = hp_class_in(&heap->classes.by_id, id);
    return cls ? &cls->public : NULL;
}
