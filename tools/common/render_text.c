/*
 * Renders aligned tables that fit the terminal. Rows are buffered one window at a time to find the
 * widths of their columns, so a table of any length takes constant memory.
 */
#include <stdio.h>

#include "common/escape.h"
#include "common/render.h"
#include "common/shorten.h"

#define WINDOW_ROWS 4096
#define GUTTER 2
#define INDENT 2
/* Without a limit on indentation, a long chain would print a quadratic number of spaces. */
#define MAX_INDENT_LEVELS 64
#define MIN_TEXT_WIDTH 10 /* A text column never shrinks below this width. */

/* A cell that has been formatted, escaped and measured. */
struct entry {
    size_t offset; /* The position of its text in `strings`. */
    size_t width, indent;
    const char *style;
};

static void add_styled(struct output *output, const char *style, const char *text, size_t length)
{
    bool styled = output->colour && style;
    if (styled)
        buffer_puts(&output->pending, style);
    buffer_add(&output->pending, text, length);
    if (styled)
        buffer_puts(&output->pending, RESET);
}

static void add_line(struct output *output, const char *style, const char *text, bool wrap)
{
    struct buffer escaped = {0};
    escape_terminal(&escaped, text);
    if (wrap && output->width) {
        struct buffer wrapped = {0};
        text_wrap(&wrapped, buffer_text(&escaped), 0, output->width);
        add_styled(output, style, wrapped.bytes, wrapped.length - 1);
        buffer_free(&wrapped);
    } else {
        add_styled(output, style, escaped.bytes, escaped.length);
    }
    buffer_put(&output->pending, '\n');
    buffer_free(&escaped);
    output->text.started = true;
}

static void line(struct output *output, enum line_kind kind, const char *text)
{
    if (kind == LINE_WARNING) /* Warnings are printed to standard error instead. */
        return;
    bool apart =
        kind == LINE_HEADING || kind == LINE_HINT || (kind == LINE_NOTE && output->text.gap);
    if (apart && output->text.started)
        buffer_put(&output->pending, '\n');
    output->text.gap = false;
    add_line(output, kind == LINE_HEADING ? BOLD : NULL, text, kind != LINE_PLAIN);
}

static void begin_table(struct output *output)
{
    size_t unmoved = output->shown_count;
    for (size_t i = 0; i < unmoved;) {
        uint8_t column = output->shown[i];
        if (output->columns[column].last) {
            memmove(&output->shown[i], &output->shown[i + 1], output->shown_count - i - 1);
            output->shown[output->shown_count - 1] = column;
            unmoved--;
        } else {
            i++;
        }
    }
    struct text_state *state = &output->text;
    memset(state->widths, 0, sizeof state->widths);
    memset(state->has_text, 0, sizeof state->has_text);
    state->streaming = false;
}

static struct entry make_entry(struct text_state *state, struct cell cell, const char *style)
{
    struct entry entry = {
        .offset = state->strings.length,
        .indent = INDENT * (cell.indent < MAX_INDENT_LEVELS ? cell.indent : MAX_INDENT_LEVELS),
        .style = cell.marked ? MARKED : style,
    };
    escape_terminal(&state->strings, cell.kind == CELL_TEXT ? cell.text : format_cell(cell).text);
    buffer_put(&state->strings, '\0');
    entry.width = text_width(state->strings.bytes + entry.offset);
    return entry;
}

static void widen(struct text_state *state, size_t position, const struct entry *entry)
{
    if (entry->width && state->widths[position] < entry->indent + entry->width)
        state->widths[position] = entry->indent + entry->width;
}

static void buffer_row(struct output *output, const struct cell *cells, const char *style)
{
    struct text_state *state = &output->text;
    for (size_t i = 0; i < output->shown_count; i++) {
        struct cell cell = cells[output->shown[i]];
        struct entry entry = make_entry(state, cell, style);
        buffer_add(&state->entries, &entry, sizeof entry);
        widen(state, i, &entry);
        state->has_text[i] |= cell.kind == CELL_TEXT;
    }
}

