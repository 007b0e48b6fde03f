/* The references that the user has marked as cleared, as strings that each end with a NUL. */
#ifndef TOOLS_HPROF_STAT_BROWSE_MARKS_H
#define TOOLS_HPROF_STAT_BROWSE_MARKS_H

#include "common/buffer.h"

/* Returns the mark, or NULL. `reference` needs no terminator. */
char *marks_find(const struct buffer *marks, const char *reference, size_t length);
size_t marks_count(const struct buffer *marks);
/* Adds or removes a mark, and says which in a message. */
void marks_toggle(struct buffer *marks, const char *reference, size_t length);

#endif
