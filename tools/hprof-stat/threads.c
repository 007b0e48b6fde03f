/* hprof-stat threads lists the threads, their stacks, and the objects that each frame holds. */
#include <fnmatch.h>

#include "common/buffer.h"
#include "hprof-stat/commands.h"

#define MAX_OBJECTS_PER_FRAME 8 /* This applies to text, unless the limit is 0. */
#define NATIVE_METHOD_LINE (-3) /* HPROF's line number for a native method. */

struct listing {
    struct call *call;
    struct hprof_heap *heap;
    uint64_t id;         /* The id of the one thread to show, or 0. */
    const char *pattern; /* The value of --name, or NULL. */
    hprof_thread_fn *add;
    uint64_t matched, last_detailed;
    uint64_t hint_id;
    bool unmatched_stacks, unrooted_virtual;
    struct buffer text;
};

static uint64_t id_of(const struct hprof_object *object)
{
    return object ? object->id : HPROF_ABSENT;
}

static uint64_t retained_by(const struct hprof_object *object)
{
    return object ? object->retained : HPROF_ABSENT;
}

static const char *shown_name(const struct hprof_thread *thread)
{
    return thread->name && *thread->name ? thread->name : "(unnamed)";
}

/* ---- The table of threads ---- */

static const struct column thread_columns[] = {
    {.name = "id"},
    {"name", .last = true},
    {"retained", .total = true},
    {.name = "state"},
    {.name = "frames"},
    {"notes", "", .audience = ONLY_TEXT},
    {"out_of_memory", .audience = ONLY_MACHINE},
    {"virtual", .audience = ONLY_MACHINE},
    {"daemon", .audience = ONLY_MACHINE},
    {"priority", .audience = ONLY_MACHINE},
    {"class", .audience = ONLY_MACHINE},
    {"serial", .audience = ONLY_MACHINE},
};

static bool add_thread(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    bool text = output_is_text(listing->call->output), oom = thread->out_of_memory;
    const char *notes = oom                   ? "out of memory"
                        : thread->is_virtual  ? "virtual"
                        : thread->daemon == 1 ? "daemon"
                                              : NULL;
    if (thread->object && !listing->hint_id)
        listing->hint_id = thread->object->id;
    listing->unmatched_stacks |= !thread->object && !thread->name;
    listing->unrooted_virtual |= thread->is_virtual && thread->serial == HPROF_ABSENT;
    return OUTPUT_ROW(listing->call->output, cell_id(id_of(thread->object)),
                      cell_marked(cell_text(text ? shown_name(thread) : thread->name), oom),
                      cell_bytes(retained_by(thread->object)), cell_text(thread->state),
                      cell_count(thread->frame_count), cell_marked(cell_text(notes), oom),
                      cell_flag(oom), cell_flag(thread->is_virtual),
                      thread->daemon == HPROF_ABSENT ? cell_absent() : cell_flag(thread->daemon),
                      cell_integer_or_absent(thread->priority),
                      cell_text(thread->object ? thread->object->cls->name : NULL),
                      cell_integer_or_absent(thread->serial));
}

/* ---- Stacks, as text ---- */

static void print_frame(struct listing *listing, const struct hprof_stack_frame *frame)
{
    struct buffer *location = &listing->text;
    location->length = 0;
    buffer_puts(location, frame->line == NATIVE_METHOD_LINE ? "Native Method"
                          : frame->file                     ? frame->file
                                                            : "Unknown Source");
    if (frame->line > 0)
        buffer_printf(location, ":%d", frame->line);
    output_line(listing->call->output, "  at %s%s%s(%s)",
                frame->class_name ? frame->class_name : "", frame->class_name ? "." : "",
                frame->method ? frame->method : "?", buffer_text(location));
}

static void print_object(struct listing *listing, const struct hprof_object *object,
                         const char *label)
{
    struct output *output = listing->call->output;
    label = output_hides_values(output) ? NULL : label;
    output_line(output, "      holds %s  %s %s%s%s", format_cell(cell_bytes(object->retained)).text,
                format_cell(cell_id(object->id)).text, cell_class_of(listing->call, object).text,
                label ? " " : "", label ? label : "");
}

