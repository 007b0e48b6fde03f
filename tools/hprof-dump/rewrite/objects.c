/*
 * The objects and roots. Most records need no change, and neighbours among those go to the writer
 * as one run.
 */
#include <stdlib.h>
#include <string.h>

#include "hprof-dump/rewrite/job.h"

#define PROGRESS_STEP (8 << 20)
#define TAIL_LIMIT 4
/* Of the zeros that stand in for absent values, which a few bytes of input could ask for. */
#define INVENTED_LIMIT (UINT64_C(4) << 30)

/* An owner and its tails, which must share a segment. */
struct group {
    struct hprof_record records[1 + TAIL_LIMIT];
    size_t count;
    uint64_t tail_ids[TAIL_LIMIT];
    size_t tail_count;
};

/* A root of a thread that was not introduced yet. */
struct late_root {
    uint64_t offset;
    struct hprof_root root;
};

struct stream {
    bool inspects_objects;
    const uint8_t *run;
    size_t run_length;
    struct group group;
    struct id_table threads, late_roots;
    uint8_t *packed;
    size_t packed_capacity;
    uint64_t invented, reported;
};

static void flush_run(struct job *job, struct stream *stream)
{
    if (stream->run_length)
        hprof_raw_copy(job->writer, stream->run, stream->run_length);
    stream->run_length = 0;
}

static bool copy(struct job *job, struct stream *stream, const struct hprof_record *record)
{
    if (!stream->run_length || stream->run_length > RUN_LIMIT ||
        stream->run + stream->run_length != record->bytes) {
        flush_run(job, stream);
        stream->run = record->bytes;
    }
    stream->run_length += (size_t)record->length;
    return true;
}

/* Where no object needs a look, those that follow join the run undecoded. */
static bool copy_onward(struct job *job, struct stream *stream, const struct hprof_record *record)
{
    copy(job, stream, record);
    stream->run_length += (size_t)hprof_cursor_skip_objects(job->cursor, RUN_LIMIT);
    return true;
}

static bool invent_zeros(struct stream *stream, const struct hprof_record *record, uint64_t bytes)
{
    stream->invented += bytes;
    return stream->invented <= INVENTED_LIMIT ||
           report_failure(
               "by offset %llu the dump lacks more than 4 GiB of the values that it declares, "
               "which is past the limit of what rewrite fills in",
               (unsigned long long)record->offset);
}

static bool reserve_packed(struct stream *stream, uint64_t bytes)
{
    if (stream->packed && bytes <= stream->packed_capacity)
        return true;
    free(stream->packed);
    stream->packed_capacity = (size_t)bytes;
    stream->packed = allocate((size_t)bytes + 1, 1);
    return stream->packed;
}

/* Other tools lose their place at an instance that is longer or shorter than its fields. */
static bool write_instance(struct job *job, struct stream *stream,
                           const struct hprof_record *record)
{
    struct job_class *cls = id_table_find(&job->classes, record->as.object.class_id);
    uint64_t length = cls ? cls->packed_bytes : 0, present = record->as.object.count;
    if (length == present && !job->settings->redact)
        return copy(job, stream, record);
    present = present < length ? present : length;
    if (!invent_zeros(stream, record, length - present) || !reserve_packed(stream, length))
        return false;
    memcpy(stream->packed, record->as.object.data, (size_t)present);
    memset(stream->packed + present, 0, (size_t)(length - present));
    if (cls && job->settings->redact && !redact_instance(job, cls, stream->packed))
        return false;
    flush_run(job, stream);
    hprof_raw_instance(job->writer, record->as.object.id, record->as.object.trace_serial,
                       record->as.object.class_id, stream->packed, (size_t)length);
    return true;
}

static bool write_blank_array(struct job *job, struct stream *stream,
                              const struct hprof_record *record)
{
    uint64_t bytes = (uint64_t)record->as.object.count * value_width(job, record->as.object.type);
    if (!record->as.object.data && !invent_zeros(stream, record, bytes))
        return false;
    flush_run(job, stream);
    hprof_raw_array(job->writer, record->as.object.id, record->as.object.trace_serial,
                    record->as.object.type, 0, NULL, record->as.object.count);
    return true;
}

static bool write_object(struct job *job, struct stream *stream, const struct hprof_record *record)
{
    if (record->kind == HPROF_RECORD_INSTANCE_DUMP)
        return write_instance(job, stream, record);
    if (record->kind == HPROF_RECORD_PRIMITIVE_ARRAY && job->settings->redact)
        return write_blank_array(job, stream, record);
    return copy(job, stream, record);
}

static bool close_group(struct job *job, struct stream *stream)
{
    struct group *group = &stream->group;
    uint64_t length = 0;
    for (size_t i = 0; i < group->count; i++)
        length += group->records[i].length;
    flush_run(job, stream);
    hprof_raw_group(job->writer, length);
    bool done = true;
    for (size_t i = 0; done && i < group->count; i++)
        done = write_object(job, stream, &group->records[i]);
    group->count = 0;
    return done;
}

static bool open_group(struct job *job, struct group *group, const struct hprof_record *record)
{
    const struct job_class *cls = id_table_find(&job->classes, record->as.object.class_id);
    if (record->kind != HPROF_RECORD_INSTANCE_DUMP || !cls || !(cls->extras & TAIL_EXTRAS))
        return false;
    size_t first = cls->extras & HPROF_EXTRA_SIZE ? sizeof(uint64_t) : 0;
    size_t slots = (size_t)__builtin_popcount(cls->extras & TAIL_EXTRAS);
    if (record->as.object.count != cls->packed_bytes ||
        record->as.object.count < first + slots * job->id_size)
        return false;
    group->tail_count = 0;
    for (size_t i = 0; i < slots; i++) {
        uint64_t id =
            hprof_reader_value(job->reader, record->as.object.data + first, HPROF_TYPE_OBJECT, i);
        if (id)
            group->tail_ids[group->tail_count++] = id;
    }
    group->records[0] = *record;
    group->count = group->tail_count ? 1 : 0;
    return group->count;
}

