/* The description of a table and of its columns. */
#ifndef TOOLS_COMMON_TABLE_H
#define TOOLS_COMMON_TABLE_H

#include "common/cell.h"
#include "common/macros.h"

#define MAX_COLUMNS 256

/* The formats in which a table or a column appears. */
enum audience {
    EVERYWHERE = 0,
    ONLY_TEXT = 1,
    ONLY_MACHINE = 2, /* CSV and JSON */
    NOWHERE = 3,      /* An option has turned the column off, but rows still carry its cell. */
};

/* The members `title`, `total`, `last` and `wrap` affect only the text format. */
struct column {
    const char *name;  /* The name in CSV and JSON. It never changes once it is released. */
    const char *title; /* The heading, which defaults to the name. */
    enum audience audience;
    bool total;  /* Print the column's sum under the table, including rows past the limit. */
    bool last;   /* Move it to the right, so that long names do not push the numbers apart. */
    bool wrap;   /* Continue on the next line of a narrow terminal instead of truncating. */
    bool values; /* The column quotes the contents of strings or arrays, which may be secrets. */
};

/* The members `title`, `empty` and `headerless` affect only the text format. */
struct table {
    const char *name;  /* The name in JSON. It never changes once it is released. */
    const char *title; /* A heading, or NULL. */
    const char *empty; /* What to print if there are no rows, or NULL to print nothing. */
    const struct column *columns;
    size_t column_count;
    enum audience audience;
    uint64_t limit;  /* Later rows are only counted and summed. 0 means no limit. */
    bool headerless; /* Leave out the line of column titles. */
};
#define COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

#endif
