/*
 * Keeps text text, wherever it is going. It is read as UTF-8, for which LC_CTYPE must be set.
 *
 * A character is unsafe if it is malformed, a control, a line separator or a bidirectional
 * override. No function here lets one through.
 */
#ifndef TOOLS_COMMON_ESCAPE_H
#define TOOLS_COMMON_ESCAPE_H

#include "common/buffer.h"

/* Spells what is unsafe as \n, \x1b or \u202e. */
void escape_terminal(struct buffer *out, const char *text);
/* As above, quoted where CSV needs it, and with a ' before what a spreadsheet would evaluate. */
void escape_csv(struct buffer *out, const char *text);
/* A JSON string, quotes included. It holds no "<", so it may stand inside an HTML script. */
void escape_json(struct buffer *out, const char *text);
/* One word of a shell command. */
void escape_shell(struct buffer *out, const char *text);

/* These measure escaped text in the columns of a terminal. */
size_t text_width(const char *text);
/* How many of its first bytes fit. */
size_t text_fit(const char *text, size_t width);
/* As above, but ending at a near space or joint of a name, and never 0 for text that is left. */
size_t text_break(const char *text, size_t width);
/* Adds escaped text and a newline, going on at `indent` past `width` columns. 0 is no limit. */
void text_wrap(struct buffer *out, const char *text, size_t indent, size_t width);

#endif
