/* Each message is one escaped line on standard error, which begins with the tool's name. */
#ifndef TOOLS_COMMON_MESSAGE_H
#define TOOLS_COMMON_MESSAGE_H

#include <stdbool.h>

#include "common/exit_status.h"
#include "common/macros.h"

/* Prints an error and returns EXIT_FAILED. */
enum exit_status fail(const char *format, ...) PRINTF_LIKE(1);
/* Prints an error and returns EXIT_USAGE, which makes the framework point to --help. */
enum exit_status fail_usage(const char *format, ...) PRINTF_LIKE(1);
void warning(const char *format, ...) PRINTF_LIKE(1);
void inform(const char *format, ...) PRINTF_LIKE(1);

struct buffer;
/* Keeps this thread's latest message in `latest` instead of printing it. NULL ends that. */
void message_redirect(struct buffer *latest);

static inline bool always_false(enum exit_status status)
{
    (void)status;
    return false;
}

/* Prints an error and returns false. It is a macro so that the static analyzer sees the result. */
#define report_failure(...) always_false(fail(__VA_ARGS__))

#endif
