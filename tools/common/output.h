/*
 * A command answers with typed cells in named tables, and with notes between the tables. It never
 * formats or escapes anything, because that is the job of the renderer that --format selects.
 *
 * The text format prints tables and lines in order. CSV prints only the main table, which is the
 * first one that is not ONLY_TEXT. JSON prints one object that has each such table under its name,
 * so a command must begin each of them only once.
 */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include "common/buffer.h"
#include "common/format.h"
#include "common/table.h"

struct output;

/* ---- For commands ---- */

/* Ends the previous table and begins a new one. The structs are copied, but not their strings. */
void output_table(struct output *output, const struct table *table);
/* Ends the current table ahead of time, so that the strings that describe it can be freed. */
void output_end_table(struct output *output);
/*
 * Adds a row with one cell for each column. Returns false once the output has failed, so a visitor
 * can return its result.
 */
bool output_row(struct output *output, const struct cell *cells, size_t count);
#define OUTPUT_ROW(output, ...)                            \
    output_row(output, (const struct cell[]){__VA_ARGS__}, \
               COUNT_OF(((const struct cell[]){__VA_ARGS__})))

/*
 * Adds something that every reader must know. JSON puts it into "notes", and CSV sends it to
 * standard error. In the text format, this function and the next two end the current table.
 */
void output_note(struct output *output, const char *format, ...) PRINTF_LIKE(2);
/* Adds a heading after a blank line, in the text format only. */
void output_heading(struct output *output, const char *format, ...) PRINTF_LIKE(2);
/* Adds a line that is escaped but neither truncated nor wrapped, in the text format only. */
void output_line(struct output *output, const char *format, ...) PRINTF_LIKE(2);

bool output_is_text(const struct output *output);
/* Returns false if this format drops the current table, so that its rows need not be computed. */
bool output_shows_table(const struct output *output);
bool output_failed(const struct output *output);
/* Returns whether to leave out strings' contents. The renderer blanks `values` columns itself. */
bool output_hides_values(const struct output *output);

/* ---- For the framework and the renderers ---- */

enum line_kind {
    LINE_PLAIN,
    LINE_HEADING,
    LINE_NOTE,
    LINE_WARNING,
    LINE_HINT
};

/* A renderer appends to `pending`. It sees only the tables that are meant for its audience. */
struct renderer {
    enum audience audience;
    void (*begin_table)(struct output *output);
    void (*row)(struct output *output, const struct cell *cells);
    void (*end_table)(struct output *output);
    void (*line)(struct output *output, enum line_kind kind, const char *text);
    void (*end)(struct output *output);
    bool main_table_only;
};

/* The place of a table's row in `pending`. A wrapped row has several lines. */
struct row_span {
    size_t start, end;
};

/* The rows that the text renderer buffers until it knows how wide their columns are. */
struct text_state {
    struct buffer entries, strings;
    size_t widths[MAX_COLUMNS];
    bool has_text[MAX_COLUMNS];
    bool streaming; /* The first rows of the current table have been printed. */
    bool started;   /* Something has been printed. */
    bool gap;       /* A table was printed last, so a blank line must follow. */
};

struct output {
    /* The creator sets the members of this group, and zeroes the rest. */
    const struct renderer *renderer;
    const char *command;
    int fd;       /* -1 keeps everything in `pending`. */
    size_t width; /* The width of the terminal, or 0 if there is none. */
    bool colour;
    bool hides_values;
    struct buffer *row_spans; /* If it is set, text appends a struct row_span for each row. */

    struct buffer pending;
    bool wrote;
    int error; /* The errno of the write that failed. */

    struct table table;
    struct column columns[MAX_COLUMNS];
    bool in_table;
    uint8_t shown[MAX_COLUMNS]; /* The indexes of the columns that this format shows. */
    size_t shown_count;
    uint64_t tables; /* The number of tables begun so far, including the current one. */
    uint64_t rows;   /* The number of rows before the current one, including any past the limit. */
    struct cell totals[MAX_COLUMNS], totals_past_limit[MAX_COLUMNS];

    struct text_state text;
    struct buffer notes; /* JSON collects the notes here, and prints them last. */
};

/* Returns an output to standard output, which is fitted to the terminal if it is one. */
struct output output_to_stdout(const struct renderer *renderer, const char *command);
void output_text(struct output *output, enum line_kind kind, const char *text);
void output_flush(struct output *output);
/* Completes the document and writes it out. */
void output_finish(struct output *output);
/* Completes a document that has tables and begins another, as a prompt does for each answer. */
void output_restart(struct output *output);
void output_free(struct output *output);

#endif
