/* What goes to standard error: one escaped line after the tool's name, and progress. */
#ifndef TOOLS_COMMON_MESSAGE_H
#define TOOLS_COMMON_MESSAGE_H

#include "common/table.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_DAMAGED = 3,
    EXIT_OVER_BUDGET = 4,
};

/* Returns EXIT_FAILED. */
enum exit_status fail(const char *format, ...) PRINTF_LIKE(1);
/* Returns EXIT_USAGE, upon which the framework points to --help. */
enum exit_status fail_usage(const char *format, ...) PRINTF_LIKE(1);
void warning(const char *format, ...) PRINTF_LIKE(1);
void inform(const char *format, ...) PRINTF_LIKE(1);

/*
 * An hprof_progress_fn that needs no context. After the first second it keeps one line up to date,
 * where standard error is a terminal. With a `total` of 0 it shows the phase alone.
 */
bool progress_show(void *unused, const char *phase, uint64_t done, uint64_t total);
/* Wipes that line. Messages and tables do so by themselves. */
void progress_clear(void);

#endif
