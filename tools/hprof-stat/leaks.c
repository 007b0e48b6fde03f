/* hprof-stat leaks lists the leak suspects, each with the references that keep it alive. */
#include "hprof-stat/commands.h"
#include "hprof-stat/findings.h"
#include "hprof-stat/graph_output.h"

#define CONTENTS_IN_TEXT 5
#define HOLDERS_IN_TEXT 8

/* The rows of a table that is printed later. A text cell stores its offset in `strings`. */
struct deferred_rows {
    struct buffer cells, strings;
};

struct listing {
    struct call *call;
    uint64_t reachable, count;
    uint64_t first_id;
    const struct hprof_class *first_group;
    struct deferred_rows contents, steps, holders;
    struct buffer text;
};

static const struct column suspect_columns[] = {
    {.name = "id"},
    {"class", .audience = ONLY_MACHINE},
    {.name = "retained"},
    {"path", .audience = ONLY_MACHINE},
    {.name = "share"},
    {"count", .audience = ONLY_MACHINE},
    {"kind", .audience = ONLY_MACHINE},
    {"description", .title = "what", .last = true, .wrap = true},
    {"suspect", .audience = ONLY_MACHINE},
    {"as_class", .audience = ONLY_MACHINE},
    {"frees_all", .audience = ONLY_MACHINE},
};

static const struct column holder_columns[] = {
    {.name = "suspect"},     {.name = "reference"}, {.name = "path"},
    {.name = "frees_alone"}, {.name = "kind"},
};

static const struct column content_columns[] = {
    {"suspect", .audience = ONLY_MACHINE},
    {"class", .title = "made of", .last = true},
    {.name = "count"},
    {.name = "shallow"},
};

static const struct column step_columns[] = {
    {.name = "suspect"}, {.name = "depth"},         {.name = "id"},       {.name = "class"},
    {.name = "via"},     {"label", .values = true}, {.name = "retained"}, {.name = "as_class"},
};

static void defer_row(struct deferred_rows *rows, const struct cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct cell cell = cells[i];
        if (cell.kind == CELL_TEXT) {
            cell.number = rows->strings.length;
            buffer_add(&rows->strings, cells[i].text, strlen(cells[i].text) + 1);
        }
        buffer_add(&rows->cells, &cell, sizeof cell);
    }
}

static void print_deferred_rows(struct output *output, const struct table *table,
                                struct deferred_rows *rows)
{
    struct cell *cells = (struct cell *)rows->cells.bytes;
    size_t count = rows->cells.length / sizeof *cells;
    output_table(output, table);
    for (size_t i = 0; i < count; i++)
        if (cells[i].kind == CELL_TEXT)
            cells[i].text = rows->strings.bytes + cells[i].number;
    for (size_t i = 0; i < count; i += table->column_count)
        output_row(output, cells + i, table->column_count);
    buffer_free(&rows->cells);
    buffer_free(&rows->strings);
}

static void defer_details(struct listing *listing, const struct hprof_suspect *suspect,
                          size_t max_contents)
{
    struct cell number = cell_count(listing->count);
    for (size_t i = 0; i < suspect->content_count && i < max_contents; i++) {
        const struct hprof_portion *portion = suspect->contents[i];
        struct cell cells[] = {number, cell_text(portion->cls->name), cell_count(portion->count),
                               cell_bytes(portion->shallow)};
        defer_row(&listing->contents, cells, COUNT_OF(cells));
    }
    for (size_t i = 0; i < suspect->step_count; i++) {
        const struct hprof_step *step = suspect->steps[i];
        const struct hprof_object *object = step->object;
        struct cell cells[] = {number,
                               cell_count(step->depth),
                               cell_id(object->id),
                               cell_text(object->cls->name),
                               cell_text(step->via),
                               cell_text(step->label),
                               cell_bytes(object->retained),
                               cell_as_class(object)};
        defer_row(&listing->steps, cells, COUNT_OF(cells));
    }
    for (size_t i = 0; i < suspect->holder_count; i++) {
        static const char *const kinds[] = {"field", "static", "thread-local", "variable",
                                            "local", "thread", "root"};
        const struct hprof_holder *holder = suspect->holders[i];
        struct cell cells[] = {number, cell_text(holder->reference), cell_text(holder->path),
                               cell_bytes(holder->frees_alone), cell_text(kinds[holder->kind])};
        defer_row(&listing->holders, cells, COUNT_OF(cells));
    }
}

