/*
 * Resolves a path such as App.CACHE.entries["key"].items[3], on top of the public object model.
 *
 * syntax.c splits the text into steps, and knows nothing about heaps. resolve.c finds where the
 * path starts and follows its fields, and subscript.c follows the steps in brackets. The whole text
 * is checked before the first step is taken, so a malformed path fails alike in every dump.
 */
#ifndef HP_ANALYSIS_RESOLVE_SYNTAX_H
#define HP_ANALYSIS_RESOLVE_SYNTAX_H

#include <hprof/base.h>

#define HP_PATH_SIZE 4096 /* A path must be shorter than this. */

enum hp_path_step_kind {
    HP_PATH_FIELD,  /* .name */
    HP_PATH_STRING, /* ["text"] */
    HP_PATH_WORD,   /* [3] or [PAID] */
};

struct hp_path_step {
    enum hp_path_step_kind kind;
    size_t length;           /* A string may contain NUL characters. */
    char text[HP_PATH_SIZE]; /* It has no quotes, brackets or escapes. */
};

struct hp_path_cursor {
    const char *text;
    const char *at; /* This is the next step, or the end of the text. */
};

/* Reads the next step. At the start of the text, a field needs no dot. */
enum hprof_status hp_path_next(struct hp_path_cursor *cursor, struct hp_path_step *step,
                               struct hprof_error *error);
/* Checks the steps from the cursor to the end. */
enum hprof_status hp_path_check(struct hp_path_cursor cursor, struct hprof_error *error);

/* Returns the length of the name at `text`, which ends where a step could begin. */
size_t hp_path_name_length(const char *text);

#endif
