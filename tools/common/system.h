/* What the tools need of the process around them: terminals, writing and signals. */
#ifndef TOOLS_COMMON_SYSTEM_H
#define TOOLS_COMMON_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

/* Its columns, or 0 where `fd` is no terminal. */
size_t terminal_width(int fd);
/* Whether it is a terminal that understands colour and erasing. */
bool terminal_is_capable(int fd);

/* Safe in a signal handler. Sets errno on failure. */
bool write_fully(int fd, const void *bytes, size_t length);

/*
 * Makes a closed pipe and a file size limit into errors of write(), a SIGBUS into a message and
 * exit status 1, and a request to stop into a tidy end by that signal.
 */
void handle_signals(void);
/* A file to remove should the process end by a signal or exit(). It is borrowed; NULL for none. */
void remove_at_end(const char *path);

#endif
