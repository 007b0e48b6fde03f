/* hprof-stat path shows why an object, or all objects of some classes, are alive. */
#include "hprof-stat/commands.h"
#include "hprof-stat/graph_output.h"

struct listing {
    struct call *call;
    bool merged, all;
    const char *holder; /* With --all, the holder whose path is being listed. */
    bool has_more;
    uint64_t rows, skipped;
    const char *weakness;
    struct buffer via, text;
};

/* A row that stands for skipped steps has only one cell, in the column "path". */
enum {
    PATH_COLUMN = 7,
    COLUMN_COUNT = 15,
};

static void begin_table(const struct listing *listing)
{
    bool merged = listing->merged;
    enum audience single = merged ? ONLY_MACHINE : EVERYWHERE;
    const struct column columns[COLUMN_COUNT] = {
        {"depth", .audience = single},
        {.name = "id"},
        {"class", .audience = ONLY_MACHINE},
        {"via", .audience = ONLY_MACHINE},
        {"count", .audience = merged ? EVERYWHERE : NOWHERE},
        {"objects", .title = "through", .audience = merged ? EVERYWHERE : NOWHERE},
        {"retained", .audience = merged ? NOWHERE : EVERYWHERE},
        [PATH_COLUMN] = {"path", .audience = ONLY_TEXT, .wrap = !merged},
        {"label", .audience = ONLY_MACHINE, .values = true},
        {"weakness", .audience = ONLY_MACHINE},
        {"root", .audience = ONLY_MACHINE},
        {"thread", .audience = ONLY_MACHINE},
        {"frame", .audience = ONLY_MACHINE},
        {"as_class", .audience = ONLY_MACHINE},
        {"holder", .audience = listing->all ? ONLY_MACHINE : NOWHERE},
    };
    output_table(listing->call->output, &(struct table){.name = "path", COLUMNS(columns)});
}

static void add_gap(struct listing *listing, uint64_t skipped)
{
    struct cell cells[COLUMN_COUNT] = {0};
    listing->text.length = 0;
    buffer_printf(&listing->text, "(%s more)", format_cell(cell_count(skipped)).text);
    cells[PATH_COLUMN] = cell_text(buffer_text(&listing->text));
    output_row(listing->call->output, cells, COUNT_OF(cells));
}

static bool add_step(void *context, const struct hprof_step *step)
{
    struct listing *listing = context;
    struct call *call = listing->call;
    const struct hprof_object *object = step->object;
    if (step->skipped && output_is_text(call->output))
        add_gap(listing, step->skipped);
    listing->skipped += step->skipped;
    listing->weakness = listing->weakness ? listing->weakness : step->weakness;
    listing->rows++;
    struct cell outline =
        cell_outline(cell_via(call, step, &listing->via).text, cell_class_of(call, object).text,
                     step->label, &listing->text);
    return OUTPUT_ROW(
        call->output, cell_count(step->depth), cell_id(object->id), cell_text(object->cls->name),
        cell_text(step->via), cell_count(step->count), cell_count(step->objects),
        cell_bytes(object->retained),
        cell_marked(cell_indented(outline, listing->merged ? step->depth : 0), step->weakness),
        cell_text(step->label), cell_text(step->weakness),
        cell_text(step->kind == HPROF_VIA_ROOT ? hprof_root_kind_name(step->root) : NULL),
        cell_text(step->thread), cell_text(step->frame), cell_as_class(object),
        cell_text(listing->holder));
}

/* Text gives each holder a table of its own. */
static bool add_holder(void *context, const struct hprof_holder *holder)
{
    struct listing *listing = context;
    struct output *output = listing->call->output;
    listing->holder = holder->reference;
    listing->has_more = holder->has_more;
    if (!listing->rows)
        call_hint(listing->call, "to see what clearing the first holder frees", "retained",
                  "--clear", holder->reference, NULL);
    if (output_is_text(output)) {
        output_heading(output, "Held by %s", holder->reference);
        begin_table(listing);
    }
    for (size_t i = 0; i < holder->step_count; i++)
        add_step(listing, holder->steps[i]);
    return !output_failed(output);
}

