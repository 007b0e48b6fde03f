/* hprof-stat show: what is in an object, and who refers to it. */
#include "hprof-stat/graph_output.h"

#define LONGEST_IN_ROW 200 /* bytes of a string, in a row of text */

struct showing {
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
static struct cell cell_value(struct showing *showing, const struct hprof_value *value, int longest)
{
    if (!output_is_text(showing->call->output) || !value->object)
        return cell_text(value->text);
    showing->text.length = 0;
    if (value->is_string) {
        int length = (int)strnlen(value->text, (size_t)longest);
        while ((value->text[length] & 0xc0) == 0x80)
            length--;
        buffer_printf(&showing->text, "\"%.*s%s\"", length, value->text,
                      value->text[length] ? "..." : "");
        return cell_text(buffer_text(&showing->text));
    }
    if (value->object->as_class)
        return cell_text(value->object->as_class->name);
    bool is_id = !strcmp(value->text, format_cell(cell_id(value->bits)).text);
    return cell_text(is_id ? value->label : value->text);
}

static bool add_value(void *context, const struct hprof_value *value)
{
    struct showing *showing = context;
    const struct hprof_object *object = value->object;
    struct cell id = object ? cell_id(object->id) : cell_absent();
    return OUTPUT_ROW(showing->call->output, cell_text(value->name ? value->name : "<value>"),
                      cell_text(object ? object->cls->name : hprof_type_name(value->type)),
                      cell_value(showing, value, LONGEST_IN_ROW), id, id,
                      object ? cell_bytes(object->retained) : cell_absent(),
                      cell_text(value->label),
                      value->key ? cell_id(value->key->id) : cell_absent());
}

static bool add_element(void *context, const struct hprof_value *value)
{
    struct showing *showing = context;
    return showing->elements++ < showing->limit && add_value(context, value);
}

static bool begin(void *context, const struct hprof_value *value)
{
    struct showing *showing = context;
    struct call *call = showing->call;
    const struct hprof_object *object = value->object;
    showing->reachable = object->retained != HPROF_ABSENT;
    output_heading(call->output, "%s %s: %s shallow, %s%s", format_cell(cell_id(object->id)).text,
                   cell_class_of(call, object).text, format_cell(cell_bytes(object->shallow)).text,
                   showing->reachable ? format_cell(cell_bytes(object->retained)).text
                                      : "unreachable",
                   showing->reachable ? " retained" : "");
    struct cell text = cell_value(showing, value, INT32_MAX);
    if (text.text && !object->as_class)
        output_line(call->output, "%s", text.text);
    output_table(call->output, &(struct table){.name = "fields", COLUMNS(value_columns)});
    if (!output_is_text(call->output) &&
        strcmp(value->text, format_cell(cell_id(object->id)).text) != 0)
        add_value(showing, value);
    return true;
}

static bool add_itself(void *context, const struct hprof_value *value)
{
    static const struct column columns[] = {
        {.name = "id"},        {.name = "class"},         {.name = "shallow"}, {.name = "retained"},
        {.name = "dominator"}, {"label", .values = true}, {.name = "as_class"}};
    const struct showing *showing = context;
    const struct hprof_object *object = value->object;
    output_table(showing->call->output,
                 &(struct table){.name = "object", COLUMNS(columns), .audience = ONLY_MACHINE});
    return OUTPUT_ROW(showing->call->output, cell_id(object->id), cell_text(object->cls->name),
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
    struct showing *showing = context;
    const struct hprof_object *object = step->object;
    showing->referrers = step->count;
    showing->referrers_shown++;
    return OUTPUT_ROW(showing->call->output, cell_id(object ? object->id : 0),
                      object ? cell_class_of(showing->call, object) : cell_text("<root>"),
                      object ? cell_bytes(object->retained) : cell_absent(),
                      cell_via(showing->call, step, &showing->text), cell_text(step->label),
                      cell_text(step->weakness), object ? cell_as_class(object) : cell_absent());
}

static enum hprof_status show_contents(struct showing *showing)
{
    struct hprof_heap *heap = showing->heap;
    enum hprof_status status = hprof_heap_value(heap, showing->id, begin, showing);
    status = status ? status : hprof_heap_fields(heap, showing->id, add_value, showing);
    status = status ? status : hprof_heap_elements(heap, showing->id, add_element, showing);
    if (showing->elements > showing->limit)
        output_note(showing->call->output,
                    "Only the first %s elements are shown; --limit 0 lists them all.",
                    format_cell(cell_count(showing->limit)).text);
    return status ? status : hprof_heap_value(heap, showing->id, add_itself, showing);
}

static enum hprof_status show_referrers(struct showing *showing)
{
    struct output *output = showing->call->output;
    struct hprof_query query = bounded_query(showing->call);
    output_table(output, &(struct table){"referrers", "Referred to by", "Nothing.",
                                         COLUMNS(referrer_columns)});
    enum hprof_status status =
        hprof_heap_referrers(showing->heap, showing->id, &query, add_referrer, showing);
    if (showing->referrers > showing->referrers_shown)
        output_note(output, "%s more refer to it; --limit 0 lists them all.",
                    format_cell(cell_count(showing->referrers - showing->referrers_shown)).text);
    return status;
}

static enum exit_status run(struct call *call)
{
    struct showing showing = {call,
                              .limit = bounded_limit(call) ? bounded_limit(call) : UINT64_MAX};
    if (!call_id(call, 1, &showing.id))
        return EXIT_USAGE;
    if (!(showing.heap = call_heap(call, 0)))
        return EXIT_FAILED;
    enum hprof_status status = show_contents(&showing);
    status = status ? status : show_referrers(&showing);
    if (showing.reachable)
        call_hint(call, "to see why it is alive", "path", format_cell(cell_id(showing.id)).text,
                  NULL);
    else
        call_hint(call, "to see how much of the heap is unreachable", "summary", NULL);
    buffer_free(&showing.text);
    return call_check(showing.heap, status);
}

const struct command show_command = {
    .name = "show",
    .operands = "FILE ID",
    .summary = "what is in an object, and who refers to it",
    .details = "Lists an instance's fields, a class's statics, and the elements of an array or of "
               "a common collection. Strings, boxes and enums read as values. The limit is on "
               "elements and on referrers.",
    .example = "show app.hprof 0x7ff8a2c40",
    .uses = USES_TABLES | USES_HEAP,
    .default_limit = 20,
    .run = run,
};
