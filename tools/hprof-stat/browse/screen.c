#include "hprof-stat/browse/screen.h"

#include <limits.h>
#include <wchar.h>

#include "common/escape.h"
#include "common/render.h"
#include "common/shorten.h"
#include "hprof-stat/browse/marks.h"
#include "hprof-stat/browse/terminal.h"

#define BARS 2       /* The title bar and the status bar. */
#define MARGIN 2     /* The columns of the cursor and of a mark. */
#define BAR_WIDTH 10 /* The width of a size bar, without the space after it. */
#define MIN_WIDTH 20 /* Lines for a narrower terminal are cut off. */

size_t screen_page(void)
{
    size_t rows = terminal_size().rows;
    return rows > BARS ? rows - BARS : 1;
}

static size_t screen_width(size_t reserved)
{
    size_t columns = terminal_size().columns;
    return columns > reserved + MIN_WIDTH ? columns - reserved : MIN_WIDTH;
}

/* Draws unescaped text on the left, which gives way to the program's own text on the right. */
static void draw_bar(size_t row, const char *left, const char *right)
{
    struct buffer escaped = {0}, line = {0};
    size_t room = screen_width(strlen(right) + 2);
    escape_terminal(&escaped, left);
    buffer_put(&line, ' ');
    if (text_width(buffer_text(&escaped)) > room)
        text_shorten(&line, buffer_text(&escaped), room);
    else
        buffer_puts(&line, buffer_text(&escaped));
    size_t used = text_width(buffer_text(&line));
    buffer_repeat(&line, ' ', used <= room ? room + 1 - used : 0);
    buffer_puts(&line, right);
    terminal_put(row, buffer_text(&line), true);
    buffer_free(&escaped);
    buffer_free(&line);
}

/* A long message covers the last lines of the view, because its end says what to do. */
void screen_draw_status(const char *text)
{
    struct buffer escaped = {0}, wrapped = {0};
    buffer_put(&escaped, ' ');
    escape_terminal(&escaped, text);
    text_wrap(&wrapped, buffer_text(&escaped), 1, screen_width(0));
    size_t row = screen_page() + 1;
    for (size_t at = 0; at + 1 < wrapped.length && row > 1; at++)
        row -= wrapped.bytes[at] == '\n';
    buffer_text(&wrapped);
    for (char *line = wrapped.bytes, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        terminal_put(row++, line, true);
    }
    buffer_free(&escaped);
    buffer_free(&wrapped);
}

/* Says where the cursor is in a table that does not fit on the screen. */
static void add_position(struct buffer *text, const struct view *view)
{
    const struct item *item = view_selected(view);
    if (!item || !item->cells || item->table->kept <= screen_page())
        return;
    const struct answer_table *table = item->table;
    buffer_printf(text, "  %s", format_cell(cell_count(view->cursor - table->start)).text);
    buffer_printf(text, " of %s%s", format_cell(cell_count(table->kept)).text,
                  view->answer->frontier == table->start + table->kept ? "+" : "");
}

static void draw_title(struct view *view, const struct buffer *marks, bool damaged)
{
    struct buffer left = {0}, right = {0};
    const struct item *item = view_selected(view);
    buffer_printf(&left, "%s%s %s", damaged ? "DAMAGED DUMP  " : "", view->request.kind->title,
                  buffer_text(&view->request.operand));
    if (view->request.filter.length)
        buffer_printf(&left, "  /%s", buffer_text(&view->request.filter));
    if (marks->length)
        buffer_printf(&right, "  %zu marked", marks_count(marks));
    add_position(&right, view);
    if (item && item->target.id)
        buffer_printf(&right, "  %s", format_cell(cell_id(item->target.id)).text);
    draw_bar(0, buffer_text(&left), buffer_text(&right));
    buffer_free(&left);
    buffer_free(&right);
}

static bool has_size_bars(const struct view *view)
{
    return view->answer && view->answer->has_shares;
}

