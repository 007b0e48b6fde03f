/* The program's name, terminals, writing and the clock. */
#ifndef TOOLS_COMMON_SYSTEM_H
#define TOOLS_COMMON_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

/* Each message begins with this. */
extern const char *program_name;

/* Returns the number of columns, or 0 if `fd` is not a terminal. */
size_t terminal_width(int fd);
/* Returns whether `fd` is a terminal that understands colour and erasing. */
bool terminal_is_capable(int fd);

/* Writes all of the bytes, or sets errno and returns false. It is safe in a signal handler. */
bool write_fully(int fd, const void *bytes, size_t length);

/* Returns the seconds on a monotonic clock. */
double seconds_now(void);

#endif
