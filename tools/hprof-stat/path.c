/* hprof-stat path shows why an object, or all objects of some classes, are alive. */
#include "hprof-stat/commands.h"
#include "hprof-stat/graph_output.h"

struct listing {
    struct call *call;
    bool merged;
    uint64_t rows, skipped;
    const char *weakness;
    struct buffer via, text;
};

/* A row that stands for skipped steps has only one cell, in the column "path". */
enum {
    PATH_COLUMN = 7,
    COLUMN_COUNT = 14,
};

static void begin_table(const struct call *call, bool merged)
{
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
    };
    output_table(call->output, &(struct table){.name = "path", COLUMNS(columns)});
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
        cell_text(step->thread), cell_text(step->frame), cell_as_class(object));
}

static void add_path_notes(const struct listing *listing, uint64_t id)
{
    struct output *output = listing->call->output;
    if (!listing->rows)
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
        output_note(call->output, "No object of %s is reachable.", glob);
    if (listing->weakness)
        output_note(call->output, "There is no strong path to the objects below a %s reference.",
                    listing->weakness);
    if (listing->rows)
        call_hint(call, "to see what would be freed with them", "retained", "--class", glob, NULL);
    else
        call_hint(call, "to count the unreachable ones", "histogram", "--class", glob, NULL);
}

static enum exit_status run(struct call *call)
{
    struct hprof_query query = bounded_query(call);
    struct listing listing = {call, .merged = query.class_glob};
    uint64_t id = 0;
    if (listing.merged == (call->operands[1] != NULL))
        return fail_usage("path needs either an ID or --class GLOB");
    if (!listing.merged && !call_id(call, 1, &id))
        return EXIT_USAGE;
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    begin_table(call, listing.merged);
    enum hprof_status status = listing.merged
                                   ? hprof_heap_merged_paths(heap, &query, add_step, &listing)
                                   : hprof_heap_path(heap, id, &query, add_step, &listing);
    if (!status && listing.merged)
        add_merged_notes(&listing, query.class_glob);
    else if (!status)
        add_path_notes(&listing, id);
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
        "are merged, and each row counts the objects that are reached through it.",
    .example = "path app.hprof --class com.shop.Cart",
    .second_example = "path app.hprof 0x7ff8a2c40",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .default_limit = 30,
    .run = run,
};
