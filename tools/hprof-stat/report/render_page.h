/* The format in which the report's script reads a command's answer: `Answer` in base.js. */
#ifndef TOOLS_HPROF_STAT_REPORT_RENDER_PAGE_H
#define TOOLS_HPROF_STAT_REPORT_RENDER_PAGE_H

#include "common/output.h"

/* An answer kept in `output.pending`. Rows and notes that would take it past `budget` are left out.
 */
struct page_output {
    struct output output; /* first, so that the renderer can find the rest */
    size_t budget;
    size_t table_budget;
    uint64_t rows_kept;
};

struct page_output page_output_open(size_t budget, bool hide_values);

/* A JSON string, cut where it is long, and a `Cell`. */
void page_add_text(struct buffer *out, const char *text);
void page_add_cell(struct buffer *out, struct cell cell);

#endif
