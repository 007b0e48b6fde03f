/* hprof-stat show lists the contents of an object and the references to it. */
#include "common/escape.h"
#include "hprof-stat/commands.h"
#include "hprof-stat/graph_output.h"
#include "hprof-stat/save_value.h"

#define MAX_STRING_BYTES 200 /* The text format truncates a longer string within a row. */

struct listing {
    struct call *call;
    struct hprof_heap *heap;
    uint64_t id, limit;
    uint64_t elements, referrers, referrers_shown;
    bool reachable;
    struct buffer text;
};

static const struct column value_columns[] = {
    {.name = "field"},
    {.name = "type"},
    {"value", .last = true, .values = true},
    {"id", .audience = ONLY_MACHINE},
    {"id", .audience = ONLY_TEXT},
    {.name = "retained"},
    {"label", .audience = ONLY_MACHINE, .values = true},
    {"key", .audience = ONLY_MACHINE},
};

/* In text, the id has a column of its own, and a string has quotes. */
static struct cell cell_value(struct listing *listing, const struct hprof_value *value,
                              int max_bytes)
{
    if (!output_is_text(listing->call->output) || !value->object)
        return cell_text(value->text);
    listing->text.length = 0;
    if (value->is_string) {
        int length = (int)strnlen(value->text, (size_t)max_bytes);
        while (is_utf8_continuation(value->text[length]))
            length--;
        buffer_printf(&listing->text, "\"%.*s%s\"", length, value->text,
                      value->text[length] ? "..." : "");
        return cell_text(buffer_text(&listing->text));
    }
    if (value->object->as_class)
        return cell_text(value->object->as_class->name);
    bool is_id = !strcmp(value->text, format_cell(cell_id(value->bits)).text);
    return cell_text(is_id ? value->label : value->text);
}

static bool add_value(void *context, const struct hprof_value *value)
{
    struct listing *listing = context;
    const struct hprof_object *object = value->object;
    struct cell id = object ? cell_id(object->id) : cell_absent();
    return OUTPUT_ROW(listing->call->output, cell_text(value->name ? value->name : "<value>"),
                      cell_text(object ? object->cls->name : hprof_type_name(value->type)),
                      cell_value(listing, value, MAX_STRING_BYTES), id, id,
                      object ? cell_bytes(object->retained) : cell_absent(),
                      cell_text(value->label),
                      value->key ? cell_id(value->key->id) : cell_absent());
}

static bool add_element(void *context, const struct hprof_value *value)
{
    struct listing *listing = context;
    return listing->elements++ < listing->limit && add_value(context, value);
}

static bool begin_fields(void *context, const struct hprof_value *value)
{
    struct listing *listing = context;
    struct call *call = listing->call;
    const struct hprof_object *object = value->object;
    listing->reachable = object->retained != HPROF_ABSENT;
    output_heading(call->output, "%s %s: %s shallow, %s%s", format_cell(cell_id(object->id)).text,
                   cell_class_of(call, object).text, format_cell(cell_bytes(object->shallow)).text,
                   listing->reachable ? format_cell(cell_bytes(object->retained)).text
                                      : "unreachable",
                   listing->reachable ? " retained" : "");
    struct cell text = cell_value(listing, value, INT32_MAX);
    if (text.text && !object->as_class)
        output_line(call->output, "%s", text.text);
    output_table(call->output, &(struct table){.name = "fields", COLUMNS(value_columns)});
    if (!output_is_text(call->output) &&
        strcmp(value->text, format_cell(cell_id(object->id)).text) != 0)
        add_value(listing, value);
    return true;
}

static bool add_object_table(void *context, const struct hprof_value *value)
{
    static const struct column columns[] = {
        {.name = "id"},        {.name = "class"},         {.name = "shallow"}, {.name = "retained"},
        {.name = "dominator"}, {"label", .values = true}, {.name = "as_class"}};
    const struct listing *listing = context;
    const struct hprof_object *object = value->object;
    output_table(listing->call->output,
                 &(struct table){.name = "object", COLUMNS(columns), .audience = ONLY_MACHINE});
    return OUTPUT_ROW(listing->call->output, cell_id(object->id), cell_text(object->cls->name),
                      cell_bytes(object->shallow), cell_bytes(object->retained),
                      cell_id(object->dominator), cell_text(value->label), cell_as_class(object));
}

