#include "analysis/owners/reference_table.h"

#include "base/append.h"
#include "base/system.h"
#include "index/nodes.h"
#include "index/offsets.h"
#include "java/class_names.h"
#include "java/holding.h"
#include "java/runtime_objects.h"
#include "java/strings.h"
#include "model/mapping.h"
#include "model/roots.h"
#include "model/vm_names.h"

#include <xxhash.h>

#define SPELLING_SIZE 1024
#define VARIABLE_NAME_SIZE 256
/* A local is named after the nearest method of the program within so many frames. */
#define MAX_JDK_FRAMES 64

static uint32_t intern(struct hp_reference_table *table, const char *spelling,
                       enum hprof_holder_kind kind, bool is_of_jdk)
{
    char name[SPELLING_SIZE];
    hp_stable_class_name(spelling, name);
    size_t size = strlen(name) + 1;
    uint64_t hash = XXH3_64bits_withSeed(name, size, table->hash_seed);
    uint32_t number = (uint32_t)hp_map_get(&table->by_name, hash);
    if (number)
        return number;
    number = (uint32_t)table->references.count;
    char *copy = hp_arena_take(&table->arena, size);
    if (!copy || !HP_RESERVE(&table->references, number + 1ull) ||
        !hp_map_put(&table->by_name, hash, number))
        return hp_no_memory(table->heap);
    table->references.items[table->references.count++] =
        (struct hp_named_reference){memcpy(copy, name, size), kind, is_of_jdk};
    return number;
}

static uint32_t intern_member(struct hp_reference_table *table, const char *prefix,
                              const char *class_name, const char *member,
                              enum hprof_holder_kind kind)
{
    char spelling[SPELLING_SIZE] = "";
    hp_append(spelling, sizeof spelling, "%s%s%s%s", prefix, class_name, *class_name ? "." : "",
              member);
    return intern(table, spelling, kind, hp_is_of_jdk(class_name));
}

static uint32_t remember(struct hp_reference_table *table, struct hp_map *cache, uint64_t key,
                         uint32_t number)
{
    return !number || hp_map_put(cache, key, number) ? number : hp_no_memory(table->heap);
}

/* ---- Fields ---- */

uint32_t hp_reference_of_field(struct hp_reference_table *table, const struct hp_field *field)
{
    uint32_t number = (uint32_t)hp_map_get(&table->by_field, (uintptr_t)field);
    if (number)
        return number;
    number = intern_member(table, "", field->public.declared_by->name, field->public.name,
                           HPROF_HOLDER_FIELD);
    return remember(table, &table->by_field, (uintptr_t)field, number);
}

uint32_t hp_reference_of_static(struct hp_reference_table *table, const struct hp_class *cls,
                                uint64_t name_id)
{
    const char *name = hp_static_name(table->heap, cls, name_id, "<static>");
    return name ? intern_member(table, "", cls->public.name, name, HPROF_HOLDER_STATIC) : 0;
}

static uint32_t of_thread_local(struct hp_reference_table *table, const struct hp_object *entry)
{
    char spelling[SPELLING_SIZE] = HP_THREAD_LOCAL_PREFIX;
    struct hp_object key;
    const char *name = "of a collected key";
    if (hp_thread_local_key(table->heap, entry, &key))
        name = hp_thread_local_name(table->heap, &table->thread_locals, &key);
    if (!name)
        return 0;
    hp_append(spelling, sizeof spelling, "%s", name);
    return intern(table, spelling, HPROF_HOLDER_THREAD_LOCAL, hp_is_of_jdk(name));
}

/* Names an attribute or a variable of a runtime's object, such as a Python module. */
static uint32_t of_attribute(struct hp_reference_table *table, uint32_t node, uint64_t name_id)
{
    const struct hprof_heap *heap = table->heap;
    struct hp_object key;
    char name[VARIABLE_NAME_SIZE], module[VARIABLE_NAME_SIZE];
    if (!hp_object_with_id(heap, name_id, &key) || !hp_object_text(heap, &key, name, sizeof name))
        return 0;
    if (hp_runtime_name(heap, node, module, sizeof module))
        return intern_member(table, "", module, name, HPROF_HOLDER_VARIABLE);
    return intern_member(table, "", hp_class_of(heap, node)->public.name, name, HPROF_HOLDER_FIELD);
}

uint32_t hp_reference_of_edge(struct hp_reference_table *table, const struct hp_object *source,
                              const struct hp_edge *edge)
{
    const struct hprof_heap *heap = table->heap;
    char spelling[SPELLING_SIZE];
    switch (edge->kind) {
    case HPROF_VIA_STATIC:
        return hp_reference_of_static(table, edge->declarer, edge->name_id);
    case HPROF_VIA_ATTRIBUTE:
        return of_attribute(table, hp_node(heap, source->id), edge->name_id);
    case HPROF_VIA_VALUE: {
        uint32_t owner = hp_namespace_owner(table, hp_node(heap, source->id));
        return owner ? of_attribute(table, owner, edge->name_id) : 0;
    }
    case HPROF_VIA_FIELD:
        if (hp_is_thread_local_edge(source, edge))
            return of_thread_local(table, source);
        if (hp_variable_name(heap, source, edge, spelling, sizeof spelling))
            return intern(table, spelling, HPROF_HOLDER_VARIABLE, false);
        return hp_reference_of_field(table, edge->field);
    default:
        return 0;
    }
}

