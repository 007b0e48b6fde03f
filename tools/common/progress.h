/* One line on a terminal that shows the progress of long work. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/*
 * An hprof_progress_fn that needs no context. After the first second it keeps the line up to date,
 * if standard error is a terminal. With a `total` of 0 it shows the phase and the elapsed time.
 */
bool progress_show(void *unused, const char *phase, uint64_t done, uint64_t total);
/* Erases the line. Messages and tables call this themselves. It is safe in a signal handler. */
void progress_clear(void);
/* While this is set, progress_show() cancels the work. It is safe in a signal handler. */
void progress_set_cancelled(bool value);
/*
 * Passes the line to `show` instead of printing it, without the quiet first second. It may be
 * called on any one thread at a time, and returns false to cancel the work. NULL ends that.
 */
void progress_redirect(bool (*show)(const char *line));

#endif
