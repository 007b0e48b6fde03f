#include "writer/stream.h"

#include "writer/declare.h"

#include <errno.h>

#define ROUND_OFFSET (64 << 10)
#define IDS_IN_BLOCK 1024 /* forks take ids in blocks, to keep off a shared cache line */

static void release(struct hprof_writer *writer)
{
    const struct hprof_writer_options *options = &writer->dump->options;
    if (options->unlock)
        options->unlock(options->lock_context);
}

static void acquire(struct hprof_writer *writer)
{
    const struct hprof_writer_options *options = &writer->dump->options;
    if (options->lock)
        options->lock(options->lock_context);
}

/* Keeps the message to one line, whatever a name holds. */
static void append(struct hprof_error *error, const char *text)
{
    size_t used = strlen(error->message);
    for (; *text && used + 1 < sizeof error->message; text++)
        error->message[used++] = (char)((uint8_t)*text < ' ' ? '?' : *text);
    error->message[used] = '\0';
}

static void fail(struct hprof_writer *writer, enum hprof_status status, int cause,
                 const char *message, const char *subject)
{
    struct hp_dump *dump = writer->dump;
    if (atomic_compare_exchange_strong(&dump->status, &(int){HPROF_OK}, (int)status)) {
        dump->error.status = status;
        dump->error.system_error = cause;
        append(&dump->error, message);
        append(&dump->error, subject ? ": " : "");
        append(&dump->error, subject ? subject : "");
    }
    writer->fast_end = 0;
}

/* Lets other threads on, which then see the error and write nothing behind the cut. */
static void close_large(struct hprof_writer *writer)
{
    if (writer->large)
        release(writer);
    writer->large = false;
}

bool hp_writer_fail(struct hprof_writer *writer, enum hprof_status status, const char *message,
                    const char *subject)
{
    fail(writer, status, 0, message, subject);
    close_large(writer);
    return false;
}

uint64_t hp_new_id(struct hprof_writer *writer)
{
    uint64_t step = writer->id_size == 8 ? 8 : 2;
    if (!writer->ids_left) {
        uint64_t block = atomic_fetch_add(&writer->dump->id_blocks, 1);
        writer->next_id = writer->dump->options.first_id + block * IDS_IN_BLOCK * step;
        writer->ids_left = IDS_IN_BLOCK;
    }
    uint64_t id = writer->next_id;
    writer->ids_left--;
    writer->next_id += step;
    if (id < writer->dump->options.first_id || (writer->id_size == 4 && id >> 32))
        hp_writer_fail(writer, HPROF_ERROR_LIMIT, "the writer ran out of ids above first_id", NULL);
    return id;
}

static void emit(struct hprof_writer *writer, const void *data, size_t length)
{
    if (!length || !hp_writer_ok(writer))
        return;
    int cause = writer->dump->sink(writer->dump->sink_context, data, length);
    writer->dump->written += length;
    if (cause)
        fail(writer, HPROF_ERROR_SYSTEM, cause, "cannot write the dump", strerrordesc_np(cause));
}

static void store_record_header(uint8_t *at, uint8_t tag, uint64_t length)
{
    *at = tag;
    hp_store32(hp_store32(at + 1, 0), (uint32_t)length);
}

static bool buffers_segment(const struct hprof_writer *writer)
{
    return writer->phase == HP_IN_HEAP && !writer->large;
}

void hp_flush_with(struct hprof_writer *writer, const void *data, size_t length)
{
    int callers_errno = errno;
    size_t used = (size_t)(writer->cursor - writer->start);
    if (!buffers_segment(writer)) {
        emit(writer, writer->start, used);
        emit(writer, data, length);
    } else if (used + length > HP_RECORD_HEADER && hp_writer_ok(writer)) {
        store_record_header(writer->start, HP_TAG_SEGMENT, used + length - HP_RECORD_HEADER);
        acquire(writer);
        emit(writer, writer->start, used);
        emit(writer, data, length);
        release(writer);
    }
    if (!hp_writer_ok(writer))
        close_large(writer);
    writer->cursor = writer->start;
    if (buffers_segment(writer)) {
        writer->cursor += HP_RECORD_HEADER;
        writer->stated_heap = 0;
        if (writer->android_heap)
            writer->fast_end = 0;
    }
    errno = callers_errno;
}

void hp_flush(struct hprof_writer *writer)
{
    hp_flush_with(writer, NULL, 0);
}

/*
 * The page cache takes a write that starts and ends on a round offset up to 40% faster, which pays
 * for turning the bytes of a large array around.
 */
size_t hp_next_piece(struct hprof_writer *writer, unsigned width)
{
    size_t capacity = (size_t)(writer->end - writer->start) - width, unit = ROUND_OFFSET;
    if (!writer->large)
        return (size_t)(writer->end - writer->cursor) & -(size_t)width;
    while (unit > capacity)
        unit /= 2;
    size_t used = (size_t)(writer->cursor - writer->start);
    size_t due = capacity - (size_t)((writer->dump->written + capacity) % unit);
    if (used < due)
        return (size_t)hp_align(due - used, width);
    int callers_errno = errno;
    emit(writer, writer->start, due);
    errno = callers_errno;
    memmove(writer->start, writer->start + due, used - due);
    writer->cursor -= due;
    if (!hp_writer_ok(writer))
        hp_flush(writer);
    return 0;
}

void hp_put(struct hprof_writer *writer, const void *data, uint64_t length)
{
    if (data && length >= (size_t)(writer->end - writer->start)) {
        hp_flush_with(writer, data, (size_t)length);
        return;
    }
    while (length) {
        if (writer->cursor == writer->end)
            hp_flush(writer);
        size_t piece = (size_t)hp_min(length, (size_t)(writer->end - writer->cursor));
        if (data) {
            memcpy(writer->cursor, data, piece);
            data = (const uint8_t *)data + piece;
        } else {
            memset(writer->cursor, 0, piece);
        }
        writer->cursor += piece;
        length -= piece;
    }
}

