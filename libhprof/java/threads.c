#include "java/threads.h"

#include "java/java.h"
#include "java/strings.h"
#include "model/class_table.h"
#include "model/vm_names.h"

/* ---- Fields ---- */

bool hp_is_thread_class(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, HP_THREAD_CLASS);
}

bool hp_is_virtual_thread(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, HP_VIRTUAL_THREAD_CLASS) ||
           hp_class_ancestor(cls, "java.lang.BaseVirtualThread");
}

/* The declaring class is named because subclasses often have a `name` or `state` of their own. */
static uint64_t read_field(const struct hprof_heap *heap, const struct hp_object *thread,
                           const char *declared_by, const char *name)
{
    uint64_t value;
    if (!hp_object_read(heap, thread, hp_class_slot(thread->cls, declared_by, name), &value))
        return HPROF_ABSENT;
    return value;
}

static bool follow_field(const struct hprof_heap *heap, const struct hp_object *thread,
                         const char *declared_by, const char *name, struct hp_object *target)
{
    return hp_object_follow_slot(heap, thread, hp_class_slot(thread->cls, declared_by, name),
                                 target);
}

/* From JDK 19 on, a platform thread keeps its numbers and flags in Thread.holder. */
static uint64_t read_property(const struct hprof_heap *heap, const struct hp_object *thread,
                              const char *name)
{
    struct hp_object holder;
    uint64_t value;
    if (heap->file.redacted)
        return HPROF_ABSENT;
    if (follow_field(heap, thread, HP_THREAD_CLASS, "holder", &holder) &&
        hp_object_field(heap, &holder, name, &value))
        return value;
    return read_field(heap, thread, HP_THREAD_CLASS, name);
}

bool hp_thread_object_name(const struct hprof_heap *heap, const struct hp_object *thread, char *out,
                           size_t capacity)
{
    struct hp_object name;
    if (heap->file.redacted || !follow_field(heap, thread, HP_THREAD_CLASS, "name", &name))
        return false;
    return hp_object_text(heap, &name, out, capacity);
}

uint64_t hp_thread_priority(const struct hprof_heap *heap, const struct hp_object *thread)
{
    return read_property(heap, thread, "priority");
}

uint64_t hp_thread_daemon(const struct hprof_heap *heap, const struct hp_object *thread)
{
    if (hp_is_virtual_thread(thread->cls))
        return 1;
    uint64_t daemon = read_property(heap, thread, "daemon");
    return daemon == HPROF_ABSENT ? HPROF_ABSENT : daemon != 0;
}

uint64_t hp_thread_context_loader(const struct hprof_heap *heap, const struct hp_object *thread)
{
    uint64_t id;
    return hp_object_field(heap, thread, "contextClassLoader", &id) ? id : 0;
}

bool hp_is_out_of_memory_frame(const char *class_name, const char *method)
{
    return !strcmp(class_name, "java.lang.OutOfMemoryError") && !strcmp(method, "<init>");
}

/* ---- States ---- */

#define VIRTUAL_SUSPENDED 0x100 /* This flag may be added to any state of a virtual thread. */

/* Each name exists once, so states are compared by address. */
static const char unstarted[] = "NEW", runnable[] = "RUNNABLE", blocked[] = "BLOCKED",
                  waiting[] = "WAITING", timed_waiting[] = "TIMED_WAITING",
                  terminated[] = "TERMINATED";

/* Thread.threadStatus has the bits that JVMTI defines. The first row whose bit is set decides. */
static const struct {
    unsigned bit;
    const char *state;
} platform_states[] = {
    {0x4, runnable},       {0x400, blocked},  {0x10, waiting},
    {0x20, timed_waiting}, {0x2, terminated}, {0x1, runnable},
};

/* These are the static constants of VirtualThread, with the state that each stands for. */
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
    {"WAITING", runnable}, /* The thread is only about to wait. */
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

bool hp_virtual_states_read(const struct hprof_heap *heap, struct hp_virtual_states *states)
{
    const struct hp_class *cls = hp_class_named(heap, HP_VIRTUAL_THREAD_CLASS);
    for (size_t i = 0; i < HP_COUNT(virtual_states); i++) {
        struct hprof_member constant;
        if (!hp_class_static(heap, cls, virtual_states[i].constant, &constant))
            continue;
        if (!hp_map_put(&states->names, constant.value, (uintptr_t)virtual_states[i].state))
            return false;
    }
    return true;
}

void hp_virtual_states_free(struct hp_virtual_states *states)
{
    hp_map_free(&states->names);
}

