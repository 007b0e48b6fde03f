/* hprof-stat summary describes a dump's producer, its VM's layout, its totals and any damage. */
#include <stdio.h>
#include <time.h>

#include "hprof-stat/commands.h"
#include "hprof-stat/defects.h"

#define LATEST_TIME_MS UINT64_C(253402300799999) /* This is the end of the year 9999. */

static const struct column columns[] = {
    {"section", .audience = ONLY_TEXT},
    {.name = "key"},
    {"value", .wrap = true},
    {"evidence", .wrap = true},
};

struct summary {
    struct output *output;
    const char *section; /* The heading that text prints beside the next row. */
};

static bool add_with_evidence(struct summary *summary, const char *key, struct cell value,
                              const char *evidence)
{
    if (value.kind == CELL_ABSENT && output_is_text(summary->output))
        return true;
    struct cell section = cell_text(summary->section);
    summary->section = NULL;
    return OUTPUT_ROW(summary->output, section, cell_text(key), value, cell_text(evidence));
}

static void add(struct summary *summary, const char *key, struct cell value)
{
    add_with_evidence(summary, key, value, NULL);
}

/* The text format shows such a row only if its value is unusual. */
static void add_if_unusual(struct summary *summary, const char *key, struct cell value,
                           bool unusual)
{
    if (unusual || !output_is_text(summary->output))
        add(summary, key, value);
}