static void count_suspect(struct listing *listing, const struct hprof_suspect *suspect)
{
    if (listing->count++)
        return;
    listing->first_id = suspect->object->id;
    /* The paths to all lists or strings of a heap say nothing about a few of them. */
    const struct hprof_class *cls = suspect->object->cls;
    bool is_most_of_class = suspect->count > cls->count / 2;
    if (suspect->kind == HPROF_SUSPECT_LOADERS ||
        (suspect->kind == HPROF_SUSPECT_GROUP && is_most_of_class))
        listing->first_group = cls;
}

static bool add_row(void *context, const struct hprof_suspect *suspect)
{
    static const char *const kinds[] = {"object", "group", "loaders"};
    struct listing *listing = context;
    const struct hprof_object *object = suspect->object;
    count_suspect(listing, suspect);
    defer_details(listing, suspect, SIZE_MAX);
    return OUTPUT_ROW(listing->call->output, cell_id(object->id), cell_text(object->cls->name),
                      cell_bytes(suspect->retained), cell_text(suspect->path),
                      cell_share(suspect->retained, listing->reachable), cell_count(suspect->count),
                      cell_text(kinds[suspect->kind]), cell_text(suspect->description),
                      cell_count(listing->count), cell_as_class(object),
                      cell_bytes(suspect->frees_all));
}

static void print_object(struct listing *listing, const char *role,
                         const struct hprof_object *object, const char *label)
{
    struct buffer *text = &listing->text;
    text->length = 0;
    buffer_printf(text, "%s %s%s%s", format_cell(cell_id(object->id)).text,
                  cell_class_of(listing->call, object).text, label ? " " : "", label ? label : "");
    OUTPUT_ROW(listing->call->output, cell_text(role), cell_text(buffer_text(text)));
}

static void print_holder(struct listing *listing, const struct hprof_holder *holder, bool is_alone)
{
    struct output *output = listing->call->output;
    struct buffer *text = &listing->text;
    text->length = 0;
    buffer_puts(text, holder->reference);
    if (holder->frees_alone != HPROF_ABSENT)
        buffer_printf(text, "; clearing %s frees %s", is_alone ? "it" : "only this",
                      holder->frees_alone ? format_cell(cell_bytes(holder->frees_alone)).text
                                          : "nothing");
    OUTPUT_ROW(output, cell_text("holder"), cell_marked(cell_text(buffer_text(text)), true));
    OUTPUT_ROW(output, cell_text("  path"), cell_text(holder->path));
}

static void print_holders(struct listing *listing, const struct hprof_suspect *suspect)
{
    struct output *output = listing->call->output;
    struct buffer *text = &listing->text;
    size_t count = suspect->holder_count;
    if (!count)
        OUTPUT_ROW(output, cell_text("path"), cell_marked(cell_text(suspect->path), true));
    for (size_t i = 0; i < count && i < HOLDERS_IN_TEXT; i++)
        print_holder(listing, suspect->holders[i], count == 1);
    if (count < 2)
        return;
    text->length = 0;
    if (count == 2)
        buffer_puts(text, "clearing both");
    else
        buffer_printf(text, "clearing all %zu", count);
    buffer_printf(text, " holders frees %s", format_cell(cell_bytes(suspect->frees_all)).text);
    if (count > HOLDERS_IN_TEXT)
        buffer_puts(text, "; --format json lists them all");
    OUTPUT_ROW(output, cell_text("together"), cell_marked(cell_text(buffer_text(text)), true));
}