void hp_put_number(struct hprof_writer *writer, uint64_t value, unsigned width)
{
    uint8_t bytes[sizeof value];
    if (HP_LIKELY((size_t)(writer->end - writer->cursor) >= sizeof value)) {
        hp_store64(writer->cursor, value << (64 - 8 * width));
        writer->cursor += width;
        return;
    }
    hp_put(writer, hp_store64(bytes, value) - width, width);
}

void hp_put_id(struct hprof_writer *writer, uint64_t id)
{
    hp_check_ids(writer, id, writer->id_size);
    hp_put_number(writer, id, writer->id_size);
}

void hp_put_value(struct hprof_writer *writer, uint64_t value, enum hprof_type type)
{
    if (type == HPROF_TYPE_OBJECT)
        hp_put_id(writer, value);
    else
        hp_put_number(writer, value, 1u << (type & 3));
}

bool hp_declaring(struct hprof_writer *writer)
{
    return hp_writer_ok(writer) &&
           (writer->phase == HP_DECLARING ||
            hp_misuse(writer, "classes, threads and figures must come before any object or root",
                      NULL));
}

bool hp_begin_declaration(struct hprof_writer *writer, uint8_t tag, uint64_t length)
{
    uint8_t header[HP_RECORD_HEADER];
    if (!hp_declaring(writer))
        return false;
    if (length > UINT32_MAX)
        return hp_writer_fail(writer, HPROF_ERROR_LIMIT, "a record cannot pass 4 GiB", NULL);
    store_record_header(header, tag, length);
    hp_put(writer, header, sizeof header);
    return true;
}

bool hp_enter_heap(struct hprof_writer *writer)
{
    if (!hp_writer_ok(writer))
        return false;
    if (writer->phase == HP_FINISHED)
        return hp_misuse(writer, "the writer is already finished", NULL);
    if (writer->elements_left)
        return hp_misuse(writer, "an array or tail got fewer elements than its length", NULL);
    if (writer->phase == HP_DECLARING) {
        hp_declare_java_classes(writer);
        hp_flush(writer);
        writer->phase = HP_IN_HEAP;
        writer->cursor += HP_RECORD_HEADER;
        hp_dump_java_classes(writer);
        hp_dump_classes(writer);
        hp_root_threads(writer);
    }
    return hp_writer_ok(writer);
}

static void open_large(struct hprof_writer *writer, uint64_t length)
{
    int callers_errno = errno;
    store_record_header(writer->start, HP_TAG_SEGMENT, length);
    acquire(writer);
    writer->large = true;
    writer->fast_end = 0;
    errno = callers_errno;
}

/* The bytes that it takes to say which Android heap comes next. */
static unsigned heap_info_length(const struct hprof_writer *writer)
{
    return writer->android_heap == writer->stated_heap ? 0 : 5 + writer->id_size;
}

bool hp_make_room(struct hprof_writer *writer, uint64_t length)
{
    if (!hp_enter_heap(writer))
        return false;
    if (writer->large) {
        if (length > writer->large_left)
            return hp_misuse(writer, "sub-records pass the length of their group", NULL);
        writer->large_left -= length;
        return true;
    }
    /* Only a new segment returns to the default heap without a name for it. */
    if (length + heap_info_length(writer) > (size_t)(writer->end - writer->cursor) ||
        (writer->stated_heap && !writer->android_heap))
        hp_flush(writer);
    length += heap_info_length(writer);
    if (length > UINT32_MAX)
        return hp_writer_fail(writer, HPROF_ERROR_LIMIT,
                              "an object cannot pass 4 GiB in a dump; split or shorten it", NULL);
    if (length > (size_t)(writer->end - writer->cursor))
        open_large(writer, length);
    if (heap_info_length(writer)) {
        hp_put_number(writer, HP_SUB_HEAP_INFO, 1);
        hp_put_number(writer, writer->android_heap, 4);
        hp_put_id(writer, writer->android_heap_name);
        writer->stated_heap = writer->android_heap;
    }
    return hp_writer_ok(writer);
}

void hp_settle(struct hprof_writer *writer)
{
    if (writer->large && !writer->large_left) {
        int callers_errno = errno;
        hp_flush(writer);
        close_large(writer);
        writer->cursor = writer->start + HP_RECORD_HEADER;
        writer->stated_heap = 0;
        errno = callers_errno;
    }
    if (hp_writer_ok(writer) && !writer->large && !heap_info_length(writer))
        writer->fast_end = (uintptr_t)writer->end;
}

bool hp_begin_array(struct hprof_writer *writer, enum hprof_type type, uint64_t count)
{
    if (!writer)
        return false;
    if (!hp_type_width(type, writer->id_size))
        return hp_misuse(writer, "an array's element type is not of enum hprof_type", NULL);
    return hp_begin_subrecord(writer,
                              hp_array_length(writer->id_size, type, hp_min(count, UINT32_MAX)));
}

void hp_put_array_header(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                         enum hprof_type type, uint64_t class_id, uint64_t count)
{
    bool references = type == HPROF_TYPE_OBJECT;
    hp_put_number(writer, references ? HP_SUB_OBJECT_ARRAY : HP_SUB_PRIMITIVE_ARRAY, 1);
    hp_put_id(writer, id);
    hp_put_number(writer, (uint64_t)trace_serial << 32 | count, 8);
    if (references)
        hp_put_id(writer, class_id);
    else
        hp_put_number(writer, type, 1);
}
