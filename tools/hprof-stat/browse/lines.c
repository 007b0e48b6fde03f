#include "hprof-stat/browse/lines.h"

#include "common/escape.h"
#include "common/render.h"

#define MIN_WIDTH_FOR_ALL_COLUMNS 100

struct playback {
    struct lines *lines;
    struct output output;
    struct buffer spans;
    size_t done; /* So much of the output has been split into lines. */
};

/* Gives the output up to `end` to an item. */
static void take_lines(struct playback *playback, size_t end, const struct item *item)
{
    char *text = playback->output.pending.bytes;
    bool continues = false;
    while (playback->done < end) {
        char *start = text + playback->done, *newline = memchr(start, '\n', end - playback->done);
        struct line line = {playback->done, newline == start ? NULL : item, continues};
        continues = line.item;
        buffer_add(&playback->lines->lines, &line, sizeof line);
        *newline = '\0';
        playback->done = (size_t)(newline - text) + 1;
    }
}

/* Narrow lines leave these columns out in favour of names. The title bar has the selected id. */
static bool is_dispensable(const struct table *table, const char *column)
{
    static const struct {
        const char *table, *column;
    } dispensable[] = {
        {"waste", "example"},         {"waste", "owner"},      {"owners", "count"},
        {"histogram", "size_source"}, {"loaders", "evidence"}, {"hits", "class"},
        {"hits", "referrer"},
    };
    for (size_t i = 0; i < COUNT_OF(dispensable); i++)
        if (table_is_named(table, dispensable[i].table) && !strcmp(column, dispensable[i].column))
            return true;
    return !strcmp(column, "id") && !table_is_query_result(table);
}

static void begin_table(struct output *output, const struct answer_table *recorded)
{
    struct column columns[MAX_COLUMNS];
    struct table table = recorded->table;
    for (size_t i = 0; i < table.column_count; i++) {
        columns[i] = table.columns[i];
        columns[i].total &= recorded->totals != NULL;
        if (output->width < MIN_WIDTH_FOR_ALL_COLUMNS && is_dispensable(&table, columns[i].name))
            columns[i].audience = NOWHERE;
    }
    table.columns = columns;
    output_table(output, &table);
}

static void end_table(struct output *output, const struct answer_table *recorded)
{
    size_t size = recorded->table.column_count * sizeof(struct cell);
    if (recorded->totals) {
        output->rows = recorded->rows;
        memcpy(output->totals, recorded->totals, size);
        memcpy(output->totals_past_limit, recorded->totals_past_limit, size);
    }
    output_end_table(output);
}

/* Plays a table from its start or from one of its rows on, and returns the index after it. */
static size_t play_table(struct playback *playback, const struct answer *answer, size_t start)
{
    const struct answer_table *table = answer_item(answer, start)->table;
    size_t end = table->start + 1 + table->kept;
    start += start == table->start;
    end = end < playback->lines->end ? end : playback->lines->end;
    playback->spans.length = 0;
    begin_table(&playback->output, table);
    for (size_t i = start; i < end; i++)
        output_row(&playback->output, answer_item(answer, i)->cells, table->table.column_count);
    end_table(&playback->output, table);

    const struct row_span *spans = (const struct row_span *)playback->spans.bytes;
    for (size_t i = 0; start + i < end && i < playback->spans.length / sizeof *spans; i++) {
        take_lines(playback, spans[i].start, NULL);
        take_lines(playback, spans[i].end, answer_item(answer, start + i));
    }
    take_lines(playback, playback->output.pending.length, NULL);
    return end;
}

/* The text format leaves plain lines for the terminal to wrap, which a full screen does not do. */
static void play_line(struct playback *playback, const struct item *item)
{
    struct output *output = &playback->output;
    if (item->kind == LINE_PLAIN) {
        struct buffer escaped = {0};
        escape_terminal(&escaped, item->text);
        size_t indent = strspn(item->text, " ") + 2;
        text_wrap(&output->pending, buffer_text(&escaped), indent < output->width / 2 ? indent : 0,
                  output->width);
        output->text.started = true;
        buffer_free(&escaped);
    } else {
        output_text(output, item->kind, item->text);
    }
    take_lines(playback, output->pending.length, item);
}

void lines_lay_out(struct lines *lines, const struct answer *answer, size_t first, size_t end,
                   size_t width)
{
    lines_free(lines);
    *lines = (struct lines){.first = first, .end = end, .width = width};
    struct playback playback = {
        .lines = lines,
        .output = {.renderer = &text_renderer, .fd = -1, .width = width, .colour = true},
    };
    playback.output.row_spans = &playback.spans;
    for (size_t i = first; i < end;) {
        if (answer_item(answer, i)->table)
            i = play_table(&playback, answer, i);
        else
            play_line(&playback, answer_item(answer, i++));
    }
    lines->text = playback.output.pending;
    playback.output.pending = (struct buffer){0};
    output_free(&playback.output);
    buffer_free(&playback.spans);
}

void lines_free(struct lines *lines)
{
    buffer_free(&lines->text);
    buffer_free(&lines->lines);
    *lines = (struct lines){0};
}
