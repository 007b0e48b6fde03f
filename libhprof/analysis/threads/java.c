/* What the fields of java.lang.Thread tell, in each JDK and on Android. */
#include "analysis/threads/threads.h"

#include "index/offsets.h"
#include "java/label.h"
#include "model/class_table.h"
#include "model/metadata.h"
#include "model/names.h"
#include "model/vm_names.h"

#include <stdio.h>

#define VIRTUAL_CLASS "java.lang.VirtualThread"
#define VIRTUAL_SUSPENDED 0x100 /* a flag beside the state */

static const char runnable[] = "RUNNABLE", blocked[] = "BLOCKED", waiting[] = "WAITING",
                  timed_waiting[] = "TIMED_WAITING", terminated[] = "TERMINATED",
                  unstarted[] = "NEW";

/* The bits of threadStatus are JVMTI's. The first that is set decides. */
static const struct {
    unsigned bit;
    const char *state;
} platform_states[] = {
    {0x4, runnable},       {0x400, blocked},  {0x10, waiting},
    {0x20, timed_waiting}, {0x2, terminated}, {0x1, runnable},
};

/* The numbers of these constants change between JDKs, so they are read from the dump. */
static const struct {
    const char *constant, *state;
} virtual_states[] = {
    {"NEW", unstarted},
    {"STARTED", runnable},
    {"RUNNABLE", runnable},
    {"RUNNING", runnable},
    {"PARKING", runnable},
    {"TIMED_PARKING", runnable},
    {"UNPARKED", runnable},
    {"YIELDING", runnable},
    {"YIELDED", runnable},
    {"WAITING", runnable}, /* about to wait */
    {"TIMED_WAITING", runnable},
    {"UNBLOCKED", runnable},
    {"PARKED", waiting},
    {"PINNED", waiting},
    {"WAIT", waiting},
    {"TIMED_PARKED", timed_waiting},
    {"TIMED_PINNED", timed_waiting},
    {"TIMED_WAIT", timed_waiting},
    {"BLOCKING", blocked},
    {"BLOCKED", blocked},
    {"TERMINATED", terminated},
};

struct hp_static {
    const struct hp_class *cls;
    uint64_t name_id;
};

struct entry {
    uint64_t retained;
    uint32_t key, value; /* nodes */
    bool inheritable;
};

struct entries {
    HP_LIST(struct entry) list;
};

bool hp_is_virtual_thread(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, VIRTUAL_CLASS) ||
           hp_class_ancestor(cls, "java.lang.BaseVirtualThread");
}

bool hp_learn_virtual_states(struct hp_threads *threads)
{
    const struct hp_class *cls = hp_class_named(threads->heap, VIRTUAL_CLASS);
    struct hprof_member member;
    for (size_t i = 0; i < HP_COUNT(virtual_states); i++)
        if (hp_class_static(threads->heap, cls, virtual_states[i].constant, &member) &&
            !hp_map_put(&threads->virtual_states, member.value, (uintptr_t)virtual_states[i].state))
            return false;
    return true;
}

/* Only the named class's field will do: subclasses often have a `name` of their own. */
static uint64_t declared(const struct hprof_heap *heap, const struct hp_object *object,
                         const char *cls, const char *name)
{
    uint64_t value;
    return hp_object_read(heap, object, hp_class_slot(object->cls, cls, name), &value)
               ? value
               : HPROF_ABSENT;
}

static bool follow(const struct hprof_heap *heap, const struct hp_object *thread, const char *name,
                   struct hp_object *target)
{
    return hp_object_with_id(heap, declared(heap, thread, HP_THREAD_CLASS, name), target);
}

/* From JDK 19 on, a platform thread keeps these in Thread.holder. */
static uint64_t setting(const struct hprof_heap *heap, const struct hp_object *thread,
                        const char *name)
{
    struct hp_object holder;
    uint64_t value;
    if (heap->file.redacted)
        return HPROF_ABSENT;
    if (follow(heap, thread, "holder", &holder) && hp_object_field(heap, &holder, name, &value))
        return value;
    return declared(heap, thread, HP_THREAD_CLASS, name);
}

/* Null for a status of 0, which Android leaves in threads that run. */
static const char *platform_state(const struct hprof_heap *heap, const struct hp_object *thread)
{
    uint64_t status = setting(heap, thread, "threadStatus");
    for (size_t i = 0; status != HPROF_ABSENT && i < HP_COUNT(platform_states); i++)
        if (status & platform_states[i].bit)
            return platform_states[i].state;
    return NULL;
}

static const char *state_of(const struct hp_threads *threads, const struct hp_object *thread)
{
    const struct hprof_heap *heap = threads->heap;
    uint64_t number = declared(heap, thread, VIRTUAL_CLASS, "state");
    if (number == HPROF_ABSENT || heap->file.redacted)
        return platform_state(heap, thread);
    const char *state = hp_map_pointer(&threads->virtual_states, number & ~VIRTUAL_SUSPENDED);
    struct hp_object carrier;
    if (state == runnable &&
        hp_object_with_id(heap, declared(heap, thread, VIRTUAL_CLASS, "carrierThread"), &carrier) &&
        platform_state(heap, &carrier) == blocked)
        return blocked;
    return state;
}

bool hp_thread_is_alive(const struct hp_threads *threads, uint32_t node)
{
    struct hp_object thread;
    const char *state =
        hp_object_of(threads->heap, node, &thread) ? state_of(threads, &thread) : NULL;
    return state && state != unstarted && state != terminated;
}