static bool join_group(struct group *group, const struct hprof_record *record)
{
    if (group->count > group->tail_count ||
        (record->kind != HPROF_RECORD_OBJECT_ARRAY &&
         record->kind != HPROF_RECORD_PRIMITIVE_ARRAY) ||
        record->as.object.id != group->tail_ids[group->count - 1])
        return false;
    group->records[group->count++] = *record;
    return true;
}

static bool belongs_to_thread(enum hprof_root_kind kind)
{
    return kind == HPROF_ROOT_JNI_LOCAL || kind == HPROF_ROOT_JAVA_FRAME ||
           kind == HPROF_ROOT_NATIVE_STACK || kind == HPROF_ROOT_THREAD_BLOCK;
}

static bool write_root(struct job *job, struct stream *stream, const struct hprof_record *record)
{
    const struct hprof_root *root = &record->as.root;
    if (root->kind >= HPROF_ROOT_INTERNED_STRING && root->kind <= HPROF_ROOT_JNI_MONITOR &&
        !job->settings->android) {
        flush_run(job, stream);
        hprof_raw_root(job->writer,
                       root->kind == HPROF_ROOT_JNI_MONITOR ? HPROF_ROOT_MONITOR_USED
                                                            : HPROF_ROOT_UNKNOWN,
                       root->id, 0, 0);
        return true;
    }
    if (root->kind == HPROF_ROOT_THREAD_OBJECT &&
        !id_table_add(&stream->threads, root->thread_serial))
        return false;
    if (!belongs_to_thread(root->kind) || id_table_find(&stream->threads, root->thread_serial))
        return copy(job, stream, record);
    struct late_root *late = id_table_add(&stream->late_roots, record->offset);
    if (late)
        late->root = *root;
    return late;
}

/* MAT needs a thread before its roots. Those whose thread never came go last, and so stay last. */
static void write_late_roots(struct job *job, const struct stream *stream, bool of_known_threads)
{
    for (size_t i = 0; i < stream->late_roots.count; i++) {
        const struct late_root *late = id_table_at(&stream->late_roots, i);
        if ((id_table_find(&stream->threads, late->root.thread_serial) != NULL) == of_known_threads)
            hprof_raw_root(job->writer, late->root.kind, late->root.id, late->root.thread_serial,
                           late->root.frame);
    }
}

static bool switch_heap(struct job *job, struct stream *stream, uint32_t heap, uint64_t name_id)
{
    if (job->settings->android) {
        flush_run(job, stream);
        hprof_raw_android_heap(job->writer, heap, name_id);
    }
    return true;
}

static bool report_progress(struct job *job, struct stream *stream, uint64_t offset)
{
    const struct rewrite_settings *settings = job->settings;
    stream->reported = offset;
    return hprof_writer_status(job->writer) == HPROF_OK &&
           (settings->progress(settings->context, "writing", offset,
                               hprof_reader_info(job->reader)->bytes) ||
            report_failure("interrupted"));
}

static bool write_record(struct job *job, const struct hprof_record *record, void *context)
{
    struct stream *stream = context;
    if (record->offset - stream->reported > PROGRESS_STEP &&
        !report_progress(job, stream, record->offset))
        return false;
    if (stream->group.count && join_group(&stream->group, record))
        return true;
    if (stream->group.count && !close_group(job, stream))
        return false;

    switch (record->kind) {
    case HPROF_RECORD_INSTANCE_DUMP:
    case HPROF_RECORD_OBJECT_ARRAY:
    case HPROF_RECORD_PRIMITIVE_ARRAY:
        if (!stream->inspects_objects)
            return copy_onward(job, stream, record);
        return open_group(job, &stream->group, record) || write_object(job, stream, record);
    case HPROF_RECORD_PRIMITIVE_ARRAY_NODATA:
        return job->settings->android ? copy(job, stream, record)
                                      : write_blank_array(job, stream, record);
    case HPROF_RECORD_UNREACHABLE:
        return !job->settings->android || copy(job, stream, record);
    case HPROF_RECORD_ROOT:
        return write_root(job, stream, record);
    case HPROF_RECORD_HEAP_INFO:
        return switch_heap(job, stream, record->as.heap_info.heap, record->as.heap_info.name_id);
    case HPROF_RECORD_HEAP_DUMP:
    case HPROF_RECORD_HEAP_DUMP_SEGMENT:
        return switch_heap(job, stream, 0, 0);
    default:
        return true;
    }
}

static bool any_class_has_tails(const struct job *job)
{
    for (size_t i = 0; i < job->classes.count; i++)
        if (((const struct job_class *)id_table_at(&job->classes, i))->extras & TAIL_EXTRAS)
            return true;
    return false;
}

bool write_objects(struct job *job)
{
    struct stream stream = {
        .inspects_objects = job->irregular || job->settings->redact || any_class_has_tails(job),
        .threads = ID_TABLE_OF(uint64_t),
        .late_roots = ID_TABLE_OF(struct late_root),
    };
    bool done = each_heap_record(job, write_record, &stream, NULL) &&
                (!stream.group.count || close_group(job, &stream));
    if (done) {
        flush_run(job, &stream);
        write_late_roots(job, &stream, true);
        write_late_roots(job, &stream, false);
    }
    id_table_free(&stream.threads);
    id_table_free(&stream.late_roots);
    free(stream.packed);
    return done;
}
