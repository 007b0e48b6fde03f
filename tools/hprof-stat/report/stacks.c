#include "hprof-stat/report/stacks.h"

#include "hprof-stat/graph_output.h"
#include "hprof-stat/thread_groups.h"
#include "hprof-stat/thread_stack.h"

struct listing {
    struct call *call;
    struct hprof_heap *heap;
    struct thread_groups groups;
    bool has_failed_thread;
    bool visits_failed; /* This pass visits only the threads that ran out of memory. */
    hprof_thread_fn *add;
    struct stack_gaps gaps;
    struct buffer text;
};

/* The column `stack` joins these tables. It has the index of the stack's group. */
static const struct column stack_columns[] = {
    {.name = "name"},
    {"count", .title = "threads"},
    {.name = "retained"},
    {.name = "state"},
    {"frame", .title = "at"},
    {"frames", .audience = ONLY_MACHINE},
    {"stack", .audience = ONLY_MACHINE},
    {"out_of_memory", .audience = ONLY_MACHINE},
};

static const struct column frame_columns[] = {{.name = "stack"}, {.name = "frame"}};

static const struct column thread_columns[] = {
    {.name = "stack"}, {.name = "id"},       {.name = "serial"}, {.name = "name"},
    {.name = "state"}, {.name = "retained"}, {.name = "held"},
};

static bool collect_thread(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    thread_groups_add(&listing->groups, thread, true);
    find_stack_gaps(&listing->gaps, thread);
    listing->has_failed_thread |= thread->out_of_memory;
    return true;
}

static size_t group_of(const struct listing *listing, const struct hprof_thread *thread)
{
    return ((const size_t *)listing->groups.by_stack.bytes)[thread->stack_number] - 1;
}

static struct cell cell_unless_empty(struct buffer *text)
{
    return cell_text(text->length ? buffer_text(text) : NULL);
}

static void add_stacks(struct listing *listing, bool failed)
{
    for (size_t i = 0; i < listing->groups.count; i++) {
        struct thread_group *group = thread_group_at(&listing->groups, i);
        if (group->out_of_memory == failed)
            OUTPUT_ROW(listing->call->output, cell_text(thread_group_name(group)),
                       cell_count(group->count), cell_bytes(group->retained),
                       cell_unless_empty(&group->state), cell_unless_empty(&group->frame),
                       cell_count(group->frame_count), cell_count(i), cell_flag(failed));
    }
}

static bool add_frames(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    size_t index = group_of(listing, thread);
    struct thread_group *group = thread_group_at(&listing->groups, index);
    if (group->is_listed)
        return true;
    group->is_listed = true;
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next) {
        listing->text.length = 0;
        format_frame(&listing->text, frame);
        OUTPUT_ROW(listing->call->output, cell_count(index),
                   cell_text(buffer_text(&listing->text)));
    }
    return true;
}

static uint64_t count_objects(const struct hprof_stack_object *held)
{
    uint64_t count = 0;
    for (; held; held = held->next)
        count++;
    return count;
}

/* The page compares this with the rows that it has, to say how many it lacks. */
static uint64_t count_held(const struct hprof_thread *thread)
{
    uint64_t count = count_objects(thread->objects);
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next)
        count += count_objects(frame->objects);
    for (const struct hprof_thread_local *local = thread->locals; local; local = local->next)
        count++;
    return count;
}

static bool add_thread(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    return OUTPUT_ROW(listing->call->output, cell_count(group_of(listing, thread)),
                      cell_id(id_of(thread->object)), cell_integer_or_absent(thread->serial),
                      cell_text(thread->name), cell_text(thread->state),
                      cell_bytes(thread->object ? thread->object->retained : HPROF_ABSENT),
                      cell_count(count_held(thread)));
}

static bool add_objects(void *context, const struct hprof_thread *thread)
{
    return add_thread_objects(((struct listing *)context)->call->output, thread);
}

static bool add_locals(void *context, const struct hprof_thread *thread)
{
    return add_thread_locals(((struct listing *)context)->call->output, thread);
}

static bool filter(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    return thread->out_of_memory != listing->visits_failed || listing->add(listing, thread);
}

static enum hprof_status visit_threads(struct listing *listing, hprof_thread_fn *visit)
{
    struct hprof_query query = {sizeof query, .no_values = listing->add != add_objects &&
                                                           listing->add != add_locals};
    return hprof_heap_threads(listing->heap, &query, visit, listing);
}

static enum hprof_status list_table(struct listing *listing, const struct table *table,
                                    hprof_thread_fn *add)
{
    output_table(listing->call->output, table);
    listing->add = add;
    listing->visits_failed = true;
    enum hprof_status status =
        listing->has_failed_thread ? visit_threads(listing, filter) : HPROF_OK;
    listing->visits_failed = false;
    return status ? status : visit_threads(listing, filter);
}

static enum hprof_status list_tables(struct listing *listing)
{
    const struct {
        struct table table;
        hprof_thread_fn *add;
    } tables[] = {
        {{"frames", COLUMNS(frame_columns)}, add_frames},
        {{"threads", COLUMNS(thread_columns)}, add_thread},
        {stack_objects_table, add_objects},
        {thread_locals_table, add_locals},
    };
    enum hprof_status status = visit_threads(listing, collect_thread);
    output_table(listing->call->output, &(struct table){"stacks", COLUMNS(stack_columns)});
    add_stacks(listing, true);
    add_stacks(listing, false);
    for (size_t i = 0; !status && i < COUNT_OF(tables); i++)
        status = list_table(listing, &tables[i].table, tables[i].add);
    return status;
}

static enum exit_status run(struct call *call)
{
    struct listing listing = {call, call_heap(call, 0), .groups.joins_stackless = true};
    if (!listing.heap)
        return EXIT_FAILED;
    enum hprof_status status = list_tables(&listing);
    note_stack_gaps(call->output, listing.heap, &listing.gaps);
    thread_groups_free(&listing.groups);
    buffer_free(&listing.text);
    return call_check(listing.heap, status);
}

const struct command report_stacks_command = {
    .name = "threads",
    .operands = "FILE",
    .uses = USES_TABLES | USES_HEAP,
    .run = run,
};
