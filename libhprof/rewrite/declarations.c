#include "rewrite/declarations.h"

#include "rewrite/strings.h"

static void copy_record(struct hp_rewrite *job, const struct hprof_record *record)
{
    /* The reader may have lowered a trace's count to the frames that are really there. */
    if (record->kind == HPROF_RECORD_TRACE)
        hprof_raw_trace(job->writer, record->as.trace.serial, record->as.trace.thread_serial,
                        record->as.trace.frames, record->as.trace.count);
    else
        hprof_raw_record(job->writer, record->tag, record->bytes + HP_RECORD_HEADER,
                         (size_t)record->length - HP_RECORD_HEADER);
}

static bool copy_if_of_kind(struct hp_rewrite *job, const struct hprof_record *record, void *kind)
{
    if (record->kind == *(const enum hprof_record_kind *)kind)
        copy_record(job, record);
    return true;
}

static bool copy_all(struct hp_rewrite *job, enum hprof_record_kind kind)
{
    return hp_each_top_record(job, copy_if_of_kind, &kind);
}

static void name_unnamed_classes(struct hp_rewrite *job)
{
    uint64_t name_id = job->first_name_id;
    for (size_t i = 0; i < job->ordered.count; i++) {
        const struct hp_output_class *output = job->ordered.items[i];
        if (hp_is_unnamed(job, output))
            hprof_raw_load_class(job->writer, ++job->last_class_serial, output->id, 0, name_id++);
    }
}

/*
 * UNLOAD_CLASS is dropped, because it has a meaning only in its place between two dumps. Unknown
 * tags are dropped, because Eclipse MAT refuses them.
 */
static bool copy_other(struct hp_rewrite *job, const struct hprof_record *record, void *unused)
{
    (void)unused;
    switch (record->kind) {
    case HPROF_RECORD_START_THREAD:
    case HPROF_RECORD_END_THREAD:
    case HPROF_RECORD_CONTROL_SETTINGS:
        copy_record(job, record);
        break;
    case HPROF_RECORD_ALLOC_SITES:
    case HPROF_RECORD_HEAP_SUMMARY:
    case HPROF_RECORD_CPU_SAMPLES:
        /* A profiler's report does not say which of several dumps it describes. */
        if (job->heap->file.reader->info.dumps == 1)
            copy_record(job, record);
        break;
    default:
        break;
    }
    return true;
}

bool hp_rewrite_declarations(struct hp_rewrite *job)
{
    if (!copy_all(job, HPROF_RECORD_LOAD_CLASS))
        return false;
    name_unnamed_classes(job);
    if (!copy_all(job, HPROF_RECORD_FRAME))
        return false;
    if (!copy_all(job, HPROF_RECORD_TRACE))
        return false;
    return hp_each_top_record(job, copy_other, NULL);
}
