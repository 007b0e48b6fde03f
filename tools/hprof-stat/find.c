/* hprof-stat find searches the strings and arrays of a dump for a text. */
#include "hprof-stat/commands.h"

static const struct column columns[] = {
    {.name = "id"},       {.name = "class"},
    {.name = "owner"},    {"value", .last = true, .wrap = true, .values = true},
    {.name = "referrer"},
};

struct listing {
    struct call *call;
    uint64_t first_id, shown, total;
    bool first_is_reachable;
};

static bool add_hit(void *context, const struct hprof_hit *hit)
{
    struct listing *listing = context;
    struct output *output = listing->call->output;
    if (!listing->shown++) {
        listing->first_id = hit->id;
        listing->first_is_reachable = hit->owner;
    }
    listing->total = hit->total;
    const char *owner = !hit->owner && output_is_text(output) ? "(unreachable)" : hit->owner;
    return OUTPUT_ROW(output, cell_id(hit->id), cell_text(hit->cls->name), cell_text(owner),
                      cell_text(hit->value), cell_text(hit->referrer));
}

static void add_notes(const struct listing *listing)
{
    struct call *call = listing->call;
    if (listing->shown < listing->total)
        output_note(call->output, "These are %s of %s hits; --limit 0 shows all.",
                    format_cell(cell_count(listing->shown)).text,
                    format_cell(cell_count(listing->total)).text);
    if (listing->first_is_reachable)
        call_hint(call, "to see why the first hit is alive", "path",
                  format_cell(cell_id(listing->first_id)).text, NULL);
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct hprof_find_query query = {.size = sizeof query,
                                     .text = call->operands[1],
                                     .class_glob = option_text(call, "class"),
                                     .limit = call->limit,
                                     .regex = option_given(call, "regex"),
                                     .ignore_case = option_given(call, "ignore-case")};
    struct listing listing = {.call = call};
    output_table(call->output, &(struct table){.name = "hits",
                                               COLUMNS(columns),
                                               .empty = "No string or array contains this text."});
    enum hprof_status status = hprof_heap_find(heap, &query, add_hit, &listing);
    if (status == HPROF_ERROR_MISUSE)
        return fail_usage("%s", hprof_heap_error(heap)->message);
    if (!status)
        add_notes(&listing);
    return call_check(heap, status);
}

static const struct option_spec options[] = {
    {"regex", OPTION_FLAG, .help = "TEXT is an extended regular expression", .letter = 'E'},
    {"ignore-case", OPTION_FLAG, .help = "match letters in either case", .letter = 'i'},
    {0},
};

const struct command find_command = {
    .name = "find",
    .operands = "FILE TEXT",
    .summary = "search strings and arrays for a text, and show who owns each hit",
    .details = "Searches strings, string builders, char arrays, and byte arrays as UTF-8, Latin-1 "
               "and UTF-16. Reachable objects come first. Put -- before a TEXT that begins with a "
               "dash.",
    .example = "find app.hprof order-4242",
    .second_example = "find app.hprof --regex --ignore-case '^(get|post) /export'",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options = options,
    .default_limit = 25,
    .run = run,
};
