#include "hprof-stat/browse/pages.h"

#include "common/escape.h"
#include "common/session.h"
#include "hprof-stat/browse/kinds.h"
#include "hprof-stat/browse/screen.h"
#include "hprof-stat/browse/terminal.h"

#define VALUE_COLUMN 16
#define MIN_PAGE_WIDTH 40

/* Appends the escaped text of a page that is `width` columns wide. */
typedef void compose_fn(struct buffer *text, const void *subject, size_t width);

static void show_page(const char *title, compose_fn *compose, const void *subject)
{
    do {
        struct buffer text = {0};
        size_t width = terminal_size().columns;
        buffer_put(&text, '\n');
        compose(&text, subject, width > MIN_PAGE_WIDTH ? width : MIN_PAGE_WIDTH);
        screen_draw_page(title, buffer_text(&text));
        screen_draw_status("Press any key to go back.");
        buffer_free(&text);
    } while (terminal_key(false) == PRESS_REDRAW);
}

static void compose_help(struct buffer *text, const void *help, size_t width)
{
    (void)width;
    buffer_puts(text, help);
}

void show_help(void)
{
    show_page("Keys", compose_help, browser_help);
}

/* Returns how much of a command fits, and prefers to end with a word. */
static size_t command_break(const char *command, size_t width)
{
    size_t length = text_fit(command, width);
    for (size_t end = length; command[length] && end; end--)
        if (command[end - 1] == ' ')
            return end;
    return length;
}

/*
 * The screen's lines end up in the clipboard as separate lines, so they are joined as a shell wants
 * it. Quotes are closed around a break. A break never splits an escape that escape_shell() writes.
 */
static void compose_command(struct buffer *text, const void *command, size_t width)
{
    bool is_quoted = false;
    for (const char *at = command; *at;) {
        const char *end = at + command_break(at, width - strlen("'$'\\x00'\\"));
        buffer_puts(text, is_quoted ? "'" : "");
        while (at < end) {
            size_t length = 1;
            if (!is_quoted && *at == '\\')
                length = strlen("\\'");
            else if (!is_quoted && *at == '$')
                length = strlen("$'\\x00'");
            else
                is_quoted ^= *at == '\'';
            buffer_add(text, at, length);
            at += length;
        }
        if (*at)
            buffer_puts(text, is_quoted ? "'\\\n" : "\\\n");
    }
}

void show_command_line(struct view *view, const struct call *call)
{
    /* A job may be writing its own hint into the real session. */
    struct session session = {.tool = call->session->tool, .arguments = call->session->arguments};
    struct call inner = *call;
    inner.session = &session;
    show_page("The command that prints this view", compose_command,
              request_command_line(&view->request, &inner));
    buffer_free(&session.hint_purpose);
    buffer_free(&session.hint_command);
}

static const char *title_of(const struct column *column)
{
    return column->title && *column->title ? column->title : column->name;
}

static void compose_row(struct buffer *text, const void *subject, size_t width)
{
    const struct item *item = subject;
    const struct table *table = &item->table->table;
    struct buffer line = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        struct cell cell = item->cells[i];
        enum audience audience = table->columns[i].audience;
        if (cell.kind == CELL_ABSENT || (audience != EVERYWHERE && audience != ONLY_TEXT))
            continue;
        line.length = 0;
        buffer_puts(&line, "  ");
        escape_terminal(&line, title_of(&table->columns[i]));
        size_t used = text_width(buffer_text(&line));
        buffer_repeat(&line, ' ', used + 2 < VALUE_COLUMN ? VALUE_COLUMN - used : 2);
        escape_terminal(&line, cell.kind == CELL_TEXT ? cell.text : format_cell(cell).text);
        text_wrap(text, buffer_text(&line), VALUE_COLUMN, width);
    }
    buffer_free(&line);
}

void show_selected_row(const struct view *view)
{
    const struct item *item = view_selected(view);
    if (item && item->cells)
        show_page("The selected row", compose_row, item);
    else
        inform("This line is shown in full.");
}
