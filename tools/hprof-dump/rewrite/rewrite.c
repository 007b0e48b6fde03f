/* Sets up the writer and its sink, and runs the steps of job.h. */
#include <errno.h>
#include <hprof/writer/gzip.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "hprof-dump/rewrite/job.h"

/* A segment is as long as this allows, which is about what HotSpot writes. */
#define BUFFER_SIZE (1 << 20)

struct producer {
    char name[256], origin[256];
};

struct rewrite_settings rewrite_settings_of(const struct call *call)
{
    const char *suffix = strrchr(option_text(call, "output"), '.');
    return (struct rewrite_settings){
        .classic_sizes = option_number(call, "sizes", 0) == 1,
        .redact = option_given(call, "redact"),
        .gzip_level = (int)option_number(call, "gzip", suffix && !strcasecmp(suffix, ".gz")),
        .threads = call_heap_options(call)->threads,
        .progress = progress_show,
    };
}

bool rewrite_open_output(const struct call *call, struct output_file *output)
{
    if (!output_file_open(output, option_text(call, "output"), option_given(call, "force")))
        return false;
    if (!isatty(output->fd))
        return true;
    output_file_discard(output);
    return report_failure(
        "a dump is binary and would garble this terminal; redirect it, or name a file");
}

static struct hprof_writer_options writer_options(const struct job *job, struct producer *producer)
{
    uint64_t time_ms = hprof_reader_info(job->reader)->time_ms;
    struct hprof_writer_options options = {
        .size = sizeof options,
        .producer = "hprof-dump",
        .origin = hprof_heap_summary(job->heap)->producer,
        .id_size = job->id_size,
        .time_ms = time_ms ? time_ms : HPROF_ABSENT,
        .layout = hprof_heap_layout(job->heap),
        .classic_sizes = job->settings->classic_sizes,
        .bare = true,
        .android = job->settings->android,
        .first_string_id = job->free_string + job->unnamed_count,
    };
    if (job->producer.length) {
        options.producer =
            metadata_text(job->producer, "name", producer->name, sizeof producer->name);
        options.origin =
            metadata_text(job->producer, "origin", producer->origin, sizeof producer->origin);
    }
    return options;
}

/* A reader that has closed its pipe needs no telling. */
static bool refuse_output(const struct output_file *output, int cause, const char *otherwise)
{
    return cause != EPIPE && report_failure("cannot write %s: %s",
                                            strcmp(output->path, "-") ? output->path : "the output",
                                            cause ? strerror(cause) : otherwise);
}

static bool run_steps(struct job *job, const struct output_file *output)
{
    bool done = write_strings(job) && write_class_notes(job) && write_metadata(job) &&
                write_names_and_stacks(job) && write_class_dumps(job) && write_objects(job);
    if (done)
        hprof_writer_finish(job->writer);
    if (hprof_writer_status(job->writer) == HPROF_OK)
        return done;
    const struct hprof_error *error = hprof_writer_error(job->writer);
    return refuse_output(output, error->system_error, error->message);
}

static bool write_gzipped(struct job *job, const struct hprof_writer_options *options, void *buffer,
                          const struct output_file *output)
{
    struct hprof_gzip_options gzip_options = {
        .size = sizeof gzip_options,
        .level = job->settings->gzip_level,
        .threads = job->settings->threads ? job->settings->threads : HPROF_ALL_CORES,
    };
    struct hprof_error error = {0};
    struct hprof_gzip *gzip = hprof_gzip_open_fd(output->fd, &gzip_options, &error);
    if (!gzip)
        return refuse_output(output, 0, error.message);
    job->writer = hprof_writer_open(hprof_gzip_write, gzip, buffer, BUFFER_SIZE, options);
    bool done = run_steps(job, output);
    int cause = hprof_gzip_close(gzip);
    return done && (!cause || refuse_output(output, cause, ""));
}

static bool write_job(struct job *job, const struct output_file *output)
{
    struct producer producer;
    struct hprof_writer_options options = writer_options(job, &producer);
    void *buffer = allocate(BUFFER_SIZE, 1);
    if (!buffer)
        return false;
    bool done;
    if (job->settings->gzip_level) {
        done = write_gzipped(job, &options, buffer, output);
    } else {
        job->writer = hprof_writer_open_fd(output->fd, buffer, BUFFER_SIZE, &options);
        done = run_steps(job, output);
    }
    free(buffer);
    return done;
}

bool rewrite_dump(struct hprof_heap *heap, const struct rewrite_settings *settings,
                  const struct output_file *output)
{
    struct job job = {
        .settings = settings,
        .heap = heap,
        .reader = hprof_heap_reader(heap),
        .id_size = hprof_reader_info(hprof_heap_reader(heap))->id_size,
        .dump = hprof_heap_summary(heap)->dump,
        .producer = span_of(""),
        .notes = ID_TABLE_OF(struct job_note),
        .classes = ID_TABLE_OF(struct job_class),
        .strings = ID_TABLE_OF(struct job_string),
    };
    bool done = survey(&job) && write_job(&job, output);
    for (size_t i = 0; i < job.classes.count; i++)
        free(((struct job_class *)id_table_at(&job.classes, i))->kept_bits);
    id_table_free(&job.notes);
    id_table_free(&job.classes);
    id_table_free(&job.strings);
    return done;
}