/* The thread's own object is left out, because its frames always hold it. `heading` may be NULL. */
static void print_objects(struct listing *listing, const struct hprof_thread *thread,
                          const struct hprof_stack_object *held, const char *heading)
{
    struct output *output = listing->call->output;
    uint64_t count = 0, shown = listing->call->limit ? MAX_OBJECTS_PER_FRAME : UINT64_MAX;
    for (; held; held = held->next) {
        if (held->object->id == id_of(thread->object))
            continue;
        if (heading && !count)
            output_line(output, "  %s", heading);
        if (count++ < shown)
            print_object(listing, held->object, held->label);
    }
    if (count > shown)
        output_line(output, "      (%s more)", format_cell(cell_count(count - shown)).text);
}

static void print_local(struct listing *listing, const struct hprof_thread_local *local)
{
    output_line(listing->call->output, "  %sthread local %s",
                local->inheritable ? "inheritable " : "",
                local->key_name ? local->key_name
                : local->key    ? format_cell(cell_id(local->key->id)).text
                                : "(stale: its key was collected)");
    print_object(listing, local->value, local->label);
}

static bool print_stack(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    struct output *output = listing->call->output;
    if (!thread->frames && !thread->objects && !thread->locals)
        return true;
    output_heading(output, "%s%s%s%s", shown_name(thread), thread->object ? " " : "",
                   thread->object ? format_cell(cell_id(thread->object->id)).text : "",
                   thread->out_of_memory ? " ran out of memory" : "");
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next) {
        print_frame(listing, frame);
        print_objects(listing, thread, frame->objects, NULL);
    }
    print_objects(listing, thread, thread->objects, "in no known frame");
    for (const struct hprof_thread_local *local = thread->locals; local; local = local->next)
        print_local(listing, local);
    return !output_failed(output);
}

/* ---- Stacks, as tables ---- */

static const struct column frame_columns[] = {
    {.name = "thread"}, {.name = "serial"}, {.name = "depth"},
    {.name = "class"},  {.name = "method"}, {.name = "signature"},
    {.name = "file"},   {.name = "line"},   {.name = "native"},
};

