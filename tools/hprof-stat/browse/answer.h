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
    size_t start, kept; /* The index of the item before its rows, and the number of those rows. */
};

/* A row, a line, or the start of a table. */
struct item {
    const struct answer_table *table; /* NULL for a line */
    const struct cell *cells;         /* NULL unless it is a row */
    const char *text;
    enum line_kind kind;
    struct target target;
};

#define NO_FRONTIER SIZE_MAX

/* An answer does not change once its job has ended, so views can share it. */
struct answer {
    struct buffer items;
    size_t frontier; /* The index of the first row after which a higher limit may give more. */
    bool has_shares; /* The first table has shares, which are drawn as size bars. */

    size_t users;
    struct buffer blocks; /* The pointers to all memory that the items refer to. */
    char *unused;         /* The rest of the last block. */
    size_t unused_size;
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
    struct answer *answer;
    struct answer_table *table; /* The table that is being kept, or NULL. */
    bool is_past_end;
};

/* The output fails once the selection is complete or the user interrupts, to stop the command. */
struct recorder recorder_open(struct selection selection);
/* Returns the answer, which the caller releases. */
struct answer *recorder_close(struct recorder *recorder);

/* These two accept NULL. The answer is freed when its last user releases it. */
struct answer *answer_share(struct answer *answer);
void answer_release(struct answer *answer);
/* Returns a copy that lives as long as the answer, or NULL for NULL. */
const char *answer_keep_text(struct answer *answer, const char *text);

static inline size_t answer_count(const struct answer *answer)
{
    return answer->items.length / sizeof(struct item);
}

static inline struct item *answer_item(const struct answer *answer, size_t index)
{
    return (struct item *)answer->items.bytes + index;
}

#endif