/* ---- Thread locals ---- */

static bool map_statics(struct hp_threads *threads, const struct hp_class *cls)
{
    struct hprof_record record;
    struct hprof_member member;
    hp_class_record(threads->heap, cls, &record);
    while (hprof_members_next(&record.as.class_dump.statics, &member)) {
        if (member.type != HPROF_TYPE_OBJECT || hp_map_get(&threads->statics, member.value))
            continue;
        struct hp_static *field = hp_arena_take(&threads->arena, sizeof *field);
        if (!field || !hp_map_put(&threads->statics, member.value, (uintptr_t)field))
            return hp_no_memory(threads->heap);
        *field = (struct hp_static){cls, member.name_id};
    }
    return true;
}

static bool name_key(struct hp_threads *threads, struct hprof_thread_local *local)
{
    struct hprof_heap *heap = threads->heap;
    for (; threads->classes_mapped < heap->classes.count; threads->classes_mapped++)
        if (!map_statics(threads, &heap->classes.items[threads->classes_mapped]))
            return false;
    const struct hp_static *field = hp_map_pointer(&threads->statics, local->key->id);
    if (!field)
        return true;
    const char *name = hp_name(heap, field->name_id, "?");
    size_t size = name ? strlen(field->cls->public.name) + strlen(name) + 2 : 0;
    char *text = name ? hp_threads_take(threads, size) : NULL;
    if (text)
        snprintf(text, size, "%s.%s", field->cls->public.name, name);
    return (local->key_name = text);
}

static uint64_t element(const struct hprof_heap *heap, const struct hp_object *array,
                        uint64_t index)
{
    return index < array->count
               ? hp_load_id(array->data + index * heap->file.id_size, heap->file.id_size)
               : 0;
}

/* A table holds weak references with a `value`; Dalvik's has each value in the next slot. */
static bool list_entries(struct hprof_heap *heap, const struct hp_object *thread, const char *field,
                         struct entries *entries)
{
    struct hp_object table, reference;
    if (!follow(heap, thread, field, &table) || !hp_object_follow(heap, &table, "table", &table) ||
        table.cls->public.element_type != HPROF_TYPE_OBJECT)
        return true;
    bool paired = strstr(field, "Values");
    for (uint64_t i = 0; i < table.count; i += 1 + paired) {
        uint64_t key, value = element(heap, &table, i + 1);
        if (!hp_object_with_id(heap, element(heap, &table, i), &reference) ||
            !hp_object_read(heap, &reference, hp_class_referent(reference.cls), &key) ||
            !(paired || hp_object_field(heap, &reference, "value", &value)))
            continue;
        struct entry entry = {0, hp_node(heap, key), hp_node(heap, value), *field == 'i'};
        if (!entry.value)
            continue;
        entry.retained = hp_describe(heap, entry.value).retained;
        if (!HP_PUSH(&entries->list, entry))
            return hp_no_memory(heap);
    }
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->value, b->value);
    return order ? order : hp_order(a->key, b->key);
}

static bool describe_entry(struct hp_threads *threads, const struct entry *entry,
                           struct hprof_thread_local *local)
{
    local->inheritable = entry->inheritable;
    return (local->value = hp_threads_object(threads, entry->value, &local->label)) &&
           (!entry->key || ((local->key = hp_threads_object(threads, entry->key, NULL)) &&
                            name_key(threads, local)));
}

static bool list_locals(struct hp_threads *threads, const struct hp_object *thread,
                        const struct hprof_thread_local **link)
{
    static const char *const fields[] = {"threadLocals", "inheritableThreadLocals",
                                         "terminatingThreadLocals", "localValues",
                                         "inheritableValues"};
    struct entries entries = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < HP_COUNT(fields); i++)
        ok = list_entries(threads->heap, thread, fields[i], &entries);
    HP_SORT(&entries.list, compare_entries);
    for (size_t i = 0; ok && i < entries.list.count; i++) {
        struct hprof_thread_local *local = hp_threads_take(threads, sizeof *local);
        if ((ok = local && describe_entry(threads, &entries.list.items[i], local))) {
            *link = local;
            link = &local->next;
        }
    }
    free(entries.list.items);
    return ok;
}

bool hp_java_thread_name(struct hp_threads *threads, const struct hp_object *thread,
                         const char **name)
{
    struct hp_object string;
    char text[HP_NAME_SIZE];
    if (threads->heap->file.redacted || !follow(threads->heap, thread, "name", &string) ||
        !hp_object_text(threads->heap, &string, text, sizeof text))
        return true;
    return (*name = hp_threads_copy(threads, text));
}

bool hp_describe_java_thread(struct hp_threads *threads, uint32_t node, struct hprof_thread *row)
{
    const struct hprof_heap *heap = threads->heap;
    struct hp_object thread;
    if (!hp_object_of(heap, node, &thread))
        return true;
    uint64_t daemon = setting(heap, &thread, "daemon");
    row->is_virtual = hp_is_virtual_thread(thread.cls);
    row->daemon = row->is_virtual ? true : daemon == HPROF_ABSENT ? daemon : daemon != 0;
    row->priority = setting(heap, &thread, "priority");
    row->state = state_of(threads, &thread);
    return hp_java_thread_name(threads, &thread, &row->name) &&
           list_locals(threads, &thread, &row->locals);
}
