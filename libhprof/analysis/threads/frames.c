#include "analysis/threads/frames.h"

#include "java/frames.h"

/* Moves through the table's stack roots, one frame after another. */
struct root_cursor {
    const struct hp_thread_table *table;
    size_t next;
};

/* Links the objects that the frame at `position` holds. An object is listed once for each frame. */
static bool list_objects(struct hp_thread_row_builder *builder, struct root_cursor *cursor,
                         uint64_t position, const struct hprof_stack_object **link)
{
    uint32_t previous = 0;
    for (; cursor->next < cursor->table->stack_roots.count; cursor->next++) {
        const struct hp_stack_root *root = &cursor->table->stack_roots.items[cursor->next];
        if (root->position != position)
            break;
        if (root->node == previous)
            continue;
        previous = root->node;
        struct hprof_stack_object *entry = hp_thread_row_alloc(builder, sizeof *entry);
        if (!entry)
            return false;
        entry->kind = root->kind;
        entry->object = hp_thread_row_object(builder, root->node, &entry->label);
        if (!entry->object)
            return false;
        *link = entry;
        link = &entry->next;
    }
    return true;
}

static bool marks_out_of_memory(const struct hprof_stack_frame *frame)
{
    if (!frame || !frame->class_name || !frame->method)
        return false;
    return hp_is_out_of_memory_frame(frame->class_name, frame->method);
}

/*
 * Reads a frame of the dump, and puts before it the calls that a mapping says were inlined there.
 * Returns the frame itself, which ends the list that it leaves in `*first`, or null on failure.
 */
static struct hprof_stack_frame *read_frames(struct hp_thread_row_builder *builder,
                                             const struct hp_stack_records *records, uint64_t trace,
                                             uint32_t depth, const struct hprof_stack_frame **first)
{
    struct hprof_stack_frame *last = NULL;
    for (uint32_t level = 0, levels = 1; level < levels; level++) {
        struct hprof_stack_frame *frame = hp_thread_row_alloc(builder, sizeof *frame);
        if (!frame || !hp_trace_inlined_frame(records, trace, depth, level, frame, &levels))
            return NULL;
        frame->is_inlined = level > 0;
        frame->next = *first;
        *first = frame;
        last = last ? last : frame;
    }
    return last;
}

static uint64_t count_frames(const struct hprof_stack_frame *frame)
{
    uint64_t count = 0;
    for (; frame; frame = frame->next)
        count++;
    return count;
}

bool hp_list_frames(struct hp_thread_row_builder *builder, const struct hp_thread_table *table,
                    const struct hp_thread *thread, struct hprof_thread *row)
{
    uint32_t depth = hp_trace_depth(&table->records, thread->trace);
    struct root_cursor cursor = {
        table, hp_count_below(table->stack_roots.items, table->stack_roots.count,
                              sizeof(struct hp_stack_root), hp_stack_position(thread->number, 0))};
    const struct hprof_stack_frame **link = &row->frames;
    for (uint32_t i = 0; i < depth; i++) {
        struct hprof_stack_frame *frame =
            read_frames(builder, &table->records, thread->trace, i, link);
        if (!frame)
            return false;
        if (!list_objects(builder, &cursor, hp_stack_position(thread->number, i), &frame->objects))
            return false;
        for (const struct hprof_stack_frame *call = *link; call; call = call->next)
            if (!row->key_frame || hp_frame_rank(call) > hp_frame_rank(row->key_frame))
                row->key_frame = call;
        link = &frame->next;
    }
    row->frame_count = thread->trace ? count_frames(row->frames) : HPROF_ABSENT;
    row->out_of_memory = marks_out_of_memory(row->frames);
    return list_objects(builder, &cursor, hp_stack_position(thread->number, HP_NO_FRAME),
                        &row->objects);
}
