/* The passes over the source. */
#include "hprof-dump/rewrite/job.h"

static bool is_segment(const struct hprof_record *record)
{
    return record->kind == HPROF_RECORD_HEAP_DUMP || record->kind == HPROF_RECORD_HEAP_DUMP_SEGMENT;
}

bool each_top_record(struct job *job, record_fn *visit, void *context)
{
    struct hprof_cursor *cursor = hprof_cursor_open(job->reader);
    bool going = cursor || report_failure("out of memory");
    for (const struct hprof_record *record; going && (record = hprof_cursor_next(cursor));) {
        if (is_segment(record))
            hprof_cursor_skip_segment(cursor);
        else
            going = visit(job, record, context);
    }
    hprof_cursor_close(cursor);
    return going;
}

bool each_heap_record(struct job *job, record_fn *visit, void *context, const bool *enough)
{
    struct hprof_cursor *cursor = job->cursor = hprof_cursor_open(job->reader);
    bool going = cursor || report_failure("out of memory");
    for (const struct hprof_record *record;
         going && !(enough && *enough) && (record = hprof_cursor_next(cursor));) {
        if (record->dump == job->dump && record->kind != HPROF_RECORD_DEFECT)
            going = visit(job, record, context);
        else if (is_segment(record))
            hprof_cursor_skip_segment(cursor);
    }
    hprof_cursor_close(cursor);
    return going;
}
