/* Formats cells other than text: rounded for people, or exact for programs. */
#ifndef TOOLS_COMMON_FORMAT_H
#define TOOLS_COMMON_FORMAT_H

#include "common/buffer.h"
#include "common/cell.h"

struct cell_string {
    char text[32];
};

/* Formats a cell for people, as in `format_cell(cell_bytes(size)).text` for a note or a hint. */
struct cell_string format_cell(struct cell cell);
/* Appends a cell in whole units, as CSV and JSON print it. */
void format_cell_exact(struct buffer *buffer, const struct cell *cell);

#endif