static void add_holder_notes(const struct listing *listing)
{
    if (!listing->rows)
        output_note(listing->call->output,
                    "There is no holder: no strong path leads there, or it is kept by a root "
                    "that no program can clear.");
    if (listing->has_more)
        note_more_holders(listing->call);
}

static void add_path_notes(const struct listing *listing, uint64_t id)
{
    struct output *output = listing->call->output;
    if (!listing->rows && option_given(listing->call, "exclude"))
        output_note(output, "No path remains: without these references, %s is garbage.",
                    format_cell(cell_id(id)).text);
    else if (!listing->rows)
        note_unreachable(listing->call, id);
    if (listing->weakness)
        output_note(output, "There is no strong path: only a %s reference keeps %s alive.",
                    listing->weakness, format_cell(cell_id(id)).text);
    if (listing->skipped)
        output_note(output, "%s steps are left out; --limit 0 lists them all.",
                    format_cell(cell_count(listing->skipped)).text);
    call_hint(listing->call, "to see its fields and who else refers to it", "show",
              format_cell(cell_id(id)).text, NULL);
}

static void add_merged_notes(const struct listing *listing, const char *glob)
{
    struct call *call = listing->call;
    if (!listing->rows)
        output_note(call->output, "No object of %s is reachable%s.", glob,
                    option_given(call, "exclude") ? " without these references" : "");
    if (listing->rows && listing->rows == bounded_limit(call))
        output_note(call->output, "The limit drops the smallest rows; --limit 0 lists them all.");
    if (listing->weakness)
        output_note(call->output, "There is no strong path to the objects below a %s reference.",
                    listing->weakness);
    if (listing->rows)
        call_hint(call, "to see what would be freed with them", "retained", "--class", glob, NULL);
    else
        call_hint(call, "to count the unreachable ones", "histogram", "--class", glob, NULL);
}

static enum hprof_status list_paths(struct hprof_heap *heap, const struct hprof_holder_query *query,
                                    struct listing *listing)
{
    struct hprof_query plain = bounded_query(listing->call);
    if (!listing->all || !output_is_text(listing->call->output))
        begin_table(listing);
    if (listing->all)
        return hprof_heap_holders(heap, query, add_holder, listing);
    if (query->cleared_count)
        return hprof_heap_remaining_paths(heap, query, add_step, listing);
    if (listing->merged)
        return hprof_heap_merged_paths(heap, &plain, add_step, listing);
    return hprof_heap_path(heap, query->id, &plain, add_step, listing);
}

static enum exit_status run(struct call *call)
{
    const char *excluded[MAX_REPEATS];
    struct hprof_holder_query query = holder_query(call, "exclude", excluded);
    bool all = option_given(call, "all");
    struct listing listing = {call, .merged = query.class_glob && !all, .all = all};
    if ((query.class_glob != NULL) == (call->operands[1] != NULL))
        return fail_usage("path needs either an ID or --class GLOB");
    if (!query.class_glob && !call_id(call, 1, &query.id))
        return EXIT_USAGE;
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    enum hprof_status status = list_paths(heap, &query, &listing);
    if (!status && all)
        add_holder_notes(&listing);
    else if (!status && listing.merged)
        add_merged_notes(&listing, query.class_glob);
    else if (!status)
        add_path_notes(&listing, query.id);
    buffer_free(&listing.via);
    buffer_free(&listing.text);
    return call_check(heap, status);
}

const struct command path_command = {
    .name = "path",
    .operands = "FILE [ID]",
    .summary = "show the shortest path from a root to an object",
    .details =
        "Shows why an object is alive. The path follows strong references, and a note says so if "
        "there is no such path. With --class instead of an id, the paths to all matching objects "
        "are merged, and each row counts the objects that are reached through it. One path is "
        "seldom all that keeps an object alive: --all shows a path for each reference that must be "
        "cleared to free it.",
    .example = "path app.hprof --class com.shop.Cart",
    .second_example = "path app.hprof 0x7ff8a2c40 --all",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"all", OPTION_FLAG, .help = "show one path for each holder"},
            {"exclude", OPTION_TEXT, "REFERENCE", "show what remains without it; may be repeated",
             .repeats = true},
            {0},
        },
    .default_limit = 30,
    .run = run,
};