static bool add_frames(void *context, const struct hprof_thread *thread)
{
    struct output *output = ((struct listing *)context)->call->output;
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

static void add_held(struct output *output, const struct hprof_thread *thread, uint64_t depth,
                     const struct hprof_stack_object *held)
{
    for (; held; held = held->next)
        OUTPUT_ROW(output, cell_id(id_of(thread->object)), cell_integer_or_absent(thread->serial),
                   cell_count(depth), cell_id(held->object->id), cell_text(held->object->cls->name),
                   cell_bytes(held->object->retained), cell_text(held->label),
                   cell_text(hprof_root_kind_name(held->kind)));
}

static bool add_objects(void *context, const struct hprof_thread *thread)
{
    struct output *output = ((struct listing *)context)->call->output;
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

static bool add_locals(void *context, const struct hprof_thread *thread)
{
    struct output *output = ((struct listing *)context)->call->output;
    for (const struct hprof_thread_local *local = thread->locals; local; local = local->next)
        OUTPUT_ROW(output, cell_id(id_of(thread->object)), cell_id(id_of(local->key)),
                   cell_text(local->key_name), cell_id(local->value->id),
                   cell_text(local->value->cls->name), cell_bytes(local->value->retained),
                   cell_text(local->label), cell_flag(local->inheritable));
    return !output_failed(output);
}

/* ---- The command ---- */

static bool has_name(const struct hprof_thread *thread, const char *pattern)
{
    /* A name such as "worker[3]" does not match itself as a pattern, so it is also compared. */
    return thread->name &&
           (!strcmp(pattern, thread->name) || !fnmatch(pattern, thread->name, FNM_CASEFOLD));
}

/*
 * The table of threads receives every matching thread, so that its total is complete. Details are
 * shown for the threads within the limit, and always for the one that ran out of memory.
 */
static bool filter(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    uint64_t limit = listing->call->limit;
    if (listing->id && id_of(thread->object) != listing->id)
        return true;
    if (listing->pattern && !has_name(thread, listing->pattern))
        return true;
    bool detailed = listing->matched++ < limit || !limit || thread->out_of_memory;
    if (listing->add != add_thread) {
        if (detailed && !listing->add(listing, thread))
            return false;
        return listing->matched < listing->last_detailed;
    }
    if (detailed)
        listing->last_detailed = listing->matched;
    return add_thread(listing, thread);
}

static enum hprof_status each_thread(struct listing *listing, hprof_thread_fn *add)
{
    struct hprof_query query = call_query(listing->call);
    query.limit = 0;
    query.no_values = add == add_thread || add == add_frames;
    listing->add = add;
    listing->matched = 0;
    return hprof_heap_threads(listing->heap, &query, filter, listing);
}

static enum hprof_status list_details(struct listing *listing)
{
    static const struct {
        struct table table;
        hprof_thread_fn *add;
    } details[] = {
        {{.name = "frames", COLUMNS(frame_columns)}, add_frames},
        {{.name = "stack_objects", COLUMNS(object_columns)}, add_objects},
        {{.name = "thread_locals", COLUMNS(local_columns)}, add_locals},
    };
    if (output_is_text(listing->call->output))
        return each_thread(listing, print_stack);
    enum hprof_status status = HPROF_OK;
    for (size_t i = 0; !status && i < COUNT_OF(details); i++) {
        output_table(listing->call->output, &details[i].table);
        if (output_shows_table(listing->call->output))
            status = each_thread(listing, details[i].add);
    }
    return status;
}

static void add_notes(const struct listing *listing)
{
    struct output *output = listing->call->output;
    if (!hprof_heap_summary(listing->heap)->damaged) {
        if (listing->unrooted_virtual)
            output_note(output, "This JDK dumps no stack for an unmounted virtual thread, so what "
                                "only such a stack holds looks unreachable.");
    } else if (listing->unmatched_stacks) {
        output_note(output, "The roots that tie stacks to threads are lost, so a thread may be "
                            "listed twice: once by its name, and once by its stack.");
    }
}

static enum exit_status run(struct call *call)
{
    struct listing listing = {.call = call, .pattern = option_text(call, "name")};
    if (call->operands[1] && !call_id(call, 1, &listing.id))
        return EXIT_USAGE;
    listing.heap = call_heap(call, 0);
    if (!listing.heap)
        return EXIT_FAILED;
    bool narrowed = call->operands[1] || listing.pattern;
    output_table(call->output, &(struct table){.name = "threads",
                                               COLUMNS(thread_columns),
                                               .empty = narrowed ? NULL : "No threads.",
                                               .limit = call->limit});
    enum hprof_status status = each_thread(&listing, add_thread);
    if (!status && narrowed && !listing.matched)
        return fail("no thread matches '%s'; leave it out to list all threads",
                    listing.pattern ? listing.pattern : call->operands[1]);
    if (!status)
        status = list_details(&listing);
    buffer_free(&listing.text);
    add_notes(&listing);
    if (listing.hint_id)
        call_hint(call, "to see what the first thread holds", "tree",
                  format_cell(cell_id(listing.hint_id)).text, NULL);
    else
        call_hint(call, "to see who holds the memory", "tree", NULL);
    return call_check(listing.heap, status);
}

const struct command threads_command = {
    .name = "threads",
    .operands = "FILE [ID]",
    .summary = "list the threads, their stacks and what they hold",
    .details = "Lists the live threads, including virtual ones, by retained size. Their stacks "
               "follow, with the objects that each frame holds and the thread locals. The thread "
               "that ran out of memory is marked. ID selects one thread by the id of its object.",
    .example = "threads app.hprof --name 'http-*'",
    .second_example = "threads app.hprof --format json",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"name", OPTION_TEXT, "GLOB", .help = "show only the threads whose name matches"},
            {0},
        },
    .default_limit = 25,
    .run = run,
};
