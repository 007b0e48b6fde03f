/* hprof-stat references sums up soft, weak, final and phantom references, and finalizers. */
#include "hprof-stat/commands.h"

static const struct column kind_columns[] = {
    {.name = "kind"},
    {.name = "count"},
    {"held", .title = "held alone"},
    {"held_objects", .title = "objects"},
    {.name = "kept"},
    {.name = "cleared"},
    {.name = "queued"},
    {.name = "processed"},
    {.name = "nanoseconds"},
};

static const struct column backlog_columns[] = {
    {"class", .last = true},    {"count", .total = true},    {"queued", .total = true},
    {"shallow", .total = true}, {"retained", .total = true},
};

struct listing {
    struct output *output;
    bool has_backlog;
};

static bool add_kind(void *context, const struct hprof_reference_row *row)
{
    struct listing *listing = context;
    return OUTPUT_ROW(listing->output, cell_text(hprof_reference_kind_name(row->kind)),
                      cell_count(row->count), cell_bytes(row->held), cell_count(row->held_objects),
                      cell_bytes(row->kept), cell_count(row->cleared), cell_count(row->queued),
                      cell_count(row->processed), cell_count(row->nanoseconds));
}

static bool add_backlog(void *context, const struct hprof_finalizer_row *row)
{
    struct listing *listing = context;
    listing->has_backlog = true;
    return OUTPUT_ROW(listing->output, cell_text(row->cls->name), cell_count(row->count),
                      cell_count(row->queued), cell_bytes(row->shallow), cell_bytes(row->retained));
}

static void hint(struct call *call, const struct listing *listing)
{
    if (listing->has_backlog)
        call_hint(call, "to see what the finalizer is doing", "threads", "--name", "Finalizer*",
                  NULL);
    else
        call_hint(call, "to see who holds the memory", "tree", NULL);
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct listing listing = {.output = call->output};
    output_table(call->output, &(struct table){.name = "references", COLUMNS(kind_columns)});
    enum hprof_status status = hprof_heap_references(heap, add_kind, &listing);
    if (status)
        return call_check(heap, status);
    output_table(call->output,
                 &(struct table){"finalizers", "Waiting for their finalizer", "Nothing.",
                                 COLUMNS(backlog_columns), .limit = call->limit});
    status = hprof_heap_finalizers(heap, NULL, add_backlog, &listing);
    hint(call, &listing);
    return call_check(heap, status);
}

const struct command references_command = {
    .name = "references",
    .operands = "FILE",
    .summary = "sum up the soft, weak, final and phantom references",
    .details =
        "For each kind of reference, 'held alone' is what would be freed if only the references of "
        "that kind were cleared, and 'kept' is what they reach and no stronger kind does. A second "
        "table counts the objects that are only waiting for their finalizer, by class.",
    .example = "references app.hprof",
    .second_example = "references app.hprof --format json",
    .uses = USES_TABLES | USES_HEAP,
    .default_limit = 25,
    .run = run,
};
