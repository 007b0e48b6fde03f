#include "hprof-stat/findings.h"

struct listing {
    struct call *call;
    bool needs_hint;
    struct buffer text;
};

static const struct column machine_columns[] = {
    {.name = "kind"},  {.name = "count"},       {.name = "bytes"},
    {.name = "owner"}, {.name = "description"},
};

static const struct column text_columns[] = {{"finding", .wrap = true}};

static void give_hint(struct call *call, enum hprof_finding_kind kind)
{
    switch (kind) {
    case HPROF_FINDING_DAMAGE:
        call_hint(call, "to see the damage", "verify", NULL);
        break;
    case HPROF_FINDING_GARBAGE:
        call_hint(call, "to see what the garbage is", "histogram", "--unreachable", NULL);
        break;
    case HPROF_FINDING_THREADS:
    case HPROF_FINDING_VIRTUAL_THREADS:
        call_hint(call, "to see what the threads are doing", "threads", "--by", "stack", NULL);
        break;
    case HPROF_FINDING_DIRECT_BUFFERS:
    case HPROF_FINDING_MAPPED_BUFFERS:
    case HPROF_FINDING_WRAPPED_BUFFERS:
    case HPROF_FINDING_MEMORY_SEGMENTS:
        call_hint(call, "to see all owners of native memory", "native", NULL);
        break;
    case HPROF_FINDING_FINALIZERS:
        call_hint(call, "to see the backlog by class", "references", NULL);
        break;
    default:
        break;
    }
}

static bool add_row(void *output, const struct hprof_finding *finding)
{
    return OUTPUT_ROW(output, cell_text(hprof_finding_kind_name(finding->kind)),
                      cell_count(finding->count), cell_bytes(finding->bytes),
                      cell_text(finding->owner), cell_text(finding->description));
}

static bool add_line(void *context, const struct hprof_finding *finding)
{
    struct listing *listing = context;
    struct buffer *text = &listing->text;
    if (listing->needs_hint)
        give_hint(listing->call, finding->kind);
    listing->needs_hint = false;
    text->length = 0;
    buffer_printf(text, "- %s", finding->description);
    if (finding->bytes != HPROF_ABSENT)
        buffer_printf(text, " Size: %s.", format_cell(cell_bytes(finding->bytes)).text);
    if (finding->owner)
        buffer_printf(text, " Main owner: %s", finding->owner);
    return OUTPUT_ROW(listing->call->output, cell_marked(cell_text(buffer_text(text)), true));
}

enum hprof_status list_findings(struct call *call, struct hprof_heap *heap, bool has_suspects)
{
    struct output *output = call->output;
    if (!output_is_text(output)) {
        output_table(output, &(struct table){"findings", COLUMNS(machine_columns)});
        return output_shows_table(output) ? hprof_heap_findings(heap, add_row, output) : HPROF_OK;
    }
    const char *title =
        has_suspects ? "Findings that also need attention" : "But these findings need attention";
    output_table(output,
                 &(struct table){.title = title, COLUMNS(text_columns), .headerless = true});
    struct listing listing = {call, .needs_hint = !has_suspects};
    enum hprof_status status = hprof_heap_findings(heap, add_line, &listing);
    buffer_free(&listing.text);
    return status;
}
