/* The pages of text that cover a view until the next key. */
#ifndef TOOLS_HPROF_STAT_BROWSE_PAGES_H
#define TOOLS_HPROF_STAT_BROWSE_PAGES_H

#include "hprof-stat/browse/view.h"

void show_help(void);
/* Shows the command that prints the view. */
void show_command_line(struct view *view, const struct call *call);
/* Shows the cells of the selected row, which the list may have shortened or left out. */
void show_selected_row(const struct view *view);

#endif