/* ---- Roots ---- */

static uint32_t of_root_kind(struct hp_reference_table *table, enum hprof_root_kind kind)
{
    char spelling[SPELLING_SIZE] = "";
    hp_append(spelling, sizeof spelling, "%s root", hprof_root_kind_name(kind));
    return intern(table, spelling, HPROF_HOLDER_ROOT, true);
}

/* Finds the innermost frame of the program from `depth` outwards, or else the one at `depth`. */
static bool find_frame(const struct hp_thread_table *threads, const struct hp_thread *thread,
                       uint32_t depth, struct hprof_stack_frame *found)
{
    uint64_t end =
        hp_min(hp_trace_depth(&threads->records, thread->trace), (uint64_t)depth + MAX_JDK_FRAMES);
    for (uint32_t at = depth; at < end; at++) {
        struct hprof_stack_frame frame = {0};
        if (!hp_trace_frame(&threads->records, thread->trace, at, &frame))
            return false;
        bool is_of_program = !frame.class_name || !hp_is_of_jdk(frame.class_name);
        if (frame.method && (is_of_program || !found->method))
            *found = frame;
        if (frame.method && is_of_program)
            break;
    }
    return found->method;
}

uint32_t hp_reference_of_root(struct hp_reference_table *table, const struct hprof_root *root)
{
    if (!root)
        return of_root_kind(table, HPROF_ROOT_INFERRED);
    bool is_thread = root->kind == HPROF_ROOT_THREAD_OBJECT;
    const struct hp_thread *thread = hp_thread_by_serial(table->threads, root->thread_serial);
    if (!thread || (!is_thread && (!hp_root_has_frame(root->kind) || root->frame == HP_NO_FRAME)))
        return of_root_kind(table, root->kind);
    uint64_t position = hp_stack_position(thread->number, is_thread ? HP_NO_FRAME : root->frame);
    uint32_t number = (uint32_t)hp_map_get(&table->by_frame, position);
    if (number)
        return number;
    struct hprof_stack_frame frame = {0};
    if (!find_frame(table->threads, thread, is_thread ? 0 : root->frame, &frame))
        return of_root_kind(table, root->kind);
    number = intern_member(table, is_thread ? "thread in " : "local in ",
                           frame.class_name ? frame.class_name : "", frame.method,
                           is_thread ? HPROF_HOLDER_THREAD : HPROF_HOLDER_LOCAL);
    return remember(table, &table->by_frame, position, number);
}

/* ---- The table ---- */

static bool map_namespaces(struct hp_reference_table *table, const struct hp_slot *slots)
{
    const struct hprof_heap *heap = table->heap;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        struct hp_slot slot = slots[hp_node_type(heap, node)];
        struct hp_object object;
        uint64_t id;
        if (!slot.type || !hp_object_of(heap, node, &object) ||
            !hp_object_read(heap, &object, slot, &id) || !hp_node(heap, id))
            continue;
        if (!hp_map_put(&table->namespaces, hp_node(heap, id), node))
            return false;
    }
    return true;
}

static bool find_namespaces(struct hp_reference_table *table)
{
    struct hprof_heap *heap = table->heap;
    struct hp_slot *slots = hp_calloc(heap->classes.count + 1ull, sizeof *slots);
    if (!slots)
        return false;
    HP_FOR_EACH_CLASS (cls, heap) {
        struct hp_field_cursor fields = hp_fields_of(cls->objects ? cls : NULL);
        for (struct hp_slot slot; hp_fields_next(&fields, &slot);)
            if (slot.type == HPROF_TYPE_OBJECT && hp_is_namespace_field(slot.field->public.name))
                slots[cls->index] = slot;
    }
    bool ok = map_namespaces(table, slots);
    free(slots);
    return ok;
}

bool hp_reference_table_open(const struct hp_thread_table *threads,
                             struct hp_reference_table *table)
{
    struct hprof_heap *heap = threads->heap;
    *table = (struct hp_reference_table){heap, threads, .hash_seed = hp_random_multiplier()};
    table->arena.backing = table->by_name.backing = table->by_field.backing = hp_heap_backing(heap);
    if (!HP_PUSH(&table->references, (struct hp_named_reference){.name = ""}))
        return hp_no_memory(heap);
    return heap->dialect != HP_DIALECT_RUNTIME || find_namespaces(table) || hp_no_memory(heap);
}

void hp_reference_table_close(struct hp_reference_table *table)
{
    free(table->references.items);
    hp_thread_local_names_free(&table->thread_locals);
    hp_map_free(&table->by_name);
    hp_map_free(&table->by_field);
    hp_map_free(&table->by_frame);
    hp_map_free(&table->namespaces);
    hp_arena_free(&table->arena);
}
