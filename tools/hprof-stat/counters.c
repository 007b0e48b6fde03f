/* hprof-stat counters lists the counters that the runtime recorded with the dump. */
#include <stdio.h>
#include <string.h>

#include "hprof-stat/commands.h"

#define NANOSECONDS_PER_MILLISECOND 1e6
#define NANOSECONDS_PER_SECOND 1e9

static struct cell_string format_with_unit(const struct hprof_counter_row *row)
{
    struct cell_string formatted = {""};
    double value = (double)row->value;
    if (row->value <= 0 || !row->unit)
        return formatted;
    if (!strcmp(row->unit, "bytes"))
        return format_cell(cell_bytes((uint64_t)row->value));
    if (strcmp(row->unit, "nanoseconds") != 0)
        return formatted;
    if (value < NANOSECONDS_PER_SECOND)
        snprintf(formatted.text, sizeof formatted.text, "%.2f ms",
                 value / NANOSECONDS_PER_MILLISECOND);
    else
        snprintf(formatted.text, sizeof formatted.text, "%.2f s", value / NANOSECONDS_PER_SECOND);
    return formatted;
}

static bool add_row(void *output, const struct hprof_counter_row *row)
{
    struct cell_string formatted = format_with_unit(row);
    return OUTPUT_ROW(output, cell_text(row->name), cell_integer(row->value), cell_text(row->unit),
                      cell_text(formatted.text), cell_text(row->group));
}

static enum exit_status run(struct call *call)
{
    static const struct column columns[] = {
        {.name = "name"},  {.name = "value"},
        {.name = "unit"},  {.name = "that is", .title = "rounded", .audience = ONLY_TEXT},
        {.name = "group"},
    };
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    output_table(call->output,
                 &(struct table){.name = "counters",
                                 .empty = "This dump has no counters. `hprof-dump capture PID -o "
                                          "FILE` records those of a JVM.",
                                 .limit = call->limit,
                                 COLUMNS(columns)});
    call_hint(call, "to see the memory outside the heap", "native", NULL);
    return call_check(heap, hprof_heap_counters(heap, add_row, call->output));
}

const struct command counters_command = {
    .name = "counters",
    .operands = "FILE",
    .summary = "list the counters that the runtime recorded",
    .details = "Lists the counters that were recorded with the dump, under the runtime's own "
               "names. For a JVM, they describe its collections, spaces and GC CPU time just "
               "before the dump was taken.",
    .example = "counters app.hprof",
    .second_example = "counters app.hprof --format csv",
    .uses = USES_TABLES | USES_READER | USES_SCAN,
    .run = run,
};
