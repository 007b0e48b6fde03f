/* hprof-stat retained lists what is freed with some objects, or without some references. */
#include "hprof-stat/commands.h"
#include "hprof-stat/graph_output.h"

static const struct column columns[] = {
    {"class", .last = true},
    {"count", .total = true},
    {"shallow", .total = true},
    {"share", .title = "of heap", .audience = ONLY_TEXT, .total = true},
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
    const char *cleared[MAX_REPEATS];
    struct hprof_holder_query clearing = holder_query(call, "clear", cleared);
    struct hprof_query query = call_query(call);
    if (!query.class_glob && !clearing.cleared_count)
        return fail_usage("retained needs --class GLOB or --clear REFERENCE; for one object, use "
                          "'tree FILE ID'");
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    /* The table applies the limit, so that its total covers all rows. */
    query.limit = clearing.limit = 0;
    struct listing listing = {call->output, hprof_heap_summary(heap)->bytes};
    const char *empty =
        clearing.cleared_count
            ? "Nothing would be freed: the references are null, or others hold the same objects."
            : "No such object is reachable.";
    output_table(call->output,
                 &(struct table){
                     .name = "retained", COLUMNS(columns), .empty = empty, .limit = call->limit});
    if (clearing.cleared_count) {
        call_hint(call, "to see all holders of each suspect", "leaks", NULL);
        return call_check(heap, hprof_heap_freed(heap, &clearing, add_class, &listing));
    }
    call_hint(call, "to see what keeps them alive", "path", "--class", query.class_glob, NULL);
    return call_check(heap, hprof_heap_retained(heap, &query, add_class, &listing));
}

const struct command retained_command = {
    .name = "retained",
    .operands = "FILE",
    .summary = "show what would be freed with some objects or references",
    .details = "This command needs --class or --clear. The answer is exact. It includes what the "
               "objects or references only hold together, which the sum of their retained sizes "
               "leaves out. A reference is spelled as 'leaks' and 'path --all' print it.",
    .example = "retained app.hprof --class 'com.shop.Session'",
    .second_example = "retained app.hprof --clear Shop.CARTS --clear Audit.recent",
    .options =
        (const struct option_spec[]){
            {"clear", OPTION_TEXT, "REFERENCE", "what clearing it frees; may be repeated",
             .repeats = true},
            {0},
        },
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .default_limit = 25,
    .run = run,
};
