/*
 * Escapes untrusted text for each destination. Text is read as UTF-8, so LC_CTYPE must be set.
 *
 * A character is unsafe if it is malformed, a control character, a line separator or a
 * bidirectional override. None of these functions lets one through.
 */
#ifndef TOOLS_COMMON_ESCAPE_H
#define TOOLS_COMMON_ESCAPE_H

#include "common/buffer.h"

/* Appends the text, with unsafe characters written as \n, \x1b or \u202e. */
void escape_terminal(struct buffer *out, const char *text);
/* Also adds quotes if CSV needs them, and a ' before text that a spreadsheet would evaluate. */
void escape_csv(struct buffer *out, const char *text);
/* Appends a quoted JSON string. It contains no "<", so it is safe inside an HTML script element. */
void escape_json(struct buffer *out, const char *text);
/* Appends the text as one word of a shell command. */
void escape_shell(struct buffer *out, const char *text);

static inline bool is_utf8_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* These measure escaped text in the columns of a terminal. */
size_t text_width(const char *text);
/* Returns how many leading bytes fit into `width` columns. */
size_t text_fit(const char *text, size_t width);
/*
 * Like text_fit(), but prefers to end at a nearby space or at a separator within a name. It returns
 * 0 only for empty text.
 */
size_t text_break(const char *text, size_t width);
/*
 * Appends escaped text and a newline. Text that exceeds `width` columns continues on the next line
 * at `indent`. A width of 0 means no limit.
 */
void text_wrap(struct buffer *out, const char *text, size_t indent, size_t width);

#endif
