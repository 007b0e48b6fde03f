/* hprof-stat counters: what the runtime counted. */
#include <stdio.h>
#include <string.h>

#include "hprof-stat/commands.h"

static struct cell_string in_words(const struct hprof_counter_row *row)
{
    struct cell_string words = {""};
    double value = (double)row->value;
    if (row->value <= 0 || !row->unit)
        return words;
    if (!strcmp(row->unit, "bytes"))
        return format_cell(cell_bytes((uint64_t)row->value));
    if (!strcmp(row->unit, "nanoseconds"))
        snprintf(words.text, sizeof words.text, value < 1e9 ? "%.2f ms" : "%.2f s",
                 value / (value < 1e9 ? 1e6 : 1e9));
    return words;
}

static bool add_row(void *output, const struct hprof_counter_row *row)
{
    struct cell_string words = in_words(row);
    return OUTPUT_ROW(output, cell_text(row->name), cell_integer(row->value), cell_text(row->unit),
                      cell_text(words.text), cell_text(row->group));
}

static enum exit_status run(struct call *call)
{
    static const struct column columns[] = {
        {.name = "name"},  {.name = "value"},
        {.name = "unit"},  {.name = "that is", .audience = ONLY_TEXT},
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
    call_hint(call, "to see what is off the heap", "native", NULL);
    return call_check(heap, hprof_heap_counters(heap, add_row, call->output));
}

const struct command counters_command = {
    .name = "counters",
    .operands = "FILE",
    .summary = "what the runtime counted",
    .details =
        "Lists the counters that were recorded with the dump, under the runtime's own names: "
        "for a JVM, its collections, spaces and GC CPU time from just before the pause.",
    .example = "counters app.hprof",
    .uses = USES_TABLES | USES_READER | USES_SCAN,
    .run = run,
};