/* Narrows the widest text column repeatedly, until a line fits the terminal. */
static void fit_to_terminal(const struct output *output, size_t *widths)
{
    size_t total = 0;
    for (size_t i = 0; i < output->shown_count; i++) {
        if (output->text.has_text[i] && widths[i] > output->width)
            widths[i] = output->width;
        total += widths[i] ? widths[i] + GUTTER : 0;
    }
    for (; total > output->width + GUTTER; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < output->shown_count; i++)
            if (output->text.has_text[i] && widths[i] > (widest ? *widest : MIN_TEXT_WIDTH))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

/*
 * Moves the part of an entry that fits on this line into `piece`, and leaves the rest in the entry.
 */
static void take_piece(struct output *output, struct entry *entry, size_t width, bool wrap,
                       struct buffer *piece)
{
    const char *text = output->text.strings.bytes + entry->offset;
    size_t length = wrap ? text_break(text, width) : strlen(text);
    piece->length = 0;
    if (wrap || entry->width <= width)
        buffer_add(piece, text, length);
    else
        text_shorten(piece, text, width);
    entry->offset += length + strspn(text + length, " ");
    if (!output->text.strings.bytes[entry->offset])
        entry->width = 0;
}

/* Prints one line of a row. Returns whether a wrapped cell has more. */
static bool print_line(struct output *output, struct entry *entries, const size_t *widths,
                       struct buffer *piece)
{
    bool more = false;
    /* Padding is printed only before the next cell, so that no line ends in spaces. */
    size_t spaces = 0;
    for (size_t i = 0; i < output->shown_count; i++) {
        struct entry *entry = &entries[i];
        size_t used = 0;
        if (entry->width) {
            size_t indent = entry->indent;
            if (indent + entry->width > widths[i] && indent > widths[i] / 2)
                indent = widths[i] / 2;
            take_piece(output, entry, widths[i] - indent, output->columns[output->shown[i]].wrap,
                       piece);
            used = indent + text_width(buffer_text(piece));
            if (!output->text.has_text[i]) {
                indent += widths[i] - used;
                used = widths[i];
            }
            buffer_repeat(&output->pending, ' ', spaces + indent);
            add_styled(output, entry->style, piece->bytes, piece->length);
            spaces = 0;
            more |= entry->width > 0;
        }
        if (widths[i])
            spaces += (used < widths[i] ? widths[i] - used : 0) + GUTTER;
    }
    buffer_put(&output->pending, '\n');
    return more;
}

static void print_row(struct output *output, struct entry *entries, const size_t *widths,
                      struct buffer *piece)
{
    while (print_line(output, entries, widths, piece))
        continue;
}

/* An empty column gets no title, unless more rows may follow. */
static void make_titles(struct output *output, struct entry *titles, bool complete)
{
    for (size_t i = 0; i < output->shown_count; i++) {
        const struct column *column = &output->columns[output->shown[i]];
        const char *title = column->title ? column->title : column->name;
        bool blank = complete && !output->text.widths[i];
        titles[i] = make_entry(&output->text, cell_text(blank ? "" : title), FAINT);
        widen(&output->text, i, &titles[i]);
    }
}

static void open_table(struct output *output)
{
    if (output->table.title)
        line(output, LINE_HEADING, output->table.title);
    else if (output->text.gap)
        buffer_put(&output->pending, '\n');
    output->text.started = output->text.gap = true;
}

static void print_buffered_rows(struct output *output, bool complete)
{
    struct text_state *state = &output->text;
    struct entry titles[MAX_COLUMNS];
    bool titled = !state->streaming && !output->table.headerless;
    if (!state->streaming)
        open_table(output);
    if (titled)
        make_titles(output, titles, complete);

    size_t widths[MAX_COLUMNS];
    memcpy(widths, state->widths, sizeof widths);
    if (output->width)
        fit_to_terminal(output, widths);

    struct buffer piece = {0};
    if (titled)
        print_row(output, titles, widths, &piece);
    size_t row_bytes = output->shown_count * sizeof(struct entry);
    for (size_t at = 0; at < state->entries.length; at += row_bytes) {
        struct row_span span = {.start = output->pending.length};
        print_row(output, (struct entry *)(state->entries.bytes + at), widths, &piece);
        span.end = output->pending.length;
        if (output->row_spans)
            buffer_add(output->row_spans, &span, sizeof span);
    }
    buffer_free(&piece);
    state->entries.length = state->strings.length = 0;
    state->streaming = true;
}

static void row(struct output *output, const struct cell *cells)
{
    buffer_row(output, cells, NULL);
    if ((output->rows + 1) % WINDOW_ROWS == 0)
        print_buffered_rows(output, false);
}

/* Returns the rightmost text column, which labels the totals, or NULL if there are no totals. */
static const uint8_t *label_column(const struct output *output)
{
    const uint8_t *label = NULL;
    bool totalled = false;
    for (size_t i = 0; i < output->shown_count; i++) {
        totalled |= output->columns[output->shown[i]].total;
        if (output->text.has_text[i])
            label = &output->shown[i];
    }
    return totalled ? label : NULL;
}

static void end_table(struct output *output)
{
    if (!output->rows) {
        if (output->table.empty) {
            open_table(output);
            add_line(output, NULL, output->table.empty, true);
        }
        return;
    }
    uint64_t limit = output->table.limit;
    uint64_t hidden = limit && output->rows > limit ? output->rows - limit : 0;
    char more[64];
    snprintf(more, sizeof more, "(%s more)", format_cell(cell_count(hidden)).text);

    const uint8_t *label = label_column(output);
    if (label && hidden) {
        output->totals_past_limit[*label] = cell_text(more);
        buffer_row(output, output->totals_past_limit, FAINT);
    }
    if (label && output->rows > 1) {
        output->totals[*label] = cell_text("total");
        buffer_row(output, output->totals, BOLD);
    }
    print_buffered_rows(output, true);
    if (!label && hidden)
        add_line(output, FAINT, more, false);
}

static void end(struct output *output)
{
    (void)output;
}

const struct renderer text_renderer = {
    .audience = ONLY_TEXT,
    .begin_table = begin_table,
    .row = row,
    .end_table = end_table,
    .line = line,
    .end = end,
};