/* A status of 0 counts as unknown, because Android leaves it in threads that are running. */
static const char *platform_state(const struct hprof_heap *heap, const struct hp_object *thread)
{
    uint64_t status = read_property(heap, thread, "threadStatus");
    if (status == HPROF_ABSENT)
        return NULL;
    for (size_t i = 0; i < HP_COUNT(platform_states); i++)
        if (status & platform_states[i].bit)
            return platform_states[i].state;
    return NULL;
}

static bool has_blocked_carrier(const struct hprof_heap *heap, const struct hp_object *thread)
{
    struct hp_object carrier;
    return follow_field(heap, thread, HP_VIRTUAL_THREAD_CLASS, "carrierThread", &carrier) &&
           platform_state(heap, &carrier) == blocked;
}

const char *hp_thread_state(const struct hprof_heap *heap, const struct hp_virtual_states *states,
                            const struct hp_object *thread)
{
    uint64_t number = read_field(heap, thread, HP_VIRTUAL_THREAD_CLASS, "state");
    if (number == HPROF_ABSENT || heap->file.redacted)
        return platform_state(heap, thread);
    const char *state = hp_map_pointer(&states->names, number & ~VIRTUAL_SUSPENDED);
    return state == runnable && has_blocked_carrier(heap, thread) ? blocked : state;
}

bool hp_thread_is_alive(const struct hprof_heap *heap, const struct hp_virtual_states *states,
                        const struct hp_object *thread)
{
    const char *state = hp_thread_state(heap, states, thread);
    return state && state != unstarted && state != terminated;
}

/* ---- Thread locals ---- */

/*
 * These fields of Thread lead to a map, whose `table` holds weak references to the keys. The JDK
 * keeps a value in the reference's field `value`, and Dalvik keeps it in the table's next slot.
 */
static const struct local_map {
    const char *field;
    bool inheritable;
    bool value_in_next_slot;
} local_maps[] = {
    {.field = "threadLocals"},
    {.field = "inheritableThreadLocals", .inheritable = true},
    {.field = "terminatingThreadLocals"},
    {.field = "localValues", .value_in_next_slot = true},
    {.field = "inheritableValues", .inheritable = true, .value_in_next_slot = true},
};

static bool find_table(const struct hprof_heap *heap, const struct hp_object *thread,
                       const struct local_map *map, struct hp_object *table)
{
    if (!follow_field(heap, thread, HP_THREAD_CLASS, map->field, table))
        return false;
    if (!hp_object_follow(heap, table, "table", table))
        return false;
    return hp_is_object_array(table);
}

static uint64_t take_slot(struct hp_thread_local_cursor *cursor)
{
    if (cursor->index == cursor->table.count)
        return 0;
    return hp_array_element(cursor->heap, &cursor->table, cursor->index++);
}

/* Moves past one entry of the current table. Returns false where that entry is empty. */
static bool take_entry(struct hp_thread_local_cursor *cursor, struct hp_thread_local *local)
{
    const struct hprof_heap *heap = cursor->heap;
    const struct local_map *map = &local_maps[cursor->maps_opened - 1];
    uint64_t reference_id = take_slot(cursor);
    local->value_id = map->value_in_next_slot ? take_slot(cursor) : 0;
    local->inheritable = map->inheritable;

    struct hp_object reference;
    if (!hp_object_with_id(heap, reference_id, &reference))
        return false;
    if (!hp_object_read(heap, &reference, hp_class_referent(reference.cls), &local->key_id))
        return false;
    return map->value_in_next_slot || hp_object_field(heap, &reference, "value", &local->value_id);
}

bool hp_thread_locals_next(struct hp_thread_local_cursor *cursor, struct hp_thread_local *local)
{
    for (;;) {
        while (cursor->index < cursor->table.count)
            if (take_entry(cursor, local))
                return true;
        if (cursor->maps_opened == HP_COUNT(local_maps))
            return false;
        const struct local_map *map = &local_maps[cursor->maps_opened++];
        cursor->index = 0;
        if (!find_table(cursor->heap, cursor->thread, map, &cursor->table))
            cursor->table.count = 0;
    }
}

bool hp_is_thread_local_entry(const struct hp_class *cls)
{
    return hp_class_ancestor(cls, "java.lang.ThreadLocal$ThreadLocalMap$Entry");
}

bool hp_thread_local_key(const struct hprof_heap *heap, const struct hp_object *entry,
                         struct hp_object *key)
{
    return hp_object_follow(heap, entry, HP_REFERENT_FIELD, key);
}
