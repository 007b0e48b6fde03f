/*
 * The browser is a stack of views (view.h), and each view is a command line of hprof-stat
 * (request.h). A second thread (job.h) runs that command into a renderer that records its cells
 * (answer.h) and what each row leads to (target.h), if possible before it is asked for (loader.h).
 * The text renderer then lays the rows near the cursor out for the terminal's width (lines.h), and
 * screen.h draws the visible part. The browser therefore has no analysis and no formatting of its
 * own, and going back or resizing runs nothing again.
 */
#ifndef TOOLS_HPROF_STAT_BROWSE_BROWSER_H
#define TOOLS_HPROF_STAT_BROWSE_BROWSER_H

#include "common/call.h"

enum exit_status browser_run(struct call *call);

#endif
