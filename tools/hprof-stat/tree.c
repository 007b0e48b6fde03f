/* hprof-stat tree: the dominator tree, folded. */
#include "hprof-stat/graph_output.h"

#include <inttypes.h>

#define FOLDED_LIMIT 10000

struct listing {
    struct call *call;
    bool by_class;
    uint64_t rows, whole;
    uint64_t next_id;                /* on the heaviest way down, where that has first */
    bool spread;                     /* ...spread over many objects */
    struct buffer text, stack, ends; /* `ends` has the stack's length at each depth */
};

static const struct column columns[] = {
    {"depth", .audience = ONLY_MACHINE},
    {.name = "id"},
    {"class", .audience = ONLY_MACHINE},
    {.name = "count"},
    {.name = "retained"},
    {"share", .audience = ONLY_TEXT},
    {"class", .audience = ONLY_TEXT},
    {"shallow", .audience = ONLY_MACHINE},
    {"via", .audience = ONLY_MACHINE},
    {"label", .audience = ONLY_MACHINE, .values = true},
    {"chained", .audience = ONLY_MACHINE},
    {"omitted", .audience = ONLY_MACHINE},
    {"as_class", .audience = ONLY_MACHINE},
};

static void count_branch(struct listing *listing, const struct hprof_branch *branch)
{
    if (!listing->rows)
        listing->whole = branch->retained;
    if (branch->depth == listing->rows++ && branch->object && !listing->spread) {
        listing->next_id = branch->object->id;
        listing->spread = branch->count > 1 && branch->depth > 1;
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
        cell_bytes(branch->retained), cell_share(branch->retained, listing->whole),
        cell_indented(outline, branch->depth), cell_bytes(branch->shallow), cell_text(branch->via),
        cell_text(branch->label), cell_flag(branch->chained), cell_bytes(branch->omitted),
        is_class ? cell_as_class(object) : cell_absent());
}

/* Flame graph tools add up the lines themselves, so each has only the bytes that no other has. */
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
    if (!folded && (listing.next_id || query.id))
        call_hint(call, "to look into a part of the largest branch", "show",
                  format_cell(cell_id(listing.next_id ? listing.next_id : query.id)).text, NULL);
    buffer_free(&listing.text);
    buffer_free(&listing.stack);
    buffer_free(&listing.ends);
    return call_check(heap, status);
}

const struct command tree_command = {
    .name = "tree",
    .operands = "FILE [ID]",
    .summary = "who owns the memory: the dominator tree",
    .details = "Each row would be freed with the one above it. Siblings of one class share a row, "
               "whose id is that of the largest, and so do the links of a chain. The limit keeps "
               "the largest rows, however deep they lie.",
    .example = "tree app.hprof 0x7ff8a2c40 --limit 60",
    .uses = USES_TABLES | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"by", OPTION_CHOICE, "class|package|loader",
             .help = "what the objects of a row share"},
            {"depth", OPTION_COUNT, "N", .help = "levels below the top; 0 is all"},
            {"folded", OPTION_FLAG, .help = "print folded stacks, for flame graph tools"},
            {0},
        },
    .default_limit = 30,
    .run = run,
};
