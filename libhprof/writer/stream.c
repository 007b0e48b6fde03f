#include "writer/stream.h"

#include "base/host.h"

#include <errno.h>

#define WRITE_ALIGNMENT (64 << 10)

static void emit(struct hprof_writer *writer, const void *data, size_t length)
{
    if (!length || !hp_writer_ok(writer))
        return;
    int cause = writer->dump->sink(writer->dump->sink_context, data, length);
    writer->dump->written += length;
    if (cause)
        hp_writer_set_error(writer, HPROF_ERROR_SYSTEM, cause, "cannot write the dump",
                            hp_errno_text(cause));
}

static void store_record_header(uint8_t *at, uint8_t tag, uint64_t length)
{
    *at = tag;
    hp_store32(at + HP_RECORD_TIME_OFFSET, 0);
    hp_store32(at + HP_RECORD_LENGTH_OFFSET, (uint32_t)length);
}

static bool is_buffering_segment(const struct hprof_writer *writer)
{
    return writer->phase == HP_IN_HEAP && !writer->streaming;
}

void hp_flush_with(struct hprof_writer *writer, const void *data, size_t length)
{
    int callers_errno = errno;
    size_t used = (size_t)(writer->cursor - writer->start);
    if (!is_buffering_segment(writer)) {
        emit(writer, writer->start, used);
        emit(writer, data, length);
    } else if (used + length > HP_RECORD_HEADER && hp_writer_ok(writer)) {
        store_record_header(writer->start, HP_TAG_SEGMENT, used + length - HP_RECORD_HEADER);
        hp_writer_lock(writer);
        emit(writer, writer->start, used);
        emit(writer, data, length);
        hp_writer_unlock(writer);
    }
    if (!hp_writer_ok(writer))
        hp_end_streaming(writer);
    writer->cursor = writer->start;
    if (is_buffering_segment(writer)) {
        writer->cursor += HP_RECORD_HEADER;
        writer->segment_heap = 0;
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
 * The page cache accepts a write up to 40% faster if it starts and ends on an aligned file offset.
 * That gain pays for swapping the bytes of a large array, so a streamed segment is cut there.
 */
size_t hp_next_piece(struct hprof_writer *writer, unsigned width)
{
    size_t capacity = (size_t)(writer->end - writer->start) - width, alignment = WRITE_ALIGNMENT;
    if (!writer->streaming)
        return (size_t)(writer->end - writer->cursor) & -(size_t)width;
    while (alignment > capacity)
        alignment /= 2;
    size_t used = (size_t)(writer->cursor - writer->start);
    size_t piece_end = capacity - (size_t)((writer->dump->written + capacity) % alignment);
    if (used < piece_end)
        return (size_t)hp_align(piece_end - used, width);
    int callers_errno = errno;
    emit(writer, writer->start, piece_end);
    errno = callers_errno;
    memmove(writer->start, writer->start + piece_end, used - piece_end);
    writer->cursor -= piece_end;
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

void hp_put_number_slow(struct hprof_writer *writer, uint64_t value, unsigned width)
{
    uint8_t bytes[sizeof value];
    hp_put(writer, hp_store64(bytes, value) - width, width);
}

void hp_put_value(struct hprof_writer *writer, uint64_t value, enum hprof_type type)
{
    if (type == HPROF_TYPE_OBJECT)
        hp_put_id(writer, value);
    else
        hp_put_number(writer, value, 1u << HP_TYPE_WIDTH_LOG(type));
}

bool hp_check_declaring(struct hprof_writer *writer)
{
    if (!hp_writer_ok(writer))
        return false;
    if (writer->phase != HP_DECLARING)
        return hp_misuse(
            writer, "classes, threads and statistics must come before any object or root", NULL);
    return true;
}

bool hp_begin_declaration(struct hprof_writer *writer, uint8_t tag, uint64_t length)
{
    uint8_t header[HP_RECORD_HEADER];
    if (!hp_check_declaring(writer))
        return false;
    if (length > UINT32_MAX)
        return hp_writer_fail(writer, HPROF_ERROR_LIMIT, "a record cannot exceed 4 GiB", NULL);
    store_record_header(header, tag, length);
    hp_put(writer, header, sizeof header);
    return true;
}

static void begin_streaming(struct hprof_writer *writer, uint64_t length)
{
    int callers_errno = errno;
    store_record_header(writer->start, HP_TAG_SEGMENT, length);
    hp_writer_lock(writer);
    writer->streaming = true;
    writer->fast_end = 0;
    errno = callers_errno;
}

/* Returns the length of the sub-record that names a new Android heap, or 0 if none is needed. */
static unsigned heap_info_length(const struct hprof_writer *writer)
{
    return writer->android_heap == writer->segment_heap ? 0 : HP_HEAP_INFO_LENGTH(writer->id_size);
}

bool hp_make_room(struct hprof_writer *writer, uint64_t length)
{
    if (!hp_writer_ok(writer))
        return false;
    if (writer->streaming) {
        if (length > writer->streamed_left)
            return hp_misuse(writer, "sub-records exceed the length of their group", NULL);
        writer->streamed_left -= length;
        return true;
    }
    /* The default Android heap has no name, so the only way back to it is to start a new segment.
     */
    if (length + heap_info_length(writer) > (size_t)(writer->end - writer->cursor) ||
        (writer->segment_heap && !writer->android_heap))
        hp_flush(writer);
    length += heap_info_length(writer);
    if (length > UINT32_MAX)
        return hp_writer_fail(writer, HPROF_ERROR_LIMIT,
                              "an object cannot exceed 4 GiB in a dump; split or shorten it", NULL);
    if (length > (size_t)(writer->end - writer->cursor))
        begin_streaming(writer, length);
    if (heap_info_length(writer)) {
        hp_put_number(writer, HP_SUB_HEAP_INFO, 1);
        hp_put_number(writer, writer->android_heap, 4);
        hp_put_id(writer, writer->android_heap_name);
        writer->segment_heap = writer->android_heap;
    }
    return hp_writer_ok(writer);
}

void hp_restore_fast_path(struct hprof_writer *writer)
{
    if (writer->streaming && !writer->streamed_left) {
        int callers_errno = errno;
        hp_flush(writer);
        hp_end_streaming(writer);
        writer->cursor = writer->start + HP_RECORD_HEADER;
        writer->segment_heap = 0;
        errno = callers_errno;
    }
    if (hp_writer_ok(writer) && !writer->streaming && !heap_info_length(writer))
        writer->fast_end = (uintptr_t)writer->end;
}
