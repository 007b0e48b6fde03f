/* The top-level records, each kind in one unbroken run, as VisualVM expects them. */
#include <string.h>

#include "hprof-dump/rewrite/job.h"

#define RECORD_HEADER 9 /* tag, time, length */

static bool write_string(struct job *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    struct span text;
    if (record->kind != HPROF_RECORD_UTF8 || metadata_of(job, record, &text))
        return true;
    if (!job->settings->redact || id_table_find(&job->strings, record->as.utf8.id))
        hprof_raw_utf8(job->writer, record->as.utf8.id, record->as.utf8.text,
                       record->as.utf8.length);
    return true;
}

/* Other tools count on every string that something refers to. */
static void write_lost_strings(struct job *job)
{
    for (size_t i = 0; i < job->strings.count; i++) {
        const struct job_string *string = id_table_at(&job->strings, i);
        const char *text = string->names ? string->names->name : "<unnamed>";
        if ((string->id || string->names) && !string->text.at)
            hprof_raw_utf8(job->writer, string->id, text, strlen(text));
    }
}

bool write_strings(struct job *job)
{
    if (!each_top_record(job, write_string, NULL))
        return false;
    write_lost_strings(job);
    uint64_t name_id = job->free_string;
    for (size_t i = 0; i < job->classes.count; i++) {
        const struct job_class *cls = id_table_at(&job->classes, i);
        const char *name = cls->cls->name;
        if (!cls->named)
            hprof_raw_utf8(job->writer, name_id++, name, strlen(name));
    }
    return true;
}

static void write_missing_names(struct job *job)
{
    uint64_t name_id = job->free_string;
    for (size_t i = 0; i < job->classes.count; i++) {
        const struct job_class *cls = id_table_at(&job->classes, i);
        if (!cls->named)
            hprof_raw_load_class(job->writer, ++job->last_serial, cls->id, 0, name_id++);
    }
}

static bool write_if_of_kind(struct job *job, const struct hprof_record *record, void *kind)
{
    if (record->kind != *(const enum hprof_record_kind *)kind)
        return true;
    if (record->kind == HPROF_RECORD_TRACE)
        hprof_raw_trace(job->writer, record->as.trace.serial, record->as.trace.thread_serial,
                        record->as.trace.frames, record->as.trace.count);
    else
        hprof_raw_record(job->writer, record->tag, record->bytes + RECORD_HEADER,
                         (size_t)record->length - RECORD_HEADER);
    return true;
}

static bool write_kind(struct job *job, enum hprof_record_kind kind)
{
    return each_top_record(job, write_if_of_kind, &kind);
}

/*
 * An UNLOAD_CLASS means something only in its place between two dumps, and MAT refuses a tag that
 * it does not know. The profiler's reports describe one moment, and it is not said which.
 */
static bool write_other(struct job *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    enum hprof_record_kind kind = record->kind;
    bool is_report = kind == HPROF_RECORD_ALLOC_SITES || kind == HPROF_RECORD_HEAP_SUMMARY ||
                     kind == HPROF_RECORD_CPU_SAMPLES;
    if (kind == HPROF_RECORD_START_THREAD || kind == HPROF_RECORD_END_THREAD ||
        kind == HPROF_RECORD_CONTROL_SETTINGS ||
        (is_report && hprof_reader_info(job->reader)->dumps == 1))
        return write_if_of_kind(job, record, &kind);
    return true;
}

bool write_names_and_stacks(struct job *job)
{
    if (!write_kind(job, HPROF_RECORD_LOAD_CLASS))
        return false;
    write_missing_names(job);
    return write_kind(job, HPROF_RECORD_FRAME) && write_kind(job, HPROF_RECORD_TRACE) &&
           each_top_record(job, write_other, NULL);
}
