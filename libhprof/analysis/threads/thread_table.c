#include "analysis/threads/thread_table.h"

#include "analysis/describe.h"
#include "base/system.h"
#include "index/offsets.h"
#include "model/roots.h"

/* The static functions here return false only when out of memory, and set no error. */

static uint64_t retained_by(const struct hp_thread_table *table, uint32_t node)
{
    if (table->no_retained)
        return 0;
    struct hp_tree tree = hp_tree(table->heap);
    return hp_retained_size(&tree, node);
}

static bool add_thread(struct hp_thread_table *table, uint32_t node, uint64_t serial,
                       uint64_t trace)
{
    struct hp_thread thread = {.retained = retained_by(table, node),
                               .serial = serial,
                               .trace = trace,
                               .node = node,
                               .number = (uint32_t)table->threads.count};
    if (!HP_PUSH(&table->threads, thread))
        return false;
    if (node && !hp_map_put(&table->by_node, node, table->threads.count))
        return false;
    return hp_map_put(&table->by_serial, serial, table->threads.count);
}

/* Threads that have no stack in the dump share one empty trace, which belongs to none of them. */
static uint64_t trace_of_root(const struct hp_stack_records *records, const struct hprof_root *root)
{
    uint64_t trace = hp_find_trace(records, root->trace_serial);
    if (!hp_trace_depth(records, trace) && hp_trace_thread(records, trace) != root->thread_serial)
        return 0;
    return trace;
}

/* A thread that two roots name is listed once, with the deeper of its stacks. */
static bool add_rooted_thread(struct hp_thread_table *table, const struct hprof_root *root)
{
    uint32_t node = hp_node(table->heap, root->id);
    uint64_t trace = trace_of_root(&table->records, root);
    uint64_t entry = node ? hp_map_get(&table->by_node, node)
                          : hp_map_get(&table->by_serial, root->thread_serial);
    if (!entry)
        return add_thread(table, node, root->thread_serial, trace);
    struct hp_thread *thread = &table->threads.items[entry - 1];
    if (hp_trace_depth(&table->records, trace) > hp_trace_depth(&table->records, thread->trace)) {
        thread->trace = trace;
        thread->serial = root->thread_serial;
    }
    return hp_map_put(&table->by_serial, root->thread_serial, entry);
}

static bool add_rooted_threads(struct hp_thread_table *table)
{
    for (uint64_t i = 0; i < table->heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(table->heap, i);
        if (root.kind == HPROF_ROOT_THREAD_OBJECT && !add_rooted_thread(table, &root))
            return false;
    }
    return true;
}

/* Before JDK 21, HotSpot writes stacks first and roots last, so a cut dump has only stacks. */
static bool add_orphaned_stacks(struct hp_thread_table *table)
{
    const struct hprof_heap *heap = table->heap;
    if (!heap->summary.damaged || heap->dialect != HP_DIALECT_HOTSPOT)
        return true;
    for (size_t i = 0; i < heap->file.stack_records.count; i++) {
        uint64_t offset = heap->file.stack_records.items[i];
        if (heap->file.bytes[offset] != HP_TAG_TRACE || !hp_trace_depth(&table->records, offset))
            continue;
        uint32_t serial = hp_trace_thread(&table->records, offset);
        if (!hp_map_get(&table->by_serial, serial) && !add_thread(table, 0, serial, offset))
            return false;
    }
    return true;
}

/* JDK 21 may not root an unmounted virtual thread, and a damaged dump may have lost any root. */
static bool may_lack_root(const struct hprof_heap *heap, const struct hp_class *cls)
{
    if (!cls->objects)
        return false;
    return heap->summary.damaged ? hp_is_thread_class(cls) : hp_is_virtual_thread(cls);
}

static bool add_live_instances(struct hp_thread_table *table, const bool *is_candidate)
{
    const struct hprof_heap *heap = table->heap;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        struct hp_object thread;
        if (!is_candidate[hp_class_of(heap, node)->index] || hp_is_thread_node(table, node))
            continue;
        if (!hp_object_of(heap, node, &thread) ||
            !hp_thread_is_alive(heap, &table->virtual_states, &thread))
            continue;
        if (!add_thread(table, node, HPROF_ABSENT, 0))
            return false;
    }
    return true;
}

