#include "common/output.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/progress.h"
#include "common/system.h"

#define FLUSH_BYTES (64 * 1024)

struct output output_to_stdout(const struct renderer *renderer, const char *command)
{
    const char *no_colour = getenv("NO_COLOR");
    return (struct output){
        .renderer = renderer,
        .command = command,
        .fd = STDOUT_FILENO,
        .width = terminal_width(STDOUT_FILENO),
        .colour = terminal_is_capable(STDOUT_FILENO) && !(no_colour && *no_colour),
    };
}

void output_flush(struct output *output)
{
    if (output->fd < 0 || !output->pending.length)
        return;
    progress_clear();
    if (!output->error && !write_fully(output->fd, output->pending.bytes, output->pending.length))
        output->error = errno;
    output->pending.length = 0;
    output->wrote = true;
}

static void flush_if_full(struct output *output)
{
    if (output->pending.length >= FLUSH_BYTES)
        output_flush(output);
}

static bool is_shown(const struct output *output, enum audience audience)
{
    return audience == EVERYWHERE || audience == output->renderer->audience;
}

void output_end_table(struct output *output)
{
    if (output->in_table)
        output->renderer->end_table(output);
    output->in_table = false;
}

void output_table(struct output *output, const struct table *table)
{
    assert(table->column_count <= MAX_COLUMNS);
    output_end_table(output);
    output->table = *table;
    output->rows = output->shown_count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        output->columns[i] = table->columns[i];
        output->totals[i] = output->totals_past_limit[i] = cell_absent();
        if (is_shown(output, table->columns[i].audience))
            output->shown[output->shown_count++] = (uint8_t)i;
    }
    output->table.columns = output->columns;
    output->in_table = is_shown(output, table->audience);
    if (output->in_table) {
        output->tables++;
        output->renderer->begin_table(output);
    }
}

static void add_to_totals(const struct output *output, struct cell *totals,
                          const struct cell *cells)
{
    for (size_t i = 0; i < output->table.column_count; i++) {
        if (!output->columns[i].total || cells[i].kind == CELL_ABSENT)
            continue;
        totals[i].kind = cells[i].kind;
        if (cells[i].kind == CELL_SHARE)
            totals[i].share += cells[i].share;
        else
            /* Unsigned addition wraps around, so it is right for signed cells too. */
            totals[i].number += cells[i].number;
    }
}

bool output_row(struct output *output, const struct cell *cells, size_t count)
{
    assert(count == output->table.column_count);
    (void)count;
    if (!output->in_table)
        return !output->error;
    if (output_is_text(output))
        add_to_totals(output, output->totals, cells);
    if (output->table.limit && output->rows >= output->table.limit)
        add_to_totals(output, output->totals_past_limit, cells);
    else
        output->renderer->row(output, cells);
    output->rows++;
    flush_if_full(output);
    return !output->error;
}

void output_text(struct output *output, enum line_kind kind, const char *text)
{
    /* A line that only the text format shows must not end a table in another format. */
    if (output_is_text(output))
        output_end_table(output);
    output->renderer->line(output, kind, text);
    flush_if_full(output);
}

__attribute__((format(printf, 3, 0))) static void
output_vprintf(struct output *output, enum line_kind kind, const char *format, va_list arguments)
{
    struct buffer line = {0};
    buffer_vprintf(&line, format, arguments);
    output_text(output, kind, buffer_text(&line));
    buffer_free(&line);
}

void output_note(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_vprintf(output, LINE_NOTE, format, arguments);
    va_end(arguments);
}

void output_heading(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_vprintf(output, LINE_HEADING, format, arguments);
    va_end(arguments);
}

void output_line(struct output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_vprintf(output, LINE_PLAIN, format, arguments);
    va_end(arguments);
}

bool output_is_text(const struct output *output)
{
    return output->renderer->audience == ONLY_TEXT;
}

bool output_shows_table(const struct output *output)
{
    return output->in_table && (!output->renderer->main_table_only || output->tables == 1);
}

bool output_failed(const struct output *output)
{
    return output->error;
}

bool output_hides_values(const struct output *output)
{
    return output->hides_values;
}

void output_finish(struct output *output)
{
    output_end_table(output);
    output->renderer->end(output);
    output_flush(output);
}

void output_restart(struct output *output)
{
    if (output->tables)
        output_finish(output);
    output->tables = output->notes.length = 0;
    output->text.started = output->text.gap = false;
}

void output_free(struct output *output)
{
    buffer_free(&output->pending);
    buffer_free(&output->notes);
    buffer_free(&output->text.entries);
    buffer_free(&output->text.strings);
}
