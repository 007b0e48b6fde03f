#include "hprof-stat/thread_stack.h"

#include "hprof-stat/thread_groups.h"

#define MAX_OBJECTS_PER_FRAME 8 /* This applies unless the limit is 0. */

/* ---- As text ---- */

static void end_line(struct buffer *lines)
{
    buffer_put(lines, '\0');
}

static void describe_object(struct call *call, const struct hprof_object *object, const char *label,
                            struct buffer *lines)
{
    buffer_printf(lines, "      holds %s  %s %s", format_cell(cell_bytes(object->retained)).text,
                  format_cell(cell_id(object->id)).text, cell_class_of(call, object).text);
    if (label && !output_hides_values(call->output))
        buffer_printf(lines, " %s", label);
    end_line(lines);
}

/* The thread's own object is left out, because its frames always hold it. `heading` may be NULL. */
static void describe_objects(struct call *call, const struct hprof_thread *thread,
                             const struct hprof_stack_object *held, const char *heading,
                             struct buffer *lines)
{
    uint64_t count = 0, shown = call->limit ? MAX_OBJECTS_PER_FRAME : UINT64_MAX;
    for (; held; held = held->next) {
        if (held->object->id == id_of(thread->object))
            continue;
        if (heading && !count) {
            buffer_printf(lines, "  %s", heading);
            end_line(lines);
        }
        if (count++ < shown)
            describe_object(call, held->object, held->label, lines);
    }
    if (count <= shown)
        return;
    buffer_printf(lines, "      (%s more)", format_cell(cell_count(count - shown)).text);
    end_line(lines);
}

static void describe_local(struct call *call, const struct hprof_thread_local *local,
                           struct buffer *lines)
{
    buffer_printf(lines, "  %sthread local %s", local->inheritable ? "inheritable " : "",
                  local->key_name ? local->key_name
                  : local->key    ? format_cell(cell_id(local->key->id)).text
                                  : "(stale: its key was collected)");
    end_line(lines);
    describe_object(call, local->value, local->label, lines);
}

static void describe_heading(const struct hprof_thread *thread, uint64_t others,
                             struct buffer *lines)
{
    buffer_puts(lines, shown_name(thread->name));
    if (thread->object)
        buffer_printf(lines, " %s", format_cell(cell_id(thread->object->id)).text);
    if (thread->out_of_memory)
        buffer_puts(lines, " ran out of memory");
    if (others)
        buffer_printf(lines, ", the largest of %s threads with this stack",
                      format_cell(cell_count(others + 1)).text);
    end_line(lines);
}

void describe_stack(struct call *call, const struct hprof_thread *thread, uint64_t others,
                    struct buffer *lines)
{
    if (!thread->frames && !thread->objects && !thread->locals)
        return;
    describe_heading(thread, others, lines);
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next) {
        buffer_puts(lines, "  at ");
        format_frame(lines, frame);
        end_line(lines);
        describe_objects(call, thread, frame->objects, NULL, lines);
    }
    describe_objects(call, thread, thread->objects, "in no known frame", lines);
    for (const struct hprof_thread_local *local = thread->locals; local; local = local->next)
        describe_local(call, local, lines);
}

void print_stack(struct output *output, const struct buffer *lines)
{
    for (size_t at = 0; at < lines->length; at += strlen(lines->bytes + at) + 1) {
        if (at)
            output_line(output, "%s", lines->bytes + at);
        else
            output_heading(output, "%s", lines->bytes);
    }
}

/* ---- As tables ---- */

static const struct column frame_columns[] = {
    {.name = "thread"}, {.name = "serial"}, {.name = "depth"},
    {.name = "class"},  {.name = "method"}, {.name = "signature"},
    {.name = "file"},   {.name = "line"},   {.name = "native"},
};

const struct table frames_table = {"frames", COLUMNS(frame_columns)};

bool add_thread_frames(void *context, const struct hprof_thread *thread)
{
    struct output *output = context;
    uint64_t depth = 0;
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next)
        OUTPUT_ROW(output, cell_id(id_of(thread->object)), cell_integer_or_absent(thread->serial),
                   cell_count(depth++), cell_text(frame->class_name), cell_text(frame->method),
                   cell_text(frame->signature), cell_text(frame->file),
                   frame->line > 0 ? cell_integer(frame->line) : cell_absent(),
                   cell_flag(frame->line == NATIVE_METHOD_LINE));
    return !output_failed(output);
}

static const struct column object_columns[] = {
    {.name = "thread"}, {.name = "serial"},   {.name = "depth"},         {.name = "id"},
    {.name = "class"},  {.name = "retained"}, {"value", .values = true}, {.name = "root"},
};

const struct table stack_objects_table = {"stack_objects", COLUMNS(object_columns)};

static void add_held(struct output *output, const struct hprof_thread *thread, uint64_t depth,
                     const struct hprof_stack_object *held)
{
    for (; held; held = held->next)
        OUTPUT_ROW(output, cell_id(id_of(thread->object)), cell_integer_or_absent(thread->serial),
                   cell_count(depth), cell_id(held->object->id), cell_text(held->object->cls->name),
                   cell_bytes(held->object->retained), cell_text(held->label),
                   cell_text(hprof_root_kind_name(held->kind)));
}

bool add_thread_objects(void *context, const struct hprof_thread *thread)
{
    struct output *output = context;
    uint64_t depth = 0;
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next)
        add_held(output, thread, depth++, frame->objects);
    add_held(output, thread, HPROF_ABSENT, thread->objects);
    return !output_failed(output);
}

static const struct column local_columns[] = {
    {.name = "thread"}, {.name = "key"},      {.name = "key_name"},      {.name = "id"},
    {.name = "class"},  {.name = "retained"}, {"value", .values = true}, {.name = "inheritable"},
};

const struct table thread_locals_table = {"thread_locals", COLUMNS(local_columns)};

bool add_thread_locals(void *context, const struct hprof_thread *thread)
{
    struct output *output = context;
    for (const struct hprof_thread_local *local = thread->locals; local; local = local->next)
        OUTPUT_ROW(output, cell_id(id_of(thread->object)), cell_id(id_of(local->key)),
                   cell_text(local->key_name), cell_id(local->value->id),
                   cell_text(local->value->cls->name), cell_bytes(local->value->retained),
                   cell_text(local->label), cell_flag(local->inheritable));
    return !output_failed(output);
}

/* ---- What the dump lacks ---- */

void find_stack_gaps(struct stack_gaps *gaps, const struct hprof_thread *thread)
{
    gaps->unmatched_stacks |= !thread->object && !thread->name;
    gaps->unrooted_virtual |= thread->is_virtual && thread->serial == HPROF_ABSENT;
}

void note_stack_gaps(struct output *output, const struct hprof_heap *heap,
                     const struct stack_gaps *gaps)
{
    if (!hprof_heap_summary(heap)->damaged) {
        if (gaps->unrooted_virtual)
            output_note(output, "This JDK dumps no stack for an unmounted virtual thread, so what "
                                "only such a stack holds looks unreachable.");
    } else if (gaps->unmatched_stacks) {
        output_note(output, "The roots that tie stacks to threads are lost, so a thread may be "
                            "listed twice: once by its name, and once by its stack.");
    }
}