static bool add_unrooted_threads(struct hp_thread_table *table)
{
    const struct hprof_heap *heap = table->heap;
    bool *is_candidate = hp_calloc(heap->classes.count, sizeof *is_candidate);
    if (!is_candidate)
        return false;
    bool has_candidates = false;
    HP_FOR_EACH_CLASS (cls, heap) {
        is_candidate[cls->index] = may_lack_root(heap, cls);
        has_candidates |= is_candidate[cls->index];
    }
    bool ok = !has_candidates || add_live_instances(table, is_candidate);
    free(is_candidate);
    return ok;
}

static uint32_t frame_of_root(const struct hp_thread_table *table, const struct hp_thread *thread,
                              const struct hprof_root *root)
{
    /* A root under the thread's other serial counts the frames of the stack that was dropped. */
    if (!hp_root_has_frame(root->kind) || thread->serial != root->thread_serial)
        return HP_NO_FRAME;
    return root->frame < hp_trace_depth(&table->records, thread->trace) ? root->frame : HP_NO_FRAME;
}

static int compare_stack_roots(const void *left, const void *right)
{
    const struct hp_stack_root *a = left, *b = right;
    int order = hp_order(a->position, b->position);
    order = order ? order : hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->node, b->node);
    return order ? order : hp_order(a->kind, b->kind);
}

static bool add_stack_roots(struct hp_thread_table *table)
{
    const struct hprof_heap *heap = table->heap;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        if (!hp_root_is_on_stack(root.kind))
            continue;
        const struct hp_thread *thread = hp_thread_by_serial(table, root.thread_serial);
        uint32_t node = hp_node(heap, root.id);
        if (!thread || !node)
            continue;
        uint64_t position = hp_stack_position(thread->number, frame_of_root(table, thread, &root));
        struct hp_stack_root entry = {position, retained_by(table, node), node, root.kind};
        if (!HP_PUSH(&table->stack_roots, entry))
            return false;
    }
    HP_SORT(&table->stack_roots, compare_stack_roots);
    return true;
}

static bool fill_table(struct hprof_heap *heap, struct hp_thread_table *table)
{
    if (!hp_stack_records_open(heap, &table->records))
        return false;
    if (!hp_virtual_states_read(heap, &table->virtual_states))
        return hp_no_memory(heap);
    if (!add_rooted_threads(table))
        return hp_no_memory(heap);
    if (!add_orphaned_stacks(table))
        return hp_no_memory(heap);
    if (!add_unrooted_threads(table))
        return hp_no_memory(heap);
    return add_stack_roots(table) || hp_no_memory(heap);
}

bool hp_thread_table_open(struct hprof_heap *heap, struct hp_thread_table *table)
{
    *table = (struct hp_thread_table){.heap = heap};
    return fill_table(heap, table);
}

bool hp_thread_table_open_shallow(struct hprof_heap *heap, struct hp_thread_table *table)
{
    *table = (struct hp_thread_table){.heap = heap, .no_retained = true};
    return fill_table(heap, table);
}

void hp_thread_table_close(struct hp_thread_table *table)
{
    hp_stack_records_close(&table->records);
    hp_virtual_states_free(&table->virtual_states);
    free(table->threads.items);
    free(table->stack_roots.items);
    hp_map_free(&table->by_serial);
    hp_map_free(&table->by_node);
}

bool hp_thread_name(const struct hp_thread_table *table, const struct hp_thread *thread,
                    char buffer[HP_NAME_SIZE], const char **name)
{
    struct hp_object object;
    if (hp_object_of(table->heap, thread->node, &object) &&
        hp_thread_object_name(table->heap, &object, buffer, HP_NAME_SIZE)) {
        *name = buffer;
        return true;
    }
    return hp_recorded_thread_name(&table->records, thread->serial, name);
}
