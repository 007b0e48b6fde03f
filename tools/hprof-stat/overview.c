/* hprof-stat FILE prints one screen with a summary, the largest classes, suspects and findings. */
#include "common/buffer.h"
#include "hprof-stat/commands.h"

struct overview {
    struct output *output;
    struct buffer text;
};

/* Adds the collected text as a line of the summary, unless it is empty. */
static void add_line(struct overview *overview, const char *key, bool marked)
{
    if (overview->text.length)
        OUTPUT_ROW(overview->output, cell_text(key),
                   cell_marked(cell_text(buffer_text(&overview->text)), marked));
    overview->text.length = 0;
}

static void add_bytes(struct overview *overview, uint64_t bytes, const char *what)
{
    if (bytes != HPROF_ABSENT)
        buffer_printf(&overview->text, "%s%s %s", overview->text.length ? ", " : "",
                      format_cell(cell_bytes(bytes)).text, what);
}

static bool add_out_of_memory(void *context, const struct hprof_thread *thread)
{
    struct overview *overview = context;
    if (!thread->out_of_memory)
        return true;
    /* The innermost frame only marks the OutOfMemoryError. The next one made the allocation. */
    const struct hprof_stack_frame *frame = thread->frames->next;
    buffer_printf(&overview->text, "in thread %s", thread->name ? thread->name : "(unnamed)");
    if (frame && frame->class_name && frame->method)
        buffer_printf(&overview->text, ", at %s.%s", frame->class_name, frame->method);
    add_line(overview, "Out of memory", true);
    return false;
}

static void add_summary(struct overview *overview, const struct hprof_heap *heap,
                        const struct hprof_reachability *graph,
                        const struct hprof_process_summary *process)
{
    static const struct column columns[] = {{.name = "key"}, {"value", .wrap = true}};
    const struct hprof_summary *summary = hprof_heap_summary(heap);
    output_table(overview->output,
                 &(struct table){COLUMNS(columns), .audience = ONLY_TEXT, .headerless = true});
    buffer_printf(&overview->text, "%s from %s%s%s",
                  format_cell(cell_bytes(hprof_reader_info(hprof_heap_reader(heap))->bytes)).text,
                  summary->producer, process->redacted ? ", redacted" : "",
                  summary->damaged ? ", damaged: all numbers describe only what is left" : "");
    add_line(overview, "Dump", summary->damaged);
    buffer_printf(&overview->text, "%s in %s objects of %s classes",
                  format_cell(cell_bytes(summary->bytes)).text,
                  format_cell(cell_count(summary->objects)).text,
                  format_cell(cell_count(summary->classes)).text);
    /* Inferred roots are chosen to reach every object, so nothing would be unreachable. */
    if (!summary->roots_inferred)
        add_bytes(overview, graph->unreachable_bytes, "unreachable");
    add_line(overview, "Heap", false);
    add_bytes(overview, process->resident, "resident");
    add_bytes(overview, process->limit, "limit");
    add_bytes(overview, process->committed, "committed");
    add_line(overview, "Process", false);
}

/* Prints a short summary, because the `summary` command would fill the whole screen. */
static enum exit_status print_summary(struct call *call, struct hprof_heap *heap)
{
    const struct hprof_reachability *graph;
    const struct hprof_process_summary *process;
    if (call_check(heap, hprof_heap_reachability(heap, &graph)))
        return EXIT_FAILED;
    if (call_check(heap, hprof_heap_process(heap, &process)))
        return EXIT_FAILED;
    struct overview overview = {.output = call->output};
    struct hprof_query query = {sizeof query, .no_values = true};
    add_summary(&overview, heap, graph, process);
    enum hprof_status status = hprof_heap_threads(heap, &query, add_out_of_memory, &overview);
    buffer_free(&overview.text);
    return call_check(heap, status);
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct cell_string limit = format_cell(cell_count(call->limit));
    enum exit_status status = output_is_text(call->output)
                                  ? print_summary(call, heap)
                                  : call_command(call, &summary_command, NO_WORDS);
    if (status)
        return status;
    output_heading(call->output, "Largest classes");
    status = call_command(call, &histogram_command, WORDS("--limit", limit.text));
    if (status)
        return status;
    return call_command(call, &leaks_command, WORDS("--brief", "--limit", limit.text));
}

const struct command overview_command = {
    .name = "overview",
    .operands = "FILE",
    .summary = "show a summary, the largest classes and the suspects",
    .example = "app.hprof",
    .second_example = "app.hprof.gz --format json",
    .uses = USES_TABLES | USES_HEAP,
    .default_limit = 6,
    .limit_every_format = true,
    .keeps_graph = true,
    .run = run,
};
