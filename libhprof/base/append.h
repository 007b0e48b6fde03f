/* Builds UTF-8 text in a buffer of fixed size. Text that is cut ends in an ellipsis. */
#ifndef HP_BASE_APPEND_H
#define HP_BASE_APPEND_H

#include "base/error.h"

#include <stddef.h>

#define HP_ELLIPSIS "..."

/* Appends to the text in `out`, which stays valid UTF-8 even where it is cut. */
HP_PRINTF(3, 4) void hp_append(char *out, size_t capacity, const char *format, ...);

/* Marks the text in `out` as cut, and drops as many characters as that takes. */
void hp_end_with_ellipsis(char *out, size_t capacity);

#endif
