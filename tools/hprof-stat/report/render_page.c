#include "hprof-stat/report/render_page.h"

#include "common/escape.h"

#define MAX_TEXT_BYTES 1000
#define MAX_NOTES_BYTES 16384
/* A table may use this much of the remaining budget, which leaves some for later tables. */
#define TABLE_BUDGET_PERCENT 75
#define RECENT_CELLS 65521 /* It is prime, so that a simple hash function is enough. */

/* A cell that is spelled out in `output.pending`. An unused entry has the length 0. */
struct recent_cell {
    uint32_t offset, length, number;
};

static struct page_output *page_of(struct output *output)
{
    return (struct page_output *)output;
}

void page_add_text(struct buffer *out, const char *text)
{
    struct buffer shown = {0};
    escape_terminal(&shown, text);
    if (shown.length > MAX_TEXT_BYTES) {
        shown.length = MAX_TEXT_BYTES;
        while (is_utf8_continuation(shown.bytes[shown.length]))
            shown.length--;
        buffer_puts(&shown, "...");
    }
    escape_json(out, buffer_text(&shown));
    buffer_free(&shown);
}

static void begin_table(struct output *output)
{
    struct page_output *page = page_of(output);
    struct buffer *out = &output->pending;
    size_t left = page->budget > out->length ? page->budget - out->length : 0;
    page->table_budget = out->length + left * TABLE_BUDGET_PERCENT / 100;
    page->rows_kept = 0;

    buffer_printf(out, "%s{\"name\":\"%s\",\"title\":", output->tables > 1 ? "," : "",
                  output->table.name);
    page_add_text(out, output->table.title ? output->table.title : "");
    buffer_puts(out, ",\"columns\":[");
    for (size_t i = 0; i < output->table.column_count; i++) {
        const struct column *column = &output->columns[i];
        bool shown = (column->audience == EVERYWHERE || column->audience == ONLY_TEXT) &&
                     !(column->values && output->hides_values);
        buffer_printf(out, "%s{\"name\":\"%s\",\"shown\":%s,\"title\":", i ? "," : "", column->name,
                      shown ? "true" : "false");
        page_add_text(out, column->title ? column->title : column->name);
        buffer_put(out, '}');
    }
    buffer_puts(out, "],\"rows\":[");
}

void page_add_cell(struct buffer *out, struct cell cell)
{
    if (cell.kind == CELL_ABSENT) {
        buffer_puts(out, "null");
    } else if (cell.kind == CELL_TEXT || cell.kind == CELL_ID) {
        page_add_text(out, cell.kind == CELL_TEXT ? cell.text : format_cell(cell).text);
    } else {
        buffer_put(out, '[');
        format_cell_exact(out, &cell);
        buffer_put(out, ',');
        escape_json(out, format_cell(cell).text);
        buffer_put(out, ']');
    }
}

/* Replaces the cell that begins at `offset` by the number of an equal one, if there is one. */
static void share_cell(struct page_output *page, size_t offset)
{
    struct buffer *out = &page->output.pending;
    size_t length = out->length - offset, hash = 0;
    for (size_t i = offset; i < out->length; i++)
        hash = (hash * 257 + (unsigned char)out->bytes[i]) % RECENT_CELLS;
    struct recent_cell *recent = (struct recent_cell *)page->recent.bytes + hash;
    if (recent->length == length &&
        !memcmp(out->bytes + recent->offset, out->bytes + offset, length)) {
        out->length = offset;
        buffer_printf(out, "%u", (unsigned)recent->number);
        return;
    }
    *recent =
        (struct recent_cell){(uint32_t)offset, (uint32_t)length, (uint32_t)page->cells_written++};
}

/* Returns whether the row's value belongs to a field or a key such as "password". */
static bool is_credential_row(const struct output *output, const struct cell *cells)
{
    for (size_t i = 0; i < output->table.column_count; i++)
        if (cells[i].kind == CELL_TEXT && !output->columns[i].values &&
            names_credential(cells[i].text))
            return true;
    return false;
}

static void add_masked_cell(struct page_output *page, const struct cell *cells, size_t column)
{
    struct output *output = &page->output;
    struct cell cell = cells[column];
    struct buffer masked = {0};
    bool is_value = output->columns[column].values;
    if (is_value && output->hides_values) {
        cell = cell_absent();
    } else if (cell.kind == CELL_TEXT) {
        if (is_value && strchr(cell.text, '"') && is_credential_row(output, cells))
            credentials_add_label(page->credentials, cell.text);
        mask_credentials(&masked, page->credentials, cell.text);
        cell.text = buffer_text(&masked);
    }
    page_add_cell(&output->pending, cell);
    buffer_free(&masked);
}

static void row(struct output *output, const struct cell *cells)
{
    struct page_output *page = page_of(output);
    struct buffer *out = &output->pending;
    if (out->length > page->table_budget)
        return;
    buffer_puts(out, page->rows_kept++ ? ",\n[" : "\n[");
    for (size_t i = 0; i < output->table.column_count; i++) {
        if (i)
            buffer_put(out, ',');
        size_t offset = out->length;
        add_masked_cell(page, cells, i);
        share_cell(page, offset);
    }
    buffer_put(out, ']');
}

static void end_table(struct output *output)
{
    struct cell omitted = cell_count(output->rows - page_of(output)->rows_kept);
    buffer_puts(&output->pending, "],\"omitted\":");
    page_add_cell(&output->pending, omitted);
    buffer_put(&output->pending, '}');
}

static void line(struct output *output, enum line_kind kind, const char *text)
{
    if (kind != LINE_NOTE || output->notes.length > MAX_NOTES_BYTES)
        return;
    if (output->notes.length)
        buffer_put(&output->notes, ',');
    struct buffer masked = {0};
    mask_credentials(&masked, page_of(output)->credentials, text);
    page_add_text(&output->notes, buffer_text(&masked));
    buffer_free(&masked);
}

static void end(struct output *output)
{
    buffer_printf(&output->pending, "],\"notes\":[%s]}", buffer_text(&output->notes));
}

struct page_output page_output_open(size_t budget, bool hide_values,
                                    struct credentials *credentials)
{
    static const struct renderer renderer = {
        .audience = ONLY_MACHINE,
        .begin_table = begin_table,
        .row = row,
        .end_table = end_table,
        .line = line,
        .end = end,
    };
    struct page_output page = {
        .output = {.renderer = &renderer, .fd = -1, .hides_values = hide_values},
        .budget = budget,
        .credentials = credentials,
    };
    buffer_repeat(&page.recent, 0, RECENT_CELLS * sizeof(struct recent_cell));
    buffer_puts(&page.output.pending, "{\"tables\":[");
    return page;
}

void page_output_free(struct page_output *page)
{
    output_free(&page->output);
    buffer_free(&page->recent);
}