static const struct column referrer_columns[] = {
    {.name = "id"},
    {"class", .last = true},
    {.name = "retained"},
    {.name = "via"},
    {"label", .last = true, .values = true},
    {"weakness", .audience = ONLY_MACHINE},
    {"as_class", .audience = ONLY_MACHINE},
};

static bool add_referrer(void *context, const struct hprof_step *step)
{
    struct listing *listing = context;
    const struct hprof_object *object = step->object;
    listing->referrers = step->count;
    listing->referrers_shown++;
    return OUTPUT_ROW(listing->call->output, cell_id(object ? object->id : 0),
                      object ? cell_class_of(listing->call, object) : cell_text("<root>"),
                      object ? cell_bytes(object->retained) : cell_absent(),
                      cell_via(listing->call, step, &listing->text), cell_text(step->label),
                      cell_text(step->weakness), object ? cell_as_class(object) : cell_absent());
}

static enum hprof_status show_contents(struct listing *listing)
{
    struct hprof_heap *heap = listing->heap;
    enum hprof_status status = hprof_heap_value(heap, listing->id, begin_fields, listing);
    if (status)
        return status;
    status = hprof_heap_fields(heap, listing->id, add_value, listing);
    if (status)
        return status;
    status = hprof_heap_elements(heap, listing->id, add_element, listing);
    if (status)
        return status;
    if (listing->elements > listing->limit)
        output_note(listing->call->output,
                    "Only the first %s elements are shown; --limit 0 lists them all.",
                    format_cell(cell_count(listing->limit)).text);
    return hprof_heap_value(heap, listing->id, add_object_table, listing);
}

static enum hprof_status show_referrers(struct listing *listing)
{
    struct output *output = listing->call->output;
    struct hprof_query query = bounded_query(listing->call);
    output_table(output, &(struct table){"referrers", "Referred to by", "Nothing.",
                                         COLUMNS(referrer_columns)});
    if (output_failed(output))
        return HPROF_OK;
    enum hprof_status status =
        hprof_heap_referrers(listing->heap, listing->id, &query, add_referrer, listing);
    if (listing->referrers > listing->referrers_shown)
        output_note(output, "%s more refer to it; --limit 0 lists them all.",
                    format_cell(cell_count(listing->referrers - listing->referrers_shown)).text);
    return status;
}

static enum exit_status run(struct call *call)
{
    struct listing listing = {call,
                              .limit = bounded_limit(call) ? bounded_limit(call) : UINT64_MAX};
    if (!call_id(call, 1, &listing.id))
        return EXIT_USAGE;
    listing.heap = call_heap(call, 0);
    if (!listing.heap)
        return EXIT_FAILED;
    if (option_given(call, "output"))
        return save_value(call, listing.heap, listing.id);
    enum hprof_status status = show_contents(&listing);
    if (!status)
        status = show_referrers(&listing);
    if (listing.reachable)
        call_hint(call, "to see why it is alive", "path", format_cell(cell_id(listing.id)).text,
                  NULL);
    else
        call_hint(call, "to see how much of the heap is unreachable", "summary", NULL);
    buffer_free(&listing.text);
    return call_check(listing.heap, status);
}

const struct command show_command = {
    .name = "show",
    .operands = "FILE ID",
    .summary = "show an object's contents and the references to it",
    .details = "Lists an instance's fields, a class's statics, and the elements of an array or of "
               "a common collection. Strings, numbers, dates and the like are shown as values. "
               "--limit applies "
               "to the elements and to the referrers.",
    .example = "show app.hprof 0x7ff8a2c40",
    .second_example = "show app.hprof 'App.CACHE[\"key\"].items[3]'",
    .uses = USES_TABLES | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"output", OPTION_TEXT, "OUT", "save a whole string or array; - is standard output",
             .letter = 'o'},
            {"force", OPTION_FLAG, .help = "replace OUT if it exists"},
            {0},
        },
    .default_limit = 20,
    .run = run,
};
