/* hprof-stat tree shows the dominator tree, with similar siblings merged into one row. */
#include "hprof-stat/commands.h"
#include "hprof-stat/graph_output.h"

#include <inttypes.h>

#define FOLDED_LIMIT 10000

struct listing {
    struct call *call;
    bool by_class;
    uint64_t rows, top_retained;
    uint64_t omitted; /* So many bytes are in rows that the limit or the depth left out. */
    /* The hint follows the largest branch down, and stops at the first row of several objects. */
    uint64_t hint_id;
    bool hint_is_final;
    struct buffer text;
    struct buffer stack; /* The current line of --folded. */
    struct buffer ends;  /* The length of `stack` at each depth, as an array of size_t. */
};

static const struct column columns[] = {
    {"depth", .audience = ONLY_MACHINE},
    {.name = "id"},
    {"class", .audience = ONLY_MACHINE},
    {.name = "count"},
    {.name = "retained"},
    {"share", .title = "of top", .audience = ONLY_TEXT},
    {"class", .audience = ONLY_TEXT},
    {"shallow", .audience = ONLY_MACHINE},
    {"via", .audience = ONLY_MACHINE},
    {"label", .audience = ONLY_MACHINE, .values = true},
    {"chained", .audience = ONLY_MACHINE},
    {"omitted", .audience = ONLY_MACHINE},
    {"as_class", .audience = ONLY_MACHINE},
    {"omitted_rows", .audience = ONLY_MACHINE},
};

static void count_branch(struct listing *listing, const struct hprof_branch *branch)
{
    if (!listing->rows)
        listing->top_retained = branch->retained;
    listing->omitted += branch->omitted;
    if (branch->depth == listing->rows++ && branch->object && !listing->hint_is_final) {
        listing->hint_id = branch->object->id;
        listing->hint_is_final = branch->count > 1 && branch->depth > 1;
    }
}

static bool add_branch(void *context, const struct hprof_branch *branch)
{
    struct listing *listing = context;
    const struct hprof_object *object = branch->object;
    bool is_class = object && object->as_class && (listing->by_class || !branch->depth);
    count_branch(listing, branch);
    struct cell outline = cell_outline(
        branch->via, branch->name,
        branch->chained && listing->by_class ? "(linked)" : branch->label, &listing->text);
    return OUTPUT_ROW(
        listing->call->output, cell_count(branch->depth), cell_id(object ? object->id : 0),
        cell_text(is_class ? object->cls->name : branch->name), cell_count(branch->count),
        cell_bytes(branch->retained), cell_share(branch->retained, listing->top_retained),
        cell_indented(outline, branch->depth), cell_bytes(branch->shallow), cell_text(branch->via),
        cell_text(branch->label), cell_flag(branch->chained), cell_bytes(branch->omitted),
        is_class ? cell_as_class(object) : cell_absent(), cell_count(branch->omitted_branches));
}

/* Flame graph tools add up the lines themselves, so each line has only its exclusive bytes. */
static bool add_stack(void *context, const struct hprof_branch *branch)
{
    struct listing *listing = context;
    struct buffer *stack = &listing->stack;
    count_branch(listing, branch);
    listing->ends.length = branch->depth * sizeof stack->length;
    stack->length = branch->depth ? ((size_t *)listing->ends.bytes)[branch->depth - 1] : 0;
    if (branch->depth)
        buffer_put(stack, ';');
    for (const char *at = branch->name; *at; at++)
        buffer_put(stack, (char)(*at == ';' ? ':' : *at));
    buffer_add(&listing->ends, &stack->length, sizeof stack->length);
    if (branch->shallow + branch->omitted)
        output_line(listing->call->output, "%s %" PRIu64, buffer_text(stack),
                    branch->shallow + branch->omitted);
    return !output_failed(listing->call->output);
}

/* A note among folded stacks would be read as a stack, so there it goes to standard error. */
static void note_omitted(const struct listing *listing, uint64_t max_depth, bool folded)
{
    struct buffer note = {0};
    buffer_printf(&note,
                  "%s rows with %s in all are left out, and count towards the rows above them. "
                  "Raise --limit%s to see more.",
                  max_depth ? "Smaller and deeper" : "Smaller",
                  format_cell(cell_bytes(listing->omitted)).text, max_depth ? " or --depth" : "");
    if (folded)
        inform("%s", buffer_text(&note));
    else if (output_is_text(listing->call->output))
        output_note(listing->call->output, "%s", buffer_text(&note));
    buffer_free(&note);
}

static enum exit_status run(struct call *call)
{
    bool folded = option_given(call, "folded");
    struct hprof_tree_query query = {
        .size = sizeof query,
        .limit = folded ? option_number(call, "limit", FOLDED_LIMIT) : bounded_limit(call),
        .depth = option_number(call, "depth", 0),
        .grouping = (enum hprof_grouping)option_number(call, "by", HPROF_GROUP_BY_CLASS),
        .no_values = output_hides_values(call->output)};
    if (folded && !output_is_text(call->output))
        return fail_usage("--folded is a format of its own, so leave out --format");
    if (call->operands[1] && !call_id(call, 1, &query.id))
        return EXIT_USAGE;
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct listing listing = {call, .by_class = query.grouping == HPROF_GROUP_BY_CLASS};
    if (!folded)
        output_table(call->output, &(struct table){.name = "tree", COLUMNS(columns)});
    enum hprof_status status =
        hprof_heap_tree(heap, &query, folded ? add_stack : add_branch, &listing);
    if (!status && !listing.rows && !folded)
        note_unreachable(call, query.id);
    if (!status && listing.omitted)
        note_omitted(&listing, query.depth, folded);
    if (!folded && (listing.hint_id || query.id))
        call_hint(call, "to look into a part of the largest branch", "show",
                  format_cell(cell_id(listing.hint_id ? listing.hint_id : query.id)).text, NULL);
    buffer_free(&listing.text);
    buffer_free(&listing.stack);
    buffer_free(&listing.ends);
    return call_check(heap, status);
}

const struct command tree_command = {
    .name = "tree",
    .operands = "FILE [ID]",
    .summary = "show who owns the memory, as a dominator tree",
    .details = "The objects of each row would be freed with those of its parent row. Siblings of "
               "one class share a row, which shows the id of the largest. The nodes of a linked "
               "structure also share a row. --limit keeps the largest rows, at any depth.",
    .example = "tree app.hprof 0x7ff8a2c40 --limit 60",
    .second_example = "tree app.hprof --by package --depth 3",
    .uses = USES_TABLES | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"by", OPTION_CHOICE, "class|package|loader",
             .help = "group the objects into rows by this property"},
            {"depth", OPTION_COUNT, "N",
             .help = "show at most N levels below the top; 0 shows all"},
            {"folded", OPTION_FLAG, .help = "print folded stacks, for flame graph tools"},
            {0},
        },
    .default_limit = 30,
    .run = run,
};
