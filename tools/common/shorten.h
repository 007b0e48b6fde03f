/* Makes text fit a column, giving up first what tells least. */
#ifndef TOOLS_COMMON_SHORTEN_H
#define TOOLS_COMMON_SHORTEN_H

#include "common/buffer.h"

/* Adds escaped text in at most `width` columns, or else an ellipsis alone. */
void text_shorten(struct buffer *out, const char *text, size_t width);

#endif
