#include "rewrite/objects.h"

#include "model/extras.h"
#include "rewrite/redact.h"

/* Missing values are filled with zeros. Without a limit, a tiny dump could fill any disk. */
#define MAX_FILLED_GIB 4

struct object_pass {
    bool decodes_objects; /* Otherwise no object can need a change, and they are copied unread. */
    const uint8_t *run;
    size_t run_length;
    uint64_t segment_end;
    uint64_t dropped_end; /* The helper arrays before this offset are left out. */
    uint64_t filled_bytes, roots;
    HP_LIST(uint8_t) packed;                   /* This is room for one instance's field values. */
    struct hp_map threads;                     /* This set has the serials of the threads so far. */
    HP_LIST(struct hprof_root) deferred_roots; /* These came before the root of their thread. */
};

static void flush_run(struct hp_rewrite *job, struct object_pass *pass)
{
    if (pass->run_length)
        hprof_raw_copy(job->writer, pass->run, pass->run_length);
    pass->run_length = 0;
}

/* It cannot fail, and returns true so that a visitor can end with it. */
static bool copy(struct hp_rewrite *job, struct object_pass *pass,
                 const struct hprof_record *record)
{
    if (!pass->run_length || pass->run_length > HP_REWRITE_RUN_BYTES ||
        pass->run + pass->run_length != record->bytes) {
        flush_run(job, pass);
        pass->run = record->bytes;
    }
    pass->run_length += (size_t)record->length;
    return true;
}

static bool copy_with_following_objects(struct hp_rewrite *job, struct object_pass *pass,
                                        const struct hprof_record *record)
{
    copy(job, pass, record);
    pass->run_length += (size_t)hprof_cursor_skip_objects(job->cursor, HP_REWRITE_RUN_BYTES);
    return true;
}

/* ---- Objects ---- */

static bool count_filled_bytes(struct hp_rewrite *job, struct object_pass *pass,
                               const struct hprof_record *record, uint64_t bytes)
{
    pass->filled_bytes += bytes;
    if (pass->filled_bytes <= (uint64_t)MAX_FILLED_GIB << 30)
        return true;
    return hp_fail_at(&job->heap->error, HPROF_ERROR_LIMIT, record->offset,
                      "by offset %llu the dump lacks more than %d GiB of the values that it "
                      "declares, which is past the limit of what rewriting fills with zeros",
                      (unsigned long long)record->offset, MAX_FILLED_GIB);
}

static bool has_tails(const struct hp_class *cls)
{
    return hp_output_extras(cls) & ~(1u << HP_EXTRA_SIZE);
}

/* An instance and the helper arrays of its tails must stay in one segment. */
static void group_with_tails(struct hp_rewrite *job, struct object_pass *pass,
                             const struct hprof_record *record, const struct hp_class *cls)
{
    struct hp_extras extras;
    uint64_t length = hp_read_extras(record->bytes, pass->segment_end - record->offset,
                                     job->heap->file.id_size, cls->extras, &extras);
    if (length == record->length)
        return;
    flush_run(job, pass);
    hprof_raw_group(job->writer, length);
}

/* A stand-in has no tails, so its instance's helper arrays would become objects of their own. */
static void drop_tails(const struct hp_rewrite *job, struct object_pass *pass,
                       const struct hprof_record *record, const struct hp_class *cls)
{
    struct hp_extras extras;
    pass->dropped_end =
        record->offset + hp_read_extras(record->bytes, pass->segment_end - record->offset,
                                        job->heap->file.id_size, cls->extras, &extras);
}

/* Other tools lose their place at an instance that is longer or shorter than its fields. */
static bool write_instance(struct hp_rewrite *job, struct object_pass *pass,
                           const struct hprof_record *record)
{
    struct hp_output_class *output = hp_output_class(job, record->as.object.class_id);
    uint64_t length = output ? output->cls->packed : 0;
    if (output && !output->cls->record)
        drop_tails(job, pass, record, output->cls);
    if (length == record->as.object.count) {
        if (output && has_tails(output->cls))
            group_with_tails(job, pass, record, output->cls);
        if (!job->options.redact)
            return copy(job, pass, record);
    }
    size_t present = (size_t)hp_min(record->as.object.count, length);
    if (!count_filled_bytes(job, pass, record, length - present))
        return false;
    if (!HP_RESERVE(&pass->packed, (size_t)length + 1))
        return hp_no_memory(job->heap);
    uint8_t *packed = pass->packed.items;
    memcpy(packed, record->as.object.data, present);
    if (present < length)
        memset(packed + present, 0, (size_t)length - present);
    if (output && job->options.redact && !hp_redact_instance(job->heap, output, packed))
        return false;
    flush_run(job, pass);
    hprof_raw_instance(job->writer, record->as.object.id, record->as.object.trace_serial,
                       record->as.object.class_id, packed, (size_t)length);
    return true;
}

static bool write_zeroed_array(struct hp_rewrite *job, struct object_pass *pass,
                               const struct hprof_record *record)
{
    uint64_t bytes = (uint64_t)record->as.object.count *
                     hp_type_width(record->as.object.type, job->heap->file.id_size);
    if (!record->as.object.data && !count_filled_bytes(job, pass, record, bytes))
        return false;
    flush_run(job, pass);
    hprof_raw_array(job->writer, record->as.object.id, record->as.object.trace_serial,
                    record->as.object.type, 0, NULL, record->as.object.count);
    return true;
}

