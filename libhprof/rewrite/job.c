#include "rewrite/job.h"

#include <errno.h>

#define PROGRESS_STEP_BYTES (8 << 20)

bool hp_rewrite_fail_output(struct hp_rewrite *job, int cause)
{
    errno = cause;
    return hp_fail_system(&job->heap->error, "cannot write the new dump");
}

bool hp_rewrite_check_writer(struct hp_rewrite *job)
{
    if (hprof_writer_status(job->writer) == HPROF_OK)
        return true;
    const struct hprof_error *error = hprof_writer_error(job->writer);
    if (error->status == HPROF_ERROR_SYSTEM)
        return hp_rewrite_fail_output(job, error->system_error);
    return hp_fail(&job->heap->error, error->status, "%s", error->message);
}

static bool is_segment(const struct hprof_record *record)
{
    return record->kind == HPROF_RECORD_HEAP_DUMP || record->kind == HPROF_RECORD_HEAP_DUMP_SEGMENT;
}

static bool open_cursor(struct hp_rewrite *job)
{
    hprof_cursor_close(job->cursor);
    job->cursor = hprof_cursor_open(job->heap->file.reader);
    return job->cursor || hp_no_memory(job->heap);
}

bool hp_each_top_record(struct hp_rewrite *job, hp_record_fn *visit, void *context)
{
    if (!open_cursor(job))
        return false;
    for (const struct hprof_record *record; (record = hprof_cursor_next(job->cursor));) {
        if (is_segment(record))
            hprof_cursor_skip_segment(job->cursor);
        else if (!visit(job, record, context))
            return false;
    }
    return true;
}

/* This is also where a long pass notices that the writer has failed. */
static bool report_progress(struct hp_rewrite *job, uint64_t offset)
{
    struct hp_work *work = &job->heap->work;
    if (job->writer && !hp_rewrite_check_writer(job))
        return false;
    return hp_work_advance(work, offset - work->done, work->error);
}

bool hp_each_heap_record(struct hp_rewrite *job, const char *phase, hp_record_fn *visit,
                         void *context, const bool *is_done)
{
    struct hprof_heap *heap = job->heap;
    uint64_t length = heap->file.reader->info.bytes, next_report = PROGRESS_STEP_BYTES;
    if (!open_cursor(job) || !hp_work_phase(&heap->work, phase, length))
        return false;
    for (const struct hprof_record *record; (record = hprof_cursor_next(job->cursor));) {
        if (record->dump != heap->summary.dump || record->kind == HPROF_RECORD_DEFECT) {
            if (is_segment(record))
                hprof_cursor_skip_segment(job->cursor);
            continue;
        }
        if (record->offset >= next_report) {
            next_report = record->offset + PROGRESS_STEP_BYTES;
            if (!report_progress(job, record->offset))
                return false;
        }
        if (!visit(job, record, context))
            return false;
        if (is_done && *is_done)
            break;
    }
    return report_progress(job, length);
}
