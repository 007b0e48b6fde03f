/* Draws the screen: a title bar, the visible lines of a view or of a page, and a status bar. */
#ifndef TOOLS_HPROF_STAT_BROWSE_SCREEN_H
#define TOOLS_HPROF_STAT_BROWSE_SCREEN_H

#include "hprof-stat/browse/view.h"

/* Returns the number of rows between the bars. */
size_t screen_page(void);
/* Draws the title bar and the lines, and scrolls the view so that its cursor is visible. */
void screen_draw_view(struct view *view, const struct buffer *marks, bool damaged);
/* Draws a title bar and a text, which may have newlines and is broken at the screen's edge. */
void screen_draw_page(const char *title, const char *text);
void screen_draw_status(const char *text);

/* Lets the user edit `text` in the status bar. Returns false if the user cancels. */
bool screen_prompt(const char *label, struct buffer *text, void (*redraw)(void *), void *context);

#endif
