/* A view is a request, the answer that it gave, and the user's place in that answer. */
#ifndef TOOLS_HPROF_STAT_BROWSE_VIEW_H
#define TOOLS_HPROF_STAT_BROWSE_VIEW_H

#include "hprof-stat/browse/lines.h"
#include "hprof-stat/browse/request.h"

struct view {
    struct view *parent;
    struct request request;
    struct answer *answer; /* NULL if the first analysis has not given one. */
    bool has_failed_to_grow;

    struct lines lines; /* Only the items near the cursor are laid out. */
    size_t cursor;      /* The index of the selected item. */
    size_t top;         /* The index of the first visible line. */
};

/* Takes over the request and the answer. */
struct view *view_create(struct request request, struct answer *answer);
void view_free(struct view *view);
/* Takes over an answer that has more rows, and keeps the cursor on its row. */
void view_replace_answer(struct view *view, struct answer *answer);

/* Makes sure that `lines` has that width, and covers a page or two on either side of the cursor. */
void view_lay_out(struct view *view, size_t width, size_t page);
/* Returns the selected item, or NULL if there is none. */
const struct item *view_selected(const struct view *view);
/* Returns the index of the selected item's first line. */
size_t view_cursor_line(const struct view *view);
/* Returns whether the cursor is on the last loaded row of a list that may go on. */
bool view_is_at_frontier(const struct view *view);
/* Moves by lines. A distance of more than a page leads to either end of what is loaded. */
void view_move(struct view *view, ptrdiff_t distance, size_t page);

#endif
