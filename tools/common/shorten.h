/* Shortens text to fit a column, dropping the least informative parts first. */
#ifndef TOOLS_COMMON_SHORTEN_H
#define TOOLS_COMMON_SHORTEN_H

#include "common/buffer.h"

/* Appends escaped text in at most `width` columns, or only an ellipsis if nothing fits. */
void text_shorten(struct buffer *out, const char *text, size_t width);

#endif
