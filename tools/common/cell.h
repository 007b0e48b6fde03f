/* A cell is one typed value of a table. Its kind tells each renderer how to print it. */
#ifndef TOOLS_COMMON_CELL_H
#define TOOLS_COMMON_CELL_H

#include <hprof/base.h>

enum cell_kind {
    CELL_ABSENT, /* It is blank in text and CSV, and null in JSON. */
    CELL_TEXT,
    CELL_COUNT,
    CELL_BYTES,
    CELL_ID,
    CELL_COUNT_DELTA,
    CELL_BYTES_DELTA,
    CELL_INTEGER, /* A field's value or a line number, printed without separators. */
    CELL_SHARE,
    CELL_FLAG,
    CELL_REAL, /* A finite number, printed with the fewest digits that read back as the same. */
};

struct cell {
    enum cell_kind kind;
    uint16_t indent; /* The depth in a tree, which only text shows. */
    bool marked;     /* Text highlights the cell if the terminal has colour. */
    union {
        const char *text; /* Any bytes, which are borrowed until output_row() returns. */
        uint64_t number;
        int64_t integer;
        double share;
        double real;
    };
};

/* NULL and HPROF_ABSENT give an absent cell. */

static inline struct cell cell_absent(void)
{
    return (struct cell){.kind = CELL_ABSENT};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.kind = text ? CELL_TEXT : CELL_ABSENT, .text = text};
}

static inline struct cell cell_unsigned(enum cell_kind kind, uint64_t number)
{
    return (struct cell){.kind = number == HPROF_ABSENT ? CELL_ABSENT : kind, .number = number};
}

static inline struct cell cell_count(uint64_t count)
{
    return cell_unsigned(CELL_COUNT, count);
}

static inline struct cell cell_bytes(uint64_t bytes)
{
    return cell_unsigned(CELL_BYTES, bytes);
}

static inline struct cell cell_id(uint64_t id)
{
    return cell_unsigned(CELL_ID, id);
}

static inline struct cell cell_count_delta(int64_t delta)
{
    return (struct cell){.kind = CELL_COUNT_DELTA, .integer = delta};
}

static inline struct cell cell_bytes_delta(int64_t delta)
{
    return (struct cell){.kind = CELL_BYTES_DELTA, .integer = delta};
}

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.kind = CELL_INTEGER, .integer = value};
}

static inline struct cell cell_integer_or_absent(uint64_t value)
{
    return value == HPROF_ABSENT ? cell_absent() : cell_integer((int64_t)value);
}

static inline struct cell cell_real(double value)
{
    return (struct cell){.kind = CELL_REAL, .real = value};
}

static inline struct cell cell_flag(bool value)
{
    return (struct cell){.kind = CELL_FLAG, .number = value};
}

/* A share is a percentage in text, and a fraction in CSV and JSON. */
static inline struct cell cell_share(uint64_t part, uint64_t whole)
{
    if (part == HPROF_ABSENT || whole == HPROF_ABSENT || !whole)
        return cell_absent();
    return (struct cell){.kind = CELL_SHARE, .share = (double)part / (double)whole};
}

static inline struct cell cell_indented(struct cell cell, uint64_t depth)
{
    cell.indent = depth < UINT16_MAX ? (uint16_t)depth : UINT16_MAX;
    return cell;
}

static inline struct cell cell_marked(struct cell cell, bool marked)
{
    cell.marked = marked;
    return cell;
}

#endif
