/*
 * The buffer that turns records into calls of the sink.
 *
 * Declarations pass through the buffer as plain bytes. In the heap phase the buffer is one segment,
 * whose header is filled in when it is flushed. A sub-record that is larger than the buffer gets a
 * streamed segment instead. Its length is known in advance, so the header is written first and the
 * rest follows in pieces, with the lock held throughout.
 */
#ifndef HP_WRITER_STREAM_H
#define HP_WRITER_STREAM_H

#include "writer/writer.h"

#include <limits.h>

void hp_flush(struct hprof_writer *writer);
/* Flushes the buffer and then `data`, which is not copied. The open segment has room for it. */
void hp_flush_with(struct hprof_writer *writer, const void *data, size_t length);
/*
 * Returns how many bytes of a sub-record to store next, as a multiple of `width`. If it had to
 * flush the buffer it returns 0, and the caller asks again.
 */
size_t hp_next_piece(struct hprof_writer *writer, unsigned width);
/* Appends `length` bytes, which are zeros if `data` is null. */
void hp_put(struct hprof_writer *writer, const void *data, uint64_t length);
void hp_put_number_slow(struct hprof_writer *writer, uint64_t value, unsigned width);

/* Appends a big-endian number. It stores all 8 bytes if they fit, and advances by `width`. */
static inline void hp_put_number(struct hprof_writer *writer, uint64_t value, unsigned width)
{
    if (HP_UNLIKELY((size_t)(writer->end - writer->cursor) < sizeof value)) {
        hp_put_number_slow(writer, value, width);
        return;
    }
    hp_store64(writer->cursor, value << (CHAR_BIT * (sizeof value - width)));
    writer->cursor += width;
}

static inline void hp_put_id(struct hprof_writer *writer, uint64_t id)
{
    hp_check_ids(writer, id, writer->id_size);
    hp_put_number(writer, id, writer->id_size);
}

void hp_put_value(struct hprof_writer *writer, uint64_t value, enum hprof_type type);

/* Returns whether declarations may be written, and fails the writer if they have ended. */
bool hp_check_declaring(struct hprof_writer *writer);
/* Appends the header of a top-level record whose body has `length` bytes. */
bool hp_begin_declaration(struct hprof_writer *writer, uint8_t tag, uint64_t length);

/* The fast path: returns true if a sub-record can be appended at the cursor without more checks. */
HP_INLINE bool hp_has_room(const struct hprof_writer *writer, uint64_t length)
{
    return HP_LIKELY((uintptr_t)writer->cursor + length <= writer->fast_end);
}

/*
 * Makes room in one segment for `length` bytes of sub-records. The heap phase has begun. Afterwards
 * the bytes fit at the cursor, unless the writer is streaming.
 */
bool hp_make_room(struct hprof_writer *writer, uint64_t length);
/* Ends a streamed segment that is complete, and sets `fast_end` again if nothing forbids it. */
void hp_restore_fast_path(struct hprof_writer *writer);

HP_INLINE void hp_end_subrecord(struct hprof_writer *writer)
{
    if (HP_UNLIKELY(!writer->fast_end))
        hp_restore_fast_path(writer);
}

#endif
