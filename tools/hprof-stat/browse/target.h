/* Finds what a row or a line of a command's answer leads to. */
#ifndef TOOLS_HPROF_STAT_BROWSE_TARGET_H
#define TOOLS_HPROF_STAT_BROWSE_TARGET_H

#include "common/table.h"

/* A member is 0 or NULL if the row has no such thing. The strings are those of the row. */
struct target {
    uint64_t id;
    const char *class_name;
    const char *reference; /* It is spelled as --clear takes it, and has no terminator. */
    size_t reference_length;
    struct cell share;
};

struct target target_of_row(const struct table *table, const struct cell *cells);
struct target target_of_line(const char *text);

#endif
