/*
 * The report is one HTML file. report.mk joins page.html, page.css and the scripts into a template
 * at build time. At run time, report.c runs each command through the renderer of this module, and
 * inserts the results into the template as JSON. The scripts then build the page in the browser.
 * base.js describes one command's result as the type `Answer`.
 */
#ifndef TOOLS_HPROF_STAT_REPORT_RENDER_PAGE_H
#define TOOLS_HPROF_STAT_REPORT_RENDER_PAGE_H

#include "common/output.h"
#include "hprof-stat/report/credentials.h"

/* Collects an answer in `output.pending`. Rows that would exceed `budget` bytes are left out. */
struct page_output {
    struct output output; /* It comes first, so that the renderer can cast it to this struct. */
    size_t budget;
    size_t table_budget;
    uint64_t rows_kept;
    struct credentials *credentials;
    /*
     * A cell that equals a recent one is written as that cell's number, so that the frames which
     * many stacks share take little room. This is a hash table in which a new cell evicts the old.
     */
    struct buffer recent;
    size_t cells_written;
};

struct page_output page_output_open(size_t budget, bool hide_values,
                                    struct credentials *credentials);
void page_output_free(struct page_output *page);

/* Appends a JSON string, which is truncated if it is long. */
void page_add_text(struct buffer *out, const char *text);
/* Appends a value of the type `Cell` of base.js. */
void page_add_cell(struct buffer *out, struct cell cell);

#endif
