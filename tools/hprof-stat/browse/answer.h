/* An answer is a recording of the tables and lines that a command gives in the text format. */
#ifndef TOOLS_HPROF_STAT_BROWSE_ANSWER_H
#define TOOLS_HPROF_STAT_BROWSE_ANSWER_H

#include "common/output.h"
#include "hprof-stat/browse/target.h"

/* A table, with what the text renderer needs to print its totals. */
struct answer_table {
    struct table table;
    uint64_t rows; /* This includes those past the table's limit. */
    struct cell *totals, *totals_past_limit;
};

/* A row, a line, or the start of a table. */
struct item {
    const struct answer_table *table; /* NULL for a line */
    const struct cell *cells;         /* NULL unless it is a row */
    const char *text;
    enum line_kind kind;
    struct target target;
    bool has_more; /* A higher limit may give more rows after this one. */
};

struct answer {
    struct buffer items;
    struct buffer blocks; /* The pointers to all memory that the items refer to. */
    bool has_shares;      /* The first table has shares, which are drawn as size bars. */
};

/* The part of a command's answer that is kept. */
struct selection {
    const char *filter; /* Rows and plain lines must contain this in either case, if it is set. */
    const char *only;   /* The name of the one table to keep, or NULL for all. */
    const char *ends_with; /* The name of the last table to keep, or NULL. */
    uint64_t limit;
};

struct recorder {
    struct output output;
    struct selection selection;
    struct answer answer;
    struct answer_table *table; /* The table that is being kept, or NULL. */
    uint64_t kept;              /* The number of its rows that were kept. */
    bool is_past_end;
};

/* The output fails once the selection is complete or the user interrupts, to stop the command. */
struct recorder recorder_open(struct selection selection);
/* Returns the answer, which the caller frees. */
struct answer recorder_close(struct recorder *recorder);
void answer_free(struct answer *answer);

static inline size_t answer_count(const struct answer *answer)
{
    return answer->items.length / sizeof(struct item);
}

static inline struct item *answer_item(const struct answer *answer, size_t index)
{
    return (struct item *)answer->items.bytes + index;
}

#endif