static void add_time(struct summary *summary, uint64_t time_ms)
{
    char text[32] = "";
    struct tm parts;
    time_t seconds = (time_t)(time_ms / 1000);
    bool plausible = time_ms && time_ms <= LATEST_TIME_MS;
    if (plausible && gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    add(summary, "time", cell_text(*text ? text : NULL));
}

static void add_file(struct summary *summary, const struct hprof_heap *heap, bool redacted)
{
    const struct hprof_file_info *file = hprof_reader_info(hprof_heap_reader(heap));
    const struct hprof_summary *totals = hprof_heap_summary(heap);
    summary->section = "File";
    add(summary, "producer", cell_text(totals->producer));
    add(summary, "version", cell_text(file->version));
    add(summary, "id_size", cell_bytes(file->id_size));
    add_time(summary, file->time_ms);
    add(summary, "file_bytes", cell_bytes(file->bytes));
    add(summary, "gzipped_bytes", cell_bytes(file->gzipped ? file->stored_bytes : HPROF_ABSENT));
    add_if_unusual(summary, "dumps", cell_count(file->dumps), file->dumps != 1);
    add_if_unusual(summary, "dump", cell_count(totals->dump), file->dumps > 1);
    add(summary, "damaged", cell_marked(cell_flag(totals->damaged), totals->damaged));
    add_if_unusual(summary, "roots_inferred", cell_flag(totals->roots_inferred),
                   totals->roots_inferred);
    add_if_unusual(summary, "redacted", cell_flag(redacted), redacted);
}

static bool add_program_fact(void *summary, const struct hprof_property *fact)
{
    add(summary, fact->name, cell_text(fact->value));
    return true;
}

static bool add_layout_fact(void *summary, const struct hprof_layout_fact *fact)
{
    struct cell value = fact->text ? cell_text(fact->text) : cell_bytes(fact->bytes);
    return add_with_evidence(summary, fact->name, value, fact->evidence);
}

static void add_totals(struct summary *summary, const struct hprof_summary *totals)
{
    summary->section = "Heap";
    add(summary, "bytes", cell_bytes(totals->bytes));
    add(summary, "objects", cell_count(totals->objects));
    add(summary, "classes", cell_count(totals->classes));
    add(summary, "instances", cell_count(totals->instances));
    add(summary, "object_arrays", cell_count(totals->object_arrays));
    add(summary, "primitive_arrays", cell_count(totals->primitive_arrays));
    add(summary, "roots", cell_count(totals->roots));
}

static void add_reachability(struct summary *summary, const struct hprof_reachability *graph)
{
    summary->section = "Graph";
    add(summary, "reachable_bytes", cell_bytes(graph->reachable_bytes));
    add(summary, "reachable_objects", cell_count(graph->reachable_objects));
    add(summary, "unreachable_bytes", cell_bytes(graph->unreachable_bytes));
    add(summary, "unreachable_objects", cell_count(graph->unreachable_objects));
    add(summary, "dangling_references", cell_count(graph->dangling_references));
    add(summary, "dangling_roots", cell_count(graph->dangling_roots));
}

static void add_process(struct summary *summary, const struct hprof_process_summary *process,
                        uint64_t counters)
{
    summary->section = "Process";
    add(summary, "resident_bytes", cell_bytes(process->resident));
    add(summary, "limit_bytes", cell_bytes(process->limit));
    add(summary, "native_reserved", cell_bytes(process->reserved));
    add(summary, "native_committed", cell_bytes(process->committed));
    add(summary, "native_unaccounted", cell_bytes(process->unaccounted));
    add(summary, "gc_cpu_nanoseconds", cell_count(process->gc_cpu_nanoseconds));
    add(summary, "counters", cell_count(counters ? counters : HPROF_ABSENT));
}

static bool count_counter(void *count, const struct hprof_counter_row *row)
{
    (void)row;
    ++*(uint64_t *)count;
    return true;
}

static bool add_android_heap(void *summary, const struct hprof_android_heap *heap)
{
    char key[32];
    snprintf(key, sizeof key, "%s_heap_bytes", heap->name);
    add(summary, key, cell_bytes(heap->bytes));
    snprintf(key, sizeof key, "%s_heap_objects", heap->name);
    add(summary, key, cell_count(heap->objects));
    return true;
}

/* Adds the native memory and counters that the dump records, by running their commands. */
static enum exit_status add_recorded(struct call *call, bool native, bool counters)
{
    struct cell_string limit = format_cell(cell_count(call->limit));
    if (native) {
        output_heading(call->output, "Native memory");
        if (call_command(call, &native_command, WORDS("--limit", limit.text)))
            return EXIT_FAILED;
    }
    if (!counters)
        return EXIT_DONE;
    output_heading(call->output, "Counters");
    return call_command(call, &counters_command, WORDS("--limit", limit.text));
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    const struct hprof_reachability *graph = NULL;
    const struct hprof_process_summary *process;
    uint64_t counters = 0;
    bool quick = option_given(call, "quick");
    if (!heap)
        return EXIT_FAILED;
    if (!quick && call_check(heap, hprof_heap_reachability(heap, &graph)))
        return EXIT_FAILED;
    if (call_check(heap, hprof_heap_process(heap, &process)))
        return EXIT_FAILED;
    if (call_check(heap, hprof_heap_counters(heap, count_counter, &counters)))
        return EXIT_FAILED;

    struct summary summary = {.output = call->output};
    output_table(call->output,
                 &(struct table){.name = "summary", COLUMNS(columns), .headerless = true});
    add_file(&summary, heap, process->redacted);
    summary.section = "Layout";
    hprof_heap_layout_facts(heap, add_layout_fact, &summary);
    add_totals(&summary, hprof_heap_summary(heap));
    summary.section = "Android";
    if (call_check(heap, hprof_heap_android_heaps(heap, add_android_heap, &summary)))
        return EXIT_FAILED;
    if (graph)
        add_reachability(&summary, graph);
    add_process(&summary, process, counters);
    summary.section = "Program";
    if (!quick && call_check(heap, hprof_heap_program(heap, add_program_fact, &summary)))
        return EXIT_FAILED;
    begin_defects(call, "Defects");
    hprof_heap_defects(heap, add_defect, call->output);
    if (!quick && add_recorded(call, process->committed != HPROF_ABSENT, counters))
        return EXIT_FAILED;
    call_hint(call, "to see what fills the heap", "histogram", NULL);
    return EXIT_DONE;
}

const struct command summary_command = {
    .name = "summary",
    .operands = "FILE",
    .summary = "describe the dump's producer, layout, totals and damage",
    .details = "A dangling reference or root names an object that is not in the dump. A few of "
               "them are normal. --limit applies to the tables that follow the summary.",
    .example = "summary app.hprof",
    .second_example = "summary app.hprof --quick",
    .uses = USES_TABLES | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"quick", OPTION_FLAG, .help = "show only what does not need the object graph"},
            {0},
        },
    .default_limit = 10,
    .run = run,
};
