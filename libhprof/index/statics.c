#include "index/statics.h"

#include "model/class_table.h"
#include "model/mapping.h"

struct statics {
    struct hp_static_fields *by_class;
    struct hp_arena arena;
};

static bool decode_statics(struct hprof_heap *heap, struct statics *statics,
                           const struct hp_class *cls)
{
    struct hprof_record record;
    hp_class_record(heap, cls, &record);
    struct hprof_members members = record.as.class_dump.statics;
    struct hp_static_field *field = hp_arena_take(&statics->arena, members.count * sizeof *field);
    if (!field)
        return hp_no_memory(heap);
    statics->by_class[cls->index] = (struct hp_static_fields){field, members.count};
    for (struct hprof_member member; hprof_members_next(&members, &member); field++) {
        const char *name = hp_static_name(heap, cls, member.name_id, "<unnamed>");
        if (!name)
            return false;
        *field = (struct hp_static_field){{name, member.type, true, &cls->public}, member.value};
    }
    return true;
}

static bool build_statics(struct hprof_heap *heap, void *self)
{
    struct statics *statics = self;
    statics->by_class =
        hp_arena_take(&statics->arena, heap->classes.count * sizeof *statics->by_class);
    if (!statics->by_class)
        return hp_no_memory(heap);
    HP_FOR_EACH_CLASS (cls, heap)
        if (!decode_statics(heap, statics, cls))
            return false;
    return true;
}

static void close_statics(void *self)
{
    hp_arena_free(&((struct statics *)self)->arena);
}

const struct hp_part hp_statics_part = {.id = HP_PART_STATICS,
                                        .saving = HP_SAVE_NEVER,
                                        .size = sizeof(struct statics),
                                        .build = build_statics,
                                        .close = close_statics};

struct hp_static_fields hp_statics_of(const struct hprof_heap *heap, const struct hp_class *cls)
{
    const struct statics *statics = hp_part_view(heap, HP_PART_STATICS);
    return statics->by_class[cls->index];
}
