/* Finds what a row or a line of a command's answer leads to. */
#ifndef TOOLS_HPROF_STAT_BROWSE_TARGET_H
#define TOOLS_HPROF_STAT_BROWSE_TARGET_H

#include <string.h>

#include "common/table.h"

/* A member is 0 or NULL if the row has no such thing. The strings are those of the row. */
struct target {
    uint64_t id;
    const char *class_name;
    const char *reference; /* It is spelled as --clear takes it, and has no terminator. */
    size_t reference_length;
    struct cell share;
};

static inline bool table_is_named(const struct table *table, const char *name)
{
    return name && table->name && !strcmp(table->name, name);
}

/* Returns whether the table is the result of a query in SQL, whose columns the user has chosen. */
bool table_is_query_result(const struct table *table);

struct target target_of_row(const struct table *table, const struct cell *cells);
struct target target_of_line(const char *text);

#endif