static bool write_object(struct hp_rewrite *job, struct object_pass *pass,
                         const struct hprof_record *record)
{
    if (!pass->decodes_objects)
        return copy_with_following_objects(job, pass, record);
    if (record->offset < pass->dropped_end)
        return true;
    if (record->kind == HPROF_RECORD_INSTANCE_DUMP)
        return write_instance(job, pass, record);
    if (record->kind == HPROF_RECORD_PRIMITIVE_ARRAY && job->options.redact)
        return write_zeroed_array(job, pass, record);
    return copy(job, pass, record);
}

/* ---- Roots ---- */

static bool is_androids(enum hprof_root_kind kind)
{
    return kind >= HPROF_ROOT_INTERNED_STRING && kind <= HPROF_ROOT_JNI_MONITOR;
}

static bool belongs_to_thread(enum hprof_root_kind kind)
{
    return kind == HPROF_ROOT_JNI_LOCAL || kind == HPROF_ROOT_JAVA_FRAME ||
           kind == HPROF_ROOT_NATIVE_STACK || kind == HPROF_ROOT_THREAD_BLOCK;
}

static bool write_root(struct hp_rewrite *job, struct object_pass *pass,
                       const struct hprof_record *record)
{
    const struct hprof_root *root = &record->as.root;
    /* Any further roots were inferred by an earlier repair, and are written anew. */
    if (pass->roots++ >= job->heap->file.root_records.count)
        return true;
    if (is_androids(root->kind) && !job->options.android) {
        bool is_monitor = root->kind == HPROF_ROOT_JNI_MONITOR;
        flush_run(job, pass);
        hprof_raw_root(job->writer, is_monitor ? HPROF_ROOT_MONITOR_USED : HPROF_ROOT_UNKNOWN,
                       root->id, 0, 0);
        return true;
    }
    if (root->kind == HPROF_ROOT_THREAD_OBJECT &&
        !hp_map_put(&pass->threads, root->thread_serial, 1))
        return hp_no_memory(job->heap);
    /* Eclipse MAT needs a thread before the roots that belong to it. */
    if (belongs_to_thread(root->kind) && !hp_map_get(&pass->threads, root->thread_serial))
        return HP_PUSH(&pass->deferred_roots, *root) || hp_no_memory(job->heap);
    return copy(job, pass, record);
}

static void write_deferred_roots(struct hp_rewrite *job, const struct object_pass *pass,
                                 bool of_known_threads)
{
    for (size_t i = 0; i < pass->deferred_roots.count; i++) {
        const struct hprof_root *root = &pass->deferred_roots.items[i];
        bool is_known = hp_map_get(&pass->threads, root->thread_serial);
        if (is_known == of_known_threads)
            hprof_raw_root(job->writer, root->kind, root->id, root->thread_serial, root->frame);
    }
}

/* ---- The pass ---- */

static void set_android_heap(struct hp_rewrite *job, struct object_pass *pass, uint32_t number,
                             uint64_t name_id)
{
    if (!job->options.android)
        return;
    flush_run(job, pass);
    hprof_raw_android_heap(job->writer, number, name_id);
}

static bool write_record(struct hp_rewrite *job, const struct hprof_record *record, void *context)
{
    struct object_pass *pass = context;
    switch (record->kind) {
    case HPROF_RECORD_INSTANCE_DUMP:
    case HPROF_RECORD_OBJECT_ARRAY:
    case HPROF_RECORD_PRIMITIVE_ARRAY:
        return write_object(job, pass, record);
    case HPROF_RECORD_PRIMITIVE_ARRAY_NODATA:
        return job->options.android ? copy(job, pass, record)
                                    : write_zeroed_array(job, pass, record);
    case HPROF_RECORD_UNREACHABLE:
        return job->options.android ? copy(job, pass, record) : true;
    case HPROF_RECORD_ROOT:
        return write_root(job, pass, record);
    case HPROF_RECORD_HEAP_INFO:
        set_android_heap(job, pass, record->as.heap_info.heap, record->as.heap_info.name_id);
        return true;
    case HPROF_RECORD_HEAP_DUMP:
    case HPROF_RECORD_HEAP_DUMP_SEGMENT:
        pass->segment_end = record->offset + record->length;
        set_android_heap(job, pass, 0, 0);
        return true;
    default:
        return true;
    }
}

static bool must_decode_objects(const struct hp_rewrite *job)
{
    HP_FOR_EACH_CLASS (cls, job->heap)
        if (has_tails(cls))
            return true;
    return job->may_need_repair || job->options.redact;
}

bool hp_rewrite_objects(struct hp_rewrite *job)
{
    struct object_pass pass = {.decodes_objects = must_decode_objects(job)};
    bool done = hp_each_heap_record(job, "writing", write_record, &pass, NULL);
    if (done) {
        flush_run(job, &pass);
        /* Roots without any thread go last, because a second rewriting would move them there. */
        write_deferred_roots(job, &pass, true);
        write_deferred_roots(job, &pass, false);
    }
    hp_map_free(&pass.threads);
    free(pass.deferred_roots.items);
    free(pass.packed.items);
    return done;
}
