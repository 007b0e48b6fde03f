#include "analysis/threads/locals.h"

#include "analysis/describe.h"
#include "java/threads.h"
#include "model/class_table.h"
#include "model/mapping.h"

#include <stdio.h>

/* ---- The names of keys ---- */

struct static_field {
    const struct hp_class *declarer;
    uint64_t name_id;
};

static bool add_statics(struct hprof_heap *heap, struct hp_key_names *names,
                        const struct hp_class *cls)
{
    struct hprof_record record;
    struct hprof_member member;
    hp_class_record(heap, cls, &record);
    while (hprof_members_next(&record.as.class_dump.statics, &member)) {
        if (member.type != HPROF_TYPE_OBJECT || hp_map_get(&names->by_id, member.value))
            continue;
        struct static_field *field = hp_arena_take(&names->arena, sizeof *field);
        if (!field || !hp_map_put(&names->by_id, member.value, (uintptr_t)field))
            return hp_no_memory(heap);
        *field = (struct static_field){cls, member.name_id};
    }
    return true;
}

static bool fill_key_names(struct hprof_heap *heap, struct hp_key_names *names)
{
    HP_FOR_EACH_CLASS (cls, heap)
        if (!add_statics(heap, names, cls))
            return false;
    names->is_filled = true;
    return true;
}

void hp_key_names_free(struct hp_key_names *names)
{
    hp_map_free(&names->by_id);
    hp_arena_free(&names->arena);
}

static bool name_key(struct hp_thread_row_builder *builder, struct hp_key_names *names,
                     struct hprof_thread_local *local)
{
    if (!names->is_filled && !fill_key_names(builder->heap, names))
        return false;
    const struct static_field *field = hp_map_pointer(&names->by_id, local->key->id);
    if (!field)
        return true;
    const char *name = hp_static_name(builder->heap, field->declarer, field->name_id, "?");
    if (!name)
        return false;
    size_t size = strlen(field->declarer->public.name) + strlen(name) + sizeof ".";
    char *text = hp_thread_row_alloc(builder, size);
    if (!text)
        return false;
    snprintf(text, size, "%s.%s", field->declarer->public.name, name);
    local->key_name = text;
    return true;
}

/* ---- The list ---- */

struct entry {
    uint64_t retained;
    uint32_t key_node, value_node;
    bool inheritable;
};

typedef HP_LIST(struct entry) entry_list;

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->value_node, b->value_node);
    return order ? order : hp_order(a->key_node, b->key_node);
}

static bool collect_entries(const struct hp_thread_row_builder *builder,
                            const struct hp_object *thread, entry_list *entries)
{
    struct hprof_heap *heap = builder->heap;
    struct hp_thread_local_cursor cursor = hp_thread_locals_of(heap, thread);
    for (struct hp_thread_local local; hp_thread_locals_next(&cursor, &local);) {
        uint32_t value = hp_node(heap, local.value_id);
        if (!value)
            continue;
        uint64_t retained = builder->no_retained ? 0 : hp_describe(heap, value).retained;
        struct entry entry = {retained, hp_node(heap, local.key_id), value, local.inheritable};
        if (!HP_PUSH(entries, entry))
            return hp_no_memory(heap);
    }
    HP_SORT(entries, compare_entries);
    return true;
}

static bool describe_entry(struct hp_thread_row_builder *builder, struct hp_key_names *names,
                           const struct entry *entry, struct hprof_thread_local *local)
{
    local->inheritable = entry->inheritable;
    local->value = hp_thread_row_object(builder, entry->value_node, &local->label);
    if (!local->value)
        return false;
    if (!entry->key_node)
        return true;
    local->key = hp_thread_row_object(builder, entry->key_node, NULL);
    return local->key && name_key(builder, names, local);
}

static bool link_entries(struct hp_thread_row_builder *builder, struct hp_key_names *names,
                         const entry_list *entries, const struct hprof_thread_local **link)
{
    for (size_t i = 0; i < entries->count; i++) {
        struct hprof_thread_local *local = hp_thread_row_alloc(builder, sizeof *local);
        if (!local || !describe_entry(builder, names, &entries->items[i], local))
            return false;
        *link = local;
        link = &local->next;
    }
    return true;
}

bool hp_list_thread_locals(struct hp_thread_row_builder *builder, struct hp_key_names *names,
                           const struct hp_object *thread, const struct hprof_thread_local **link)
{
    entry_list entries = {0};
    bool ok = collect_entries(builder, thread, &entries);
    if (ok)
        ok = link_entries(builder, names, &entries, link);
    free(entries.items);
    return ok;
}
