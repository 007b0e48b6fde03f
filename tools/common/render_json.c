/* Renders one JSON object, which has an array of rows for each table and then the notes. */
#include "common/escape.h"
#include "common/render.h"

static void begin_document(struct output *output)
{
    buffer_printf(&output->pending, "{\n  \"schema_version\": %d,\n  \"command\": \"%s\"",
                  SCHEMA_VERSION, output->command);
}

static void begin_table(struct output *output)
{
    if (output->tables == 1)
        begin_document(output);
    buffer_printf(&output->pending, ",\n  \"%s\": [", output->table.name);
}

static void add_value(struct buffer *out, const struct cell *cell)
{
    if (cell->kind == CELL_ABSENT) {
        buffer_puts(out, "null");
    } else if (cell->kind == CELL_TEXT) {
        escape_json(out, cell->text);
    } else if (cell->kind == CELL_ID) {
        buffer_put(out, '"');
        format_cell_exact(out, cell);
        buffer_put(out, '"');
    } else {
        format_cell_exact(out, cell);
    }
}

static void row(struct output *output, const struct cell *cells)
{
    struct buffer *out = &output->pending;
    if (output->rows)
        buffer_put(out, ',');
    buffer_puts(out, "\n    {");
    for (size_t i = 0; i < output->shown_count; i++) {
        if (i)
            buffer_puts(out, ", ");
        escape_json(out, output->columns[output->shown[i]].name);
        buffer_puts(out, ": ");
        add_value(out, &cells[output->shown[i]]);
    }
    buffer_put(out, '}');
}

static void end_table(struct output *output)
{
    buffer_puts(&output->pending, output->rows ? "\n  ]" : "]");
}

static void line(struct output *output, enum line_kind kind, const char *text)
{
    if (kind != LINE_NOTE && kind != LINE_WARNING)
        return;
    buffer_printf(&output->notes,
                  "%s\n    {\"kind\": \"%s\", \"text\": ", output->notes.length ? "," : "",
                  kind == LINE_NOTE ? "note" : "warning");
    escape_json(&output->notes, text);
    buffer_put(&output->notes, '}');
}

static void end(struct output *output)
{
    if (!output->tables)
        begin_document(output);
    if (output->notes.length)
        buffer_printf(&output->pending, ",\n  \"notes\": [%s\n  ]", buffer_text(&output->notes));
    buffer_puts(&output->pending, "\n}\n");
}

const struct renderer json_renderer = {
    .audience = ONLY_MACHINE,
    .begin_table = begin_table,
    .row = row,
    .end_table = end_table,
    .line = line,
    .end = end,
};