static bool print_suspect(void *context, const struct hprof_suspect *suspect)
{
    static const char *const roles[] = {"retained by", "largest of them", "one of them"};
    static const struct column columns[] = {{.name = "key"}, {"value", .wrap = true}};
    struct listing *listing = context;
    struct output *output = listing->call->output;
    const struct hprof_step *accumulation_point = suspect->steps[suspect->step_count - 1];
    count_suspect(listing, suspect);
    output_heading(output, "Suspect %s, %s: %s", format_cell(cell_count(listing->count)).text,
                   format_cell(cell_bytes(suspect->retained)).text, suspect->description);
    output_table(output,
                 &(struct table){COLUMNS(columns), .audience = ONLY_TEXT, .headerless = true});
    print_holders(listing, suspect);
    if (suspect->kind != HPROF_SUSPECT_LOADERS)
        print_object(listing, "accumulates in", accumulation_point->object,
                     accumulation_point->label);
    if (suspect->kind == HPROF_SUSPECT_LOADERS ||
        suspect->object->id != accumulation_point->object->id)
        print_object(listing, roles[suspect->kind], suspect->object, NULL);
    defer_details(listing, suspect, CONTENTS_IN_TEXT);
    print_deferred_rows(output, &(struct table){COLUMNS(content_columns), .audience = ONLY_TEXT},
                        &listing->contents);
    if (suspect->holder_count && suspect->holders[0]->has_more)
        note_more_holders(listing->call);
    return !output_failed(output);
}

static void hint(const struct listing *listing, bool brief)
{
    struct call *call = listing->call;
    if (!listing->count)
        call_hint(call, "to see who owns the memory", "tree", NULL);
    else if (brief)
        call_hint(call, "to see what holds the suspects", "leaks", NULL);
    else if (listing->first_group)
        call_hint(call, "to see the paths to all objects of their class", "path", "--class",
                  listing->first_group->name, NULL);
    else
        call_hint(call, "to see what the first holds", "tree",
                  format_cell(cell_id(listing->first_id)).text, NULL);
}

static enum exit_status run(struct call *call)
{
    static const char none[] = "No suspects: nothing retains an unusually large share of the heap.";
    struct hprof_heap *heap = call_heap(call, 0);
    const struct hprof_reachability *reachability;
    if (!heap)
        return EXIT_FAILED;
    enum hprof_status status = hprof_heap_reachability(heap, &reachability);
    if (status)
        return call_check(heap, status);
    struct listing listing = {call, .reachable = reachability->reachable_bytes};
    struct hprof_query query = bounded_query(call);
    bool brief = option_given(call, "brief"), as_table = brief || !output_is_text(call->output);
    if (as_table)
        output_table(call->output,
                     &(struct table){"leaks", "Suspects", none, COLUMNS(suspect_columns)});
    status = hprof_heap_leaks(heap, &query, as_table ? add_row : print_suspect, &listing);
    if (!as_table && !status && !listing.count)
        output_line(call->output, "%s", none);
    print_deferred_rows(
        call->output,
        &(struct table){"contents", COLUMNS(content_columns), .audience = ONLY_MACHINE},
        &listing.contents);
    print_deferred_rows(call->output,
                        &(struct table){"steps", COLUMNS(step_columns), .audience = ONLY_MACHINE},
                        &listing.steps);
    print_deferred_rows(
        call->output, &(struct table){"holders", COLUMNS(holder_columns), .audience = ONLY_MACHINE},
        &listing.holders);
    buffer_free(&listing.text);
    hint(&listing, brief);
    if (!status)
        status = list_findings(call, heap, listing.count);
    return call_check(heap, status);
}

const struct command leaks_command = {
    .name = "leaks",
    .operands = "FILE",
    .summary = "find the leak suspects and what keeps them alive",
    .details =
        "Finds the structures that hold at least a tenth of the reachable heap, and dead class "
        "loaders. For each it lists all holders, which are the references that must be cleared to "
        "free it, and what clearing them frees. One dump cannot distinguish a leak from a large "
        "cache, so use 'diff' to see what grows.",
    .example = "leaks app.hprof",
    .second_example = "leaks app.hprof --brief",
    .uses = USES_TABLES | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"brief", OPTION_FLAG, .help = "print one line for each suspect"},
            {0},
        },
    .default_limit = 10,
    .keeps_graph = true,
    .run = run,
};
