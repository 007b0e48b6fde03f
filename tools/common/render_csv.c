/* Renders the main table as CSV under a header row. Notes go to standard error. */
#include "common/escape.h"
#include "common/message.h"
#include "common/render.h"

static bool in_main_table(const struct output *output)
{
    return output->tables == 1;
}

static void end_cell(struct output *output, size_t position)
{
    buffer_put(&output->pending, position + 1 < output->shown_count ? ',' : '\n');
}

static void begin_table(struct output *output)
{
    for (size_t i = 0; in_main_table(output) && i < output->shown_count; i++) {
        escape_csv(&output->pending, output->columns[output->shown[i]].name);
        end_cell(output, i);
    }
}

static void row(struct output *output, const struct cell *cells)
{
    for (size_t i = 0; in_main_table(output) && i < output->shown_count; i++) {
        const struct cell *cell = &cells[output->shown[i]];
        if (cell->kind == CELL_TEXT)
            escape_csv(&output->pending, cell->text);
        else
            format_cell_exact(&output->pending, cell);
        end_cell(output, i);
    }
}

static void line(struct output *output, enum line_kind kind, const char *text)
{
    (void)output;
    if (kind == LINE_NOTE)
        inform("%s", text);
}

static void do_nothing(struct output *output)
{
    (void)output;
}

const struct renderer csv_renderer = {
    .audience = ONLY_MACHINE,
    .begin_table = begin_table,
    .row = row,
    .end_table = do_nothing,
    .line = line,
    .end = do_nothing,
    .main_table_only = true,
};
