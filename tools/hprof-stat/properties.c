/* hprof-stat properties lists the JVM's system properties. */
#include "hprof-stat/commands.h"

static bool add_row(void *output, const struct hprof_property *property)
{
    return OUTPUT_ROW(output, cell_text(property->name), cell_text(property->value));
}

static enum exit_status run(struct call *call)
{
    static const struct column columns[] = {
        {.name = "name"},
        {"value", .wrap = true, .values = true},
    };
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    output_table(call->output,
                 &(struct table){.name = "properties",
                                 .empty = "This dump has no system properties. Only a JVM and "
                                          "Android have them, and redaction removes them.",
                                 .limit = call->limit,
                                 COLUMNS(columns)});
    call_hint(call, "to see what fills the heap", "histogram", NULL);
    return call_check(heap, hprof_heap_properties(heap, add_row, call->output));
}

const struct command properties_command = {
    .name = "properties",
    .operands = "FILE",
    .summary = "list the JVM's system properties",
    .details = "Lists the system properties by name, as System.getProperty() would have returned "
               "them when the dump was taken. They may include passwords that were given with -D.",
    .example = "properties app.hprof",
    .second_example = "properties app.hprof --format json",
    .uses = USES_TABLES | USES_HEAP,
    .run = run,
};
