/* A thread's frames, and the objects that each holds. */
#include "analysis/threads/threads.h"

#include "model/names.h"

/* Takes the roots of one frame from `*next` on. */
static bool list_objects(struct hp_threads *threads, const struct hp_thread *thread, uint32_t frame,
                         size_t *next, const struct hprof_stack_object **link)
{
    const struct hp_stack_root *roots = threads->roots.items;
    uint64_t position = (uint64_t)thread->number << 32 | frame;
    for (size_t first = *next; *next < threads->roots.count && roots[*next].position == position;) {
        size_t i = (*next)++;
        if (i > first && roots[i].node == roots[i - 1].node)
            continue;
        struct hprof_stack_object *held = hp_threads_take(threads, sizeof *held);
        if (!held || !(held->object = hp_threads_object(threads, roots[i].node, &held->label)))
            return false;
        held->kind = roots[i].kind;
        *link = held;
        link = &held->next;
    }
    return true;
}

static const char *text_or_null(struct hprof_heap *heap, uint64_t string_id)
{
    const char *text = hp_name(heap, string_id, "");
    return text && *text ? text : NULL;
}

static bool read_frame(struct hp_threads *threads, uint64_t id, struct hprof_stack_frame *frame)
{
    struct hprof_heap *heap = threads->heap;
    uint64_t offset = hp_map_get(&threads->frames, id);
    if (!offset)
        return true;
    struct hprof_record record = hp_threads_record(threads, offset);
    const struct hp_class_load *load =
        hp_map_pointer(&threads->loads, record.as.frame.class_serial);
    frame->class_name = load ? hp_class_name(heap, load->name_id, NULL) : NULL;
    frame->method = text_or_null(heap, record.as.frame.method_id);
    frame->signature = text_or_null(heap, record.as.frame.signature_id);
    frame->file = text_or_null(heap, record.as.frame.source_id);
    frame->line = record.as.frame.line;
    return !heap->error.status;
}

bool hp_thread_frame(struct hp_threads *threads, const struct hp_thread *thread, uint32_t depth,
                     struct hprof_stack_frame *frame)
{
    unsigned id_size = threads->heap->file.id_size;
    struct hprof_record record = hp_threads_record(threads, thread->trace);
    return depth >= record.as.trace.count ||
           read_frame(threads,
                      hp_load_id(record.as.trace.frames + (uint64_t)depth * id_size, id_size),
                      frame);
}

/* HotSpot puts this frame on top of the thread whose error set off the dump. */
static bool marks_out_of_memory(const struct hprof_stack_frame *frame)
{
    return frame && frame->class_name && frame->method && !strcmp(frame->method, "<init>") &&
           !strcmp(frame->class_name, "java.lang.OutOfMemoryError");
}

bool hp_describe_stack(struct hp_threads *threads, const struct hp_thread *thread,
                       struct hprof_thread *row)
{
    struct hprof_record record = hp_threads_record(threads, thread->trace);
    size_t next = hp_count_below(threads->roots.items, threads->roots.count,
                                 sizeof *threads->roots.items, (uint64_t)thread->number << 32);
    const struct hprof_stack_frame **link = &row->frames;
    for (uint32_t i = 0; i < record.as.trace.count; i++) {
        struct hprof_stack_frame *frame = hp_threads_take(threads, sizeof *frame);
        if (!frame || !hp_thread_frame(threads, thread, i, frame) ||
            !list_objects(threads, thread, i, &next, &frame->objects))
            return false;
        *link = frame;
        link = &frame->next;
    }
    row->frame_count = thread->trace ? record.as.trace.count : HPROF_ABSENT;
    row->out_of_memory = marks_out_of_memory(row->frames);
    return list_objects(threads, thread, UINT32_MAX, &next, &row->objects);
}
