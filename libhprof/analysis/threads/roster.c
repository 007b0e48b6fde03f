/* Finds each thread once, with its stack trace and the roots on its stack. */
#include "analysis/threads/threads.h"

#include "base/system.h"
#include "index/root_edges.h"
#include "index/tree.h"
#include "model/names.h"
#include "model/vm_names.h"
#include "reader/framing.h"

struct hprof_record hp_threads_record(const struct hp_threads *threads, uint64_t offset)
{
    struct hprof_record record;
    memset(&record, 0, sizeof record);
    if (offset)
        hp_frame_decode(threads->heap->file.bytes + offset, threads->heap->file.id_size, &record);
    return record;
}

static bool map_record(struct hp_threads *threads, uint64_t offset)
{
    struct hprof_record record = hp_threads_record(threads, offset);
    switch (threads->heap->file.bytes[offset]) {
    case HP_TAG_FRAME:
        return hp_map_put(&threads->frames, record.as.frame.id, offset);
    case HP_TAG_TRACE:
        return hp_map_put(&threads->traces, record.as.trace.serial, offset);
    default:
        return hp_map_put(&threads->starts, record.as.start_thread.serial, offset);
    }
}

static bool map_records(struct hp_threads *threads)
{
    const struct hp_file *file = &threads->heap->file;
    bool ok = true;
    for (size_t i = 0; ok && i < file->stack_records.count; i++)
        ok = map_record(threads, file->stack_records.items[i]);
    size_t count;
    const struct hp_class_load *loads = hp_class_loads(threads->heap, &count);
    for (size_t i = 0; ok && i < count; i++)
        ok = hp_map_put(&threads->loads, loads[i].serial, (uintptr_t)&loads[i]);
    return ok;
}

static uint64_t retained_by(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_tree tree = hp_tree(heap);
    return tree.preorder[node] ? tree.retained[tree.preorder[node]] : 0;
}

static uint32_t depth_of(const struct hp_threads *threads, uint64_t trace)
{
    return hp_threads_record(threads, trace).as.trace.count;
}

static bool add_thread(struct hp_threads *threads, uint32_t node, uint64_t serial, uint64_t trace)
{
    struct hp_thread thread = {retained_by(threads->heap, node), serial, trace, node,
                               (uint32_t)threads->list.count};
    return HP_PUSH(&threads->list, thread) &&
           (!node || hp_map_put(&threads->by_node, node, threads->list.count)) &&
           hp_map_put(&threads->by_serial, serial, threads->list.count);
}

/* A thread that is rooted twice is one thread, with the deeper of its stacks. */
static bool add_rooted(struct hp_threads *threads, const struct hprof_root *root)
{
    uint32_t node = hp_node(threads->heap, root->id);
    uint64_t trace = hp_map_get(&threads->traces, root->trace_serial);
    uint64_t known = node ? hp_map_get(&threads->by_node, node)
                          : hp_map_get(&threads->by_serial, root->thread_serial);
    /* Threads that have no stack in the dump share an empty trace that belongs to none. */
    struct hprof_record record = hp_threads_record(threads, trace);
    if (!record.as.trace.count && record.as.trace.thread_serial != root->thread_serial)
        trace = 0;
    if (!known)
        return add_thread(threads, node, root->thread_serial, trace);
    struct hp_thread *thread = &threads->list.items[known - 1];
    if (depth_of(threads, trace) > depth_of(threads, thread->trace)) {
        thread->trace = trace;
        thread->serial = root->thread_serial;
    }
    return hp_map_put(&threads->by_serial, root->thread_serial, known);
}

/* HotSpot writes stacks first and, before JDK 21, roots last: a cut dump keeps only the former. */
static bool add_orphaned_stacks(struct hp_threads *threads)
{
    const struct hprof_heap *heap = threads->heap;
    if (!heap->summary.damaged || heap->dialect != HP_DIALECT_HOTSPOT)
        return true;
    for (size_t i = 0; i < heap->file.stack_records.count; i++) {
        uint64_t offset = heap->file.stack_records.items[i];
        if (heap->file.bytes[offset] != HP_TAG_TRACE || !depth_of(threads, offset))
            continue;
        uint32_t serial = hp_threads_record(threads, offset).as.trace.thread_serial;
        if (!hp_map_get(&threads->by_serial, serial) && !add_thread(threads, 0, serial, offset))
            return false;
    }
    return true;
}

/* JDK 21 may not root an unmounted virtual thread, and a damaged dump may have lost any root. */
static bool add_unrooted(struct hp_threads *threads)
{
    struct hprof_heap *heap = threads->heap;
    bool *wanted = hp_calloc(heap->classes.count, sizeof *wanted), any = false, ok = wanted;
    for (uint32_t i = 0; ok && i < heap->classes.count; i++) {
        const struct hp_class *cls = &heap->classes.items[i];
        any |= wanted[i] =
            cls->objects && (heap->summary.damaged ? hp_class_ancestor(cls, HP_THREAD_CLASS) != NULL
                                                   : hp_is_virtual_thread(cls));
    }
    for (uint32_t node = 1; ok && any && node < heap->ids.nodes; node++)
        if (wanted[hp_class_of(heap, node)->index] && !hp_map_get(&threads->by_node, node) &&
            hp_thread_is_alive(threads, node))
            ok = add_thread(threads, node, HPROF_ABSENT, 0);
    free(wanted);
    return ok;
}

static bool add_stack_root(struct hp_threads *threads, const struct hprof_root *root)
{
    bool has_frame = root->kind == HPROF_ROOT_JAVA_FRAME || root->kind == HPROF_ROOT_JNI_LOCAL ||
                     root->kind == HPROF_ROOT_JNI_MONITOR;
    if (!has_frame && root->kind != HPROF_ROOT_NATIVE_STACK &&
        root->kind != HPROF_ROOT_THREAD_BLOCK)
        return true;
    uint64_t known = hp_map_get(&threads->by_serial, root->thread_serial);
    uint32_t node = hp_node(threads->heap, root->id);
    if (!known || !node)
        return true;
    const struct hp_thread *thread = &threads->list.items[known - 1];
    has_frame &=
        thread->serial == root->thread_serial && root->frame < depth_of(threads, thread->trace);
    uint64_t position = (known - 1) << 32 | (has_frame ? root->frame : UINT32_MAX);
    return HP_PUSH(
        &threads->roots,
        (struct hp_stack_root){position, retained_by(threads->heap, node), node, root->kind});
}

static int compare_roots(const void *left, const void *right)
{
    const struct hp_stack_root *a = left, *b = right;
    int order = hp_order(a->position, b->position);
    order = order ? order : hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->node, b->node);
    return order ? order : hp_order(a->kind, b->kind);
}

bool hp_threads_find(struct hp_threads *threads)
{
    struct hprof_heap *heap = threads->heap;
    bool ok = map_records(threads) && hp_learn_virtual_states(threads);
    for (uint64_t i = 0; ok && i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        ok = root.kind != HPROF_ROOT_THREAD_OBJECT || add_rooted(threads, &root);
    }
    ok = ok && add_orphaned_stacks(threads) && add_unrooted(threads);
    for (uint64_t i = 0; ok && i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        ok = add_stack_root(threads, &root);
    }
    HP_SORT(&threads->roots, compare_roots);
    return ok || hp_no_memory(heap);
}
