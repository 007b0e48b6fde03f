/*
 * How a command answers: typed cells in named tables, with notes between them. A command never
 * formats or escapes; the renderer for --format does.
 *
 * Text shows tables and lines in order. CSV is the main table alone: the first that is not
 * ONLY_TEXT. JSON is one object with every such table under its name, so each is begun only once.
 */
#ifndef TOOLS_COMMON_TABLE_H
#define TOOLS_COMMON_TABLE_H

#include <hprof/base.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define MAX_COLUMNS 16

enum cell_kind {
    CELL_ABSENT, /* blank, or null in JSON */
    CELL_TEXT,
    CELL_COUNT,
    CELL_BYTES,
    CELL_ID,
    CELL_COUNT_DELTA,
    CELL_BYTES_DELTA,
    CELL_INTEGER, /* a value, such as a field's or a line number: no separators */
    CELL_SHARE,
    CELL_FLAG,
};

struct cell {
    enum cell_kind kind;
    uint16_t indent; /* text format only: levels of a tree */
    bool marked;     /* text format only: stands out, where there is colour */
    union {
        const char *text; /* any bytes; borrowed until output_row() returns */
        uint64_t number;
        int64_t integer;
        double share;
    };
};

/* Where a table or a column appears. */
enum audience {
    EVERYWHERE = 0,
    ONLY_TEXT = 1,
    ONLY_MACHINE = 2, /* CSV and JSON */
    NOWHERE = 3,      /* for a column that an option turns off; rows still carry its cell */
};

struct column {
    const char *name;  /* in CSV and JSON; kept for ever */
    const char *title; /* in text; default: the name */
    enum audience audience;
    bool total;  /* text: add it up under the table, rows past the limit included */
    bool last;   /* text: move it to the right, where long names do not push figures apart */
    bool wrap;   /* text: on a narrow terminal, go on in the next line instead of cutting it */
    bool values; /* it quotes the contents of strings or arrays, which may be secrets */
};

struct table {
    const char *name;  /* in JSON; kept for ever */
    const char *title; /* text: a heading, or NULL */
    const char *empty; /* text: what to say where there is no row; default: nothing at all */
    const struct column *columns;
    size_t column_count;
    enum audience audience;
    uint64_t limit;  /* later rows are only counted and added up; 0 for none */
    bool headerless; /* text: no line of column titles */
};
#define COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

struct output;

/* Begins a table, and ends the one before. It and its columns are copied, but not their strings. */
void output_table(struct output *output, const struct table *table);
/*
 * Adds a row with one cell for each column. Returns false once the output has failed, so a visitor
 * can return its result.
 */
bool output_row(struct output *output, const struct cell *cells, size_t count);
#define OUTPUT_ROW(output, ...)                            \
    output_row(output, (const struct cell[]){__VA_ARGS__}, \
               COUNT_OF(((const struct cell[]){__VA_ARGS__})))

/* In text, these three end the current table. */
/* Something that every reader must know. In JSON it is a row of "notes"; beside CSV, on stderr. */
void output_note(struct output *output, const char *format, ...) PRINTF_LIKE(2);
/* Text format only: a heading after a blank line. */
void output_heading(struct output *output, const char *format, ...) PRINTF_LIKE(2);
/* Text format only: one line, escaped but neither cut nor wrapped. */
void output_line(struct output *output, const char *format, ...) PRINTF_LIKE(2);

bool output_is_text(const struct output *output);
/* False where this format drops the current table, whose rows are then not worth finding. */
bool output_shows_table(const struct output *output);
bool output_failed(const struct output *output);
/* Whether such contents are to be left out. Columns marked `values` are blanked anyway. */
bool output_hides_values(const struct output *output);

/* NULL and HPROF_ABSENT give an absent cell. */

static inline struct cell cell_absent(void)
{
    return (struct cell){.kind = CELL_ABSENT};
}

static inline struct cell cell_text(const char *text)
{
    return (struct cell){.kind = text ? CELL_TEXT : CELL_ABSENT, .text = text};
}

static inline struct cell cell_figure(enum cell_kind kind, uint64_t number)
{
    return (struct cell){.kind = number == HPROF_ABSENT ? CELL_ABSENT : kind, .number = number};
}

static inline struct cell cell_count(uint64_t count)
{
    return cell_figure(CELL_COUNT, count);
}

static inline struct cell cell_bytes(uint64_t bytes)
{
    return cell_figure(CELL_BYTES, bytes);
}

static inline struct cell cell_id(uint64_t id)
{
    return cell_figure(CELL_ID, id);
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

static inline struct cell cell_flag(bool value)
{
    return (struct cell){.kind = CELL_FLAG, .number = value};
}

/* A percentage in text, and a fraction elsewhere. */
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

/* A cell other than text as people read it, for a note or a hint: `spell(cell_id(id)).text`. */
struct spelling {
    char text[32];
};
struct spelling spell(struct cell cell);

#endif
