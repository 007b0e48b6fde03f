/* hprof-stat retained lists the retained set of all objects of some classes. */
#include "hprof-stat/commands.h"

static const struct column columns[] = {
    {"class", .last = true},
    {"count", .total = true},
    {"shallow", .total = true},
    {"share", .audience = ONLY_TEXT, .total = true},
};

struct listing {
    struct output *output;
    uint64_t heap_bytes;
};

static bool add_class(void *context, const struct hprof_portion *portion)
{
    const struct listing *listing = context;
    return OUTPUT_ROW(listing->output, cell_text(portion->cls->name), cell_count(portion->count),
                      cell_bytes(portion->shallow),
                      cell_share(portion->shallow, listing->heap_bytes));
}

static enum exit_status run(struct call *call)
{
    struct hprof_query query = call_query(call);
    if (!query.class_glob)
        return fail_usage("retained needs --class GLOB; for one object, use 'tree FILE ID'");
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    query.limit = 0; /* The table applies the limit, so that its total covers all rows. */
    struct listing listing = {call->output, hprof_heap_summary(heap)->bytes};
    output_table(call->output, &(struct table){.name = "retained",
                                               COLUMNS(columns),
                                               .empty = "No such object is reachable.",
                                               .limit = call->limit});
    call_hint(call, "to see what keeps them alive", "path", "--class", query.class_glob, NULL);
    return call_check(heap, hprof_heap_retained(heap, &query, add_class, &listing));
}

const struct command retained_command = {
    .name = "retained",
    .operands = "FILE",
    .summary = "show what would be freed with some classes' objects",
    .details = "This command needs --class. The retained set is exact. It includes what the "
               "objects only retain together, which the sum of their retained sizes leaves out.",
    .example = "retained app.hprof --class 'com.shop.Session'",
    .second_example = "retained app.hprof --class 'org.hibernate.*' --format csv",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .default_limit = 25,
    .run = run,
};
