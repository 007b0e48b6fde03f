/* hprof-stat owners charges each reachable byte to one owner. */
#include "hprof-stat/commands.h"

static const struct column columns[] = {
    {"owner", .last = true},  {"count", "objects", .total = true},
    {"bytes", .total = true}, {"share", .audience = ONLY_TEXT, .total = true},
    {.name = "entries"},      {"id", .audience = ONLY_MACHINE},
};

struct listing {
    struct call *call;
    uint64_t heap_bytes;
    bool hinted;
};

static bool add_owner(void *context, const struct hprof_owner_row *row)
{
    struct listing *listing = context;
    if (!listing->hinted)
        call_hint(listing->call, "to see what the first owner holds", "tree",
                  format_cell(cell_id(row->id)).text, NULL);
    listing->hinted = true;
    return OUTPUT_ROW(listing->call->output, cell_text(row->name), cell_count(row->count),
                      cell_bytes(row->bytes), cell_share(row->bytes, listing->heap_bytes),
                      cell_count(row->entries), cell_id(row->id));
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.limit = 0; /* The table applies the limit, so that its totals cover all rows. */
    struct listing listing = {call, .heap_bytes = hprof_heap_summary(heap)->bytes};
    output_table(call->output, &(struct table){.name = "owners",
                                               COLUMNS(columns),
                                               .empty = "No such object is reachable.",
                                               .limit = call->limit});
    call_hint(call, "to see all classes", "histogram", NULL);
    return call_check(heap, hprof_heap_owners(heap, &query, add_owner, &listing));
}

const struct command owners_command = {
    .name = "owners",
    .operands = "FILE",
    .summary = "show which fields own the heap, or some classes' objects",
    .details = "Each reachable byte is charged to exactly one owner, such as a field, a thread "
               "local or the locals of a method, so the rows add up to the reachable heap. With "
               "--class, only the objects of those classes are counted.",
    .example = "owners app.hprof",
    .second_example = "owners app.hprof --class 'byte[]'",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .default_limit = 25,
    .keeps_graph = true,
    .run = run,
};
