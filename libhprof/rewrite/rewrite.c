/* The public functions. They set up the writer and its sink, and run the steps of job.h. */
#include "analysis/query.h"
#include "base/options.h"
#include "base/system.h"
#include "model/mapping.h"
#include "model/metadata.h"
#include "rewrite/classes.h"
#include "rewrite/declarations.h"
#include "rewrite/inferred_roots.h"
#include "rewrite/metadata.h"
#include "rewrite/objects.h"
#include "rewrite/strings.h"
#include "writer/fd.h"

#include <hprof/writer/gzip.h>

/* This sets the length of a segment, which is then about what HotSpot writes. */
#define BUFFER_BYTES (1 << 20)
#define MAX_GZIP_LEVEL 9
#define PRODUCER_NAME_SIZE 256 /* A longer name in the source is cut. */

static bool accept_options(struct hp_rewrite *job, hprof_sink_fn *sink,
                           const struct hprof_rewrite_options *given)
{
    struct hprof_rewrite_options *options = &job->options;
    struct hprof_error *error = &job->heap->error;
    if (!hp_options_copy(options, sizeof *options, given))
        return hp_fail(error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    if (!sink)
        return hp_fail(error, HPROF_ERROR_MISUSE, "rewriting needs a sink");
    if (options->gzip_level < 0 || options->gzip_level > MAX_GZIP_LEVEL)
        return hp_fail(error, HPROF_ERROR_MISUSE, "gzip_level must be from 0 to %d",
                       MAX_GZIP_LEVEL);
    if (options->instance_size_count && !options->instance_sizes)
        return hp_fail(error, HPROF_ERROR_MISUSE, "instance_sizes is null, but its count is not 0");
    return true;
}

static bool check_defect(void *context, const struct hprof_defect *defect)
{
    struct hp_rewrite *job = context;
    job->may_need_repair = defect->severity != HPROF_SEVERITY_NOTE;
    return !job->may_need_repair;
}

static bool plan(struct hp_rewrite *job)
{
    hprof_heap_defects(job->heap, check_defect, job);
    if (!hp_plan_classes(job) || !hp_plan_inferred_roots(job))
        return false;
    return hp_plan_strings(job);
}

static const char *copy_name(const struct hp_metadata_record *producer, const char *key,
                             char out[PRODUCER_NAME_SIZE])
{
    const char *name = hp_metadata_text(producer, key);
    if (!name)
        return NULL;
    snprintf(out, PRODUCER_NAME_SIZE, "%s", name);
    return out;
}

static void open_writer(struct hp_rewrite *job, hprof_sink_fn *sink, void *context, void *buffer)
{
    const struct hprof_heap *heap = job->heap;
    uint64_t time_ms = heap->file.reader->info.time_ms;
    struct hprof_writer_options options = {
        .size = sizeof options,
        .producer = job->options.producer,
        .origin = heap->summary.producer,
        .id_size = heap->file.id_size,
        .time_ms = time_ms ? time_ms : HPROF_ABSENT,
        .layout = &heap->vm,
        .classic_sizes = job->options.classic_sizes,
        .bare = true,
        .android = job->options.android,
        .first_string_id = job->first_metadata_id,
    };
    char name[PRODUCER_NAME_SIZE], origin[PRODUCER_NAME_SIZE];
    const struct hp_metadata_record *producer = hp_metadata_next(heap, NULL, "producer");
    if (producer) {
        options.producer = copy_name(producer, "name", name);
        options.origin = copy_name(producer, "origin", origin);
    }
    job->writer = hprof_writer_open(sink, context, buffer, BUFFER_BYTES, &options);
}

static bool write_records(struct hp_rewrite *job)
{
    static bool (*const steps[])(struct hp_rewrite *) = {
        hp_rewrite_strings,        hp_rewrite_class_metadata, hp_rewrite_metadata,
        hp_rewrite_declarations,   hp_rewrite_class_dumps,    hp_rewrite_objects,
        hp_rewrite_inferred_roots,
    };
    for (size_t i = 0; i < HP_COUNT(steps); i++)
        if (!hp_rewrite_check_writer(job) || !steps[i](job))
            return false;
    hprof_writer_finish(job->writer);
    return hp_rewrite_check_writer(job);
}

static bool write_plain(struct hp_rewrite *job, hprof_sink_fn *sink, void *context)
{
    void *buffer = hp_malloc(BUFFER_BYTES);
    if (!buffer)
        return hp_no_memory(job->heap);
    open_writer(job, sink, context, buffer);
    bool done = write_records(job);
    job->writer = NULL;
    free(buffer);
    return done;
}

static bool write_gzipped(struct hp_rewrite *job, hprof_sink_fn *sink, void *context)
{
    struct hprof_gzip_options options = {.size = sizeof options,
                                         .level = job->options.gzip_level,
                                         .threads = job->heap->work.threads};
    struct hprof_gzip *gzip = hprof_gzip_open(sink, context, &options, &job->heap->error);
    if (!gzip)
        return false;
    bool done = write_plain(job, hprof_gzip_write, gzip);
    int cause = hprof_gzip_close(gzip);
    return cause ? hp_rewrite_fail_output(job, cause) : done;
}

static bool run(struct hp_rewrite *job, hprof_sink_fn *sink, void *context)
{
    if (!plan(job))
        return false;
    if (job->options.gzip_level)
        return write_gzipped(job, sink, context);
    return write_plain(job, sink, context);
}

static void free_job(struct hp_rewrite *job)
{
    hprof_cursor_close(job->cursor);
    for (size_t i = 0; i < job->ordered.count; i++)
        free(job->ordered.items[i]->redaction_mask);
    free(job->ordered.items);
    free(job->classes);
    free(job->inferred_roots.items);
    free(job->lost_strings.items);
    free(job->string_ids.items);
    hp_map_free(&job->lost_by_id);
}

enum hprof_status hprof_rewrite(struct hprof_heap *heap, hprof_sink_fn *sink, void *context,
                                const struct hprof_rewrite_options *options)
{
    struct hp_rewrite job = {.heap = heap};
    hp_query_reset(heap);
    hp_mapping_toggle(heap); /* The new dump keeps the names of the old one. */
    if (accept_options(&job, sink, options))
        run(&job, sink, context);
    hp_mapping_toggle(heap);
    free_job(&job);
    return heap->error.status;
}

enum hprof_status hprof_rewrite_fd(struct hprof_heap *heap, int fd,
                                   const struct hprof_rewrite_options *options)
{
    return hprof_rewrite(heap, hp_fd_sink, &fd, options);
}
