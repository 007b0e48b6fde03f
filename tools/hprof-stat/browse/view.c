#include "hprof-stat/browse/view.h"

#include <stdlib.h>

#include "common/memory.h"

/* So many items, and two pages more, are always laid out on either side of the cursor. */
#define MIN_MARGIN 100
/* A new layout has this many margins on either side, so that it lasts for many moves. */
#define MARGINS_LAID_OUT 5

static size_t item_count(const struct view *view)
{
    return view->answer ? answer_count(view->answer) : 0;
}

static bool is_selectable(const struct item *item)
{
    return item->cells || item->text;
}

/* The user has come for a collection's entries and not for its own fields, or for a path's end. */
static bool is_sought(const struct view *view, const struct item *item)
{
    if (!item->cells)
        return false;
    /* Where a holder heads the path, that heading must stay on the screen. */
    if (table_is_named(&item->table->table, "path") && !item->table->start)
        return item->target.id == view->request.subject;
    return table_is_named(&item->table->table, "fields") && item->cells[0].text[0] == '[';
}

/* Otherwise the cursor starts on the first item that leads away from the view's own subject. */
static size_t first_cursor(const struct view *view)
{
    const struct request *request = &view->request;
    size_t count = item_count(view), fallback = count;
    for (size_t i = 0; i < count && i <= view->answer->frontier; i++)
        if (is_sought(view, answer_item(view->answer, i)))
            return i;
    for (size_t i = 0; i < count; i++) {
        const struct item *item = answer_item(view->answer, i);
        bool is_subject = request->kind->enters_same_kind && item->target.id == request->subject;
        if (item->cells ? !is_subject : item->target.id && !request->operand.length)
            return i;
        if (is_selectable(item) && fallback == count)
            fallback = i;
    }
    return fallback;
}

struct view *view_create(struct request request, struct answer *answer)
{
    struct view *view = allocate(1, sizeof *view);
    view->request = request;
    view->answer = answer;
    view->cursor = first_cursor(view);
    return view;
}

void view_free(struct view *view)
{
    answer_release(view->answer);
    lines_free(&view->lines);
    request_free(&view->request);
    free(view);
}

const struct item *view_selected(const struct view *view)
{
    return view->cursor < item_count(view) ? answer_item(view->answer, view->cursor) : NULL;
}

size_t view_cursor_line(const struct view *view)
{
    const struct item *selected = view_selected(view);
    for (size_t i = 0; selected && i < lines_count(&view->lines); i++)
        if (lines_at(&view->lines, i)->item == selected)
            return i;
    return 0;
}

bool view_is_at_frontier(const struct view *view)
{
    return view->answer && view->cursor == view->answer->frontier;
}

/* ---- Laying out ---- */

/* Returns the row of the screen that the cursor is on. */
static size_t cursor_row(const struct view *view)
{
    size_t line = view_cursor_line(view);
    return line > view->top ? line - view->top : 0;
}

static void lay_out_around_cursor(struct view *view, size_t width, size_t margin, size_t row)
{
    size_t reach = margin * MARGINS_LAID_OUT, count = item_count(view);
    size_t first = view->cursor > reach ? view->cursor - reach : 0;
    size_t end = view->cursor + reach < count ? view->cursor + reach : count;
    lines_lay_out(&view->lines, view->answer, first, end, width);
    size_t line = view_cursor_line(view);
    view->top = line > row ? line - row : 0;
}

void view_lay_out(struct view *view, size_t width, size_t page)
{
    const struct lines *lines = &view->lines;
    size_t margin = MIN_MARGIN + 2 * page;
    bool lacks_above = lines->first && view->cursor < lines->first + margin;
    bool lacks_below = lines->end < item_count(view) && view->cursor + margin > lines->end;
    if (lines->width != width) /* The cursor then goes no lower than this, to show what follows. */
        lay_out_around_cursor(view, width, margin, page * 3 / 4);
    else if (lacks_above || lacks_below)
        lay_out_around_cursor(view, width, margin, cursor_row(view));
}

/* A higher limit adds rows within a tree too, so the selected object may have moved down. */
static size_t find_again(const struct answer *answer, size_t cursor, uint64_t id)
{
    for (size_t i = cursor; i < answer_count(answer) && i <= answer->frontier; i++)
        if (is_selectable(answer_item(answer, i)) && answer_item(answer, i)->target.id == id)
            return i;
    return cursor;
}

void view_replace_answer(struct view *view, struct answer *answer)
{
    size_t row = cursor_row(view);
    view->cursor = find_again(answer, view->cursor, view_selected(view)->target.id);
    answer_release(view->answer);
    view->answer = answer;
    /* A query need not give the same rows twice. */
    if (!view_selected(view) || view->cursor > answer->frontier)
        view->cursor = first_cursor(view);
    lay_out_around_cursor(view, view->lines.width, MIN_MARGIN + row, row);
}

/* ---- Moving ---- */

/* Returns false if no other item lies in that direction. */
static bool move_cursor(struct view *view, bool down, size_t distance)
{
    const struct item *start = view_selected(view);
    size_t line = view_cursor_line(view), count = lines_count(&view->lines);
    for (size_t moved = 1; down ? ++line < count : line-- > 0; moved++) {
        const struct item *item = lines_at(&view->lines, line)->item;
        if (down && view_is_at_frontier(view))
            break;
        if (!item || item == start)
            continue;
        view->cursor = (size_t)(item - answer_item(view->answer, 0));
        if (moved >= distance)
            break;
    }
    return view_selected(view) != start;
}

static void move_to_end(struct view *view, bool down)
{
    size_t last =
        view->answer->frontier == NO_FRONTIER ? item_count(view) - 1 : view->answer->frontier;
    view->cursor = down ? last : 0;
    while (!is_selectable(view_selected(view)))
        view->cursor = down ? view->cursor - 1 : view->cursor + 1;
    lay_out_around_cursor(view, view->lines.width, MIN_MARGIN, 0);
    view->top = down ? lines_count(&view->lines) : 0;
}

/* Returns whether the selected item goes on below the screen, as a long string does. */
static bool continues_below(const struct view *view, size_t page)
{
    size_t below = view->top + page;
    return below < lines_count(&view->lines) &&
           lines_at(&view->lines, below)->item == view_selected(view);
}

void view_move(struct view *view, ptrdiff_t distance, size_t page)
{
    bool down = distance > 0;
    size_t lines = (size_t)(down ? distance : -distance);
    if (!view_selected(view))
        return;
    if (lines > page) {
        move_to_end(view, down);
        return;
    }
    bool scrolls = down && continues_below(view, page);
    /* Titles and totals cannot be selected, so at either end the list scrolls to show them. */
    if (scrolls || !move_cursor(view, down, lines) || lines == page)
        view->top = down ? view->top + lines : view->top - (lines < view->top ? lines : view->top);
}
