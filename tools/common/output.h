/* Where tables go, as the framework and the renderers see it. Commands need only table.h. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include "common/buffer.h"

#define SCHEMA_VERSION 1

enum line_kind {
    LINE_PLAIN,
    LINE_HEADING,
    LINE_NOTE,
    LINE_WARNING,
    LINE_HINT
};

/* A renderer adds to `pending`. It sees only the tables for its audience. */
struct renderer {
    enum audience audience;
    void (*begin_table)(struct output *output);
    void (*row)(struct output *output, const struct cell *cells);
    void (*end_table)(struct output *output);
    void (*line)(struct output *output, enum line_kind kind, const char *text);
    void (*end)(struct output *output);
};

extern const struct renderer text_renderer, csv_renderer, json_renderer;

/* The rows that the text renderer holds back until it knows how wide their columns are. */
struct text_state {
    struct buffer entries, strings;
    size_t widths[MAX_COLUMNS];
    bool has_text[MAX_COLUMNS];
    bool streaming; /* the table's first rows are out */
    bool started;   /* anything is */
    bool gap;       /* a table came last, so a blank line is due */
};

struct output {
    /* Set these, and zero the rest. */
    const struct renderer *renderer;
    const char *command;
    int fd;       /* or -1, to keep it all in `pending` */
    size_t width; /* of the terminal; 0 where there is none */
    bool colour;
    bool hides_values; /* the renderer's to act on */

    struct buffer pending;
    bool wrote;
    int error; /* the errno of the write that failed */

    struct table table;
    struct column columns[MAX_COLUMNS];
    bool in_table;
    uint8_t shown[MAX_COLUMNS]; /* the columns for this audience */
    size_t shown_count;
    uint64_t tables; /* begun so far, this one included */
    uint64_t rows;   /* before this one, those past the limit included */
    struct cell totals[MAX_COLUMNS], totals_past_limit[MAX_COLUMNS];

    struct text_state text;
    struct buffer notes; /* JSON puts them last */
};

/* An output to standard output, fitted to the terminal if it is one. */
struct output output_to_stdout(const struct renderer *renderer, const char *command);
void output_say(struct output *output, enum line_kind kind, const char *text);
void output_flush(struct output *output);
/* Completes the document and writes it out. */
void output_finish(struct output *output);
void output_free(struct output *output);

/* A figure in whole units, as CSV and JSON have it. */
void spell_exactly(struct buffer *buffer, const struct cell *cell);

#endif