static void add_size_bar(struct buffer *text, const struct item *item)
{
    double share = item && item->target.share.kind == CELL_SHARE ? item->target.share.share : 0;
    size_t filled = share < 1 ? (size_t)(share * BAR_WIDTH + 0.5) : BAR_WIDTH;
    buffer_repeat(text, '#', filled);
    buffer_repeat(text, ' ', BAR_WIDTH + 1 - filled);
}

static void draw_line(const struct view *view, size_t index, const struct buffer *marks,
                      struct buffer *text)
{
    const struct line *line = lines_at(&view->lines, index);
    const struct item *item = line->continues ? NULL : line->item;
    bool selected = line->item && line->item == view_selected(view);
    bool marked = item && item->target.reference &&
                  marks_find(marks, item->target.reference, item->target.reference_length);
    text->length = 0;
    buffer_put(text, selected && item ? '>' : ' ');
    buffer_put(text, marked ? 'x' : ' ');
    if (has_size_bars(view))
        add_size_bar(text, item);
    if (line->continues && line->item && line->item->text && line->item->kind == LINE_HEADING)
        buffer_puts(text, BOLD);
    buffer_puts(text, view->lines.text.bytes + line->offset);
    terminal_put(index - view->top + 1, buffer_text(text), selected);
}

static void scroll_to_cursor(struct view *view, size_t page)
{
    size_t count = lines_count(&view->lines), first = view_cursor_line(view), last = first;
    while (last + 1 < count && lines_at(&view->lines, last + 1)->continues)
        last++;
    bool fits = last - first < page;
    size_t at_most = fits ? first : last, must_show = fits ? last : first;
    if (view->top + page > count)
        view->top = count > page ? count - page : 0;
    if (view->top > at_most)
        view->top = at_most;
    if (view->top + page <= must_show)
        view->top = must_show + 1 - page;
}

void screen_draw_view(struct view *view, const struct buffer *marks, bool damaged)
{
    size_t page = screen_page();
    size_t width = screen_width(MARGIN + (has_size_bars(view) ? BAR_WIDTH + 1 : 0));
    view_lay_out(view, width, page);
    scroll_to_cursor(view, page);
    draw_title(view, marks, damaged);
    struct buffer text = {0};
    for (size_t row = 0; row < page; row++) {
        if (view->top + row < lines_count(&view->lines))
            draw_line(view, view->top + row, marks, &text);
        else
            terminal_put(row + 1, "", false);
    }
    buffer_free(&text);
}

void screen_draw_page(const char *title, const char *text)
{
    struct buffer line = {0};
    draw_bar(0, title, "");
    for (size_t row = 1; row <= screen_page(); row++) {
        line.length = 0;
        buffer_add(&line, text, strcspn(text, "\n"));
        line.length = text_fit(buffer_text(&line), screen_width(0));
        text += line.length + (text[line.length] == '\n');
        terminal_put(row, buffer_text(&line), false);
    }
    buffer_free(&line);
}

static void edit(struct buffer *text, int key)
{
    if (key == PRESS_CONTROL_U) {
        text->length = 0;
    } else if (key == PRESS_BACKSPACE) {
        while (text->length && is_utf8_continuation(text->bytes[--text->length]))
            continue;
    } else if (key >= ' ' && key < PRESS_UP) {
        size_t length = wcrtomb(buffer_room(text, MB_LEN_MAX), (wchar_t)key, &(mbstate_t){0});
        text->length += length <= MB_LEN_MAX ? length : 0;
    }
}

bool screen_prompt(const char *label, struct buffer *text, void (*redraw)(void *), void *context)
{
    for (;;) {
        struct buffer line = {0};
        buffer_printf(&line, "%s: %s_", label, buffer_text(text));
        redraw(context);
        screen_draw_status(buffer_text(&line));
        buffer_free(&line);
        int key = terminal_key(false);
        if (key == PRESS_ENTER || key == PRESS_ESCAPE || key == PRESS_HANGUP)
            return key == PRESS_ENTER;
        edit(text, key);
    }
}
