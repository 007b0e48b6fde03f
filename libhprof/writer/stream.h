/*
 * The writer's state, and the buffer that turns records into calls of the sink.
 *
 * Declarations flow through the buffer as plain bytes. In the heap, the buffer is one segment whose
 * header is filled in when it is flushed. A sub-record that outgrows the buffer gets a "large"
 * segment: its length is known beforehand, so the header goes first and the rest in pieces, with
 * the lock held throughout.
 *
 * After an error all of this still works, but nothing reaches the sink. So only the start of a
 * record needs checking.
 */
#ifndef HP_WRITER_STREAM_H
#define HP_WRITER_STREAM_H

#include "base/bytes.h"
#include "base/format.h"

#include <hprof/writer/raw.h>
#include <stdatomic.h>

#define HP_EMPTY_TRACE 1 /* the serial that objects cite */

/* The classes that the writer adds. Primitive arrays are at their enum hprof_type. */
enum hp_java_class {
    HP_JAVA_OBJECT = 0,
    HP_JAVA_CLASS = 1,
    HP_JAVA_OBJECT_ARRAY = HPROF_TYPE_OBJECT,
    HP_JAVA_STRING = 3,
    HP_JAVA_LOADER = HPROF_TYPE_LIMIT,
    HP_JAVA_REFERENCE,
    HP_JAVA_SOFT,
    HP_JAVA_WEAK,
    HP_JAVA_FINAL,
    HP_JAVA_PHANTOM,
    HP_JAVA_TAIL,
    HP_JAVA_COUNT,
};

/* What a writer shares with its forks. Once it has any, little but the atomics changes. */
struct hp_dump {
    hprof_sink_fn *sink;
    void *sink_context;
    int fd;
    struct hprof_writer_options options;
    struct hprof_vm_layout vm;
    uint64_t stamp; /* tells this dump's handles from stale ones */
    uint64_t next_string_id;
    uint64_t written; /* bytes, under the lock */

    struct hp_declared_class *classes, *last_class;
    struct hp_declared_thread *threads, *last_thread;
    uint32_t class_count, thread_count;
    uint64_t java_ids[HP_JAVA_COUNT];
    unsigned java_added; /* a bit for each that the writer declared itself */
    uint64_t referent_name_id;
    bool has_tails;

    atomic_uint id_blocks, forks;
    atomic_int status;
    struct hprof_error error; /* filled by whoever set the status */
};

enum hp_phase {
    HP_DECLARING,
    HP_IN_HEAP,
    HP_FINISHED
};

struct hp_tail {
    uint64_t id, count;
    enum hprof_type type;
};

struct hprof_writer {
    uint8_t *cursor;
    uint64_t fast_end; /* the address of `end` while a sub-record can simply be appended, else 0 */
    uint64_t stamp;
    unsigned id_size;
    uint8_t *start, *end;
    struct hp_dump *dump;
    enum hp_phase phase;
    bool is_fork;

    bool large;          /* a large segment is open, and the lock held */
    uint64_t large_left; /* its bytes that no sub-record has claimed yet */

    uint64_t elements_left; /* of the open array */
    enum hprof_type element_type;
    struct hp_tail tails[HP_EXTRA_COUNT]; /* those to come, the next one last */
    unsigned tail_count;

    uint32_t android_heap, stated_heap; /* as wanted, and as the open segment says */
    uint64_t android_heap_name;
    uint64_t next_id, ids_left;
};

/* Each returns false. `subject`, which may be null, is quoted behind the message. */
bool hp_writer_fail(struct hprof_writer *writer, enum hprof_status status, const char *message,
                    const char *subject);
static inline bool hp_misuse(struct hprof_writer *writer, const char *message, const char *subject)
{
    hp_writer_fail(writer, HPROF_ERROR_MISUSE, message, subject);
    return false;
}

static inline bool hp_writer_ok(const struct hprof_writer *writer)
{
    return writer && atomic_load_explicit(&writer->dump->status, memory_order_relaxed) == HPROF_OK;
}

/* `bits` is one id, or several or-ed together. */
HP_INLINE void hp_check_ids(struct hprof_writer *writer, uint64_t bits, unsigned id_size)
{
    if (id_size == 4 && HP_UNLIKELY(bits >> 32))
        hp_misuse(writer, "an id does not fit in 4 bytes; set id_size to 8", NULL);
}

/* An id for an object or class that the writer adds. */
uint64_t hp_new_id(struct hprof_writer *writer);

void hp_flush(struct hprof_writer *writer);
/* Ends the open segment with `data`, which has room in it but is not copied. */
void hp_flush_with(struct hprof_writer *writer, const void *data, size_t length);
/* How much of a sub-record to store next, in whole `width`s; or 0, having made room. */
size_t hp_next_piece(struct hprof_writer *writer, unsigned width);
/* `data` may be null, for zeros. */
void hp_put(struct hprof_writer *writer, const void *data, uint64_t length);
void hp_put_number(struct hprof_writer *writer, uint64_t value, unsigned width);
void hp_put_id(struct hprof_writer *writer, uint64_t id);
void hp_put_value(struct hprof_writer *writer, uint64_t value, enum hprof_type type);

/* Whether declarations may be written. Fails the writer if they have ended. */
bool hp_declaring(struct hprof_writer *writer);
/* Puts the header of a top-level record among the declarations. */
bool hp_begin_declaration(struct hprof_writer *writer, uint8_t tag, uint64_t length);

/* Ends the declarations if need be. False where the writer has failed or is in an array. */
bool hp_enter_heap(struct hprof_writer *writer);
bool hp_make_room(struct hprof_writer *writer, uint64_t length);
void hp_settle(struct hprof_writer *writer);

/* Makes room in one segment for `length` bytes: at the cursor, unless the writer is then large. */
HP_INLINE bool hp_begin_subrecord(struct hprof_writer *writer, uint64_t length)
{
    return HP_LIKELY((uintptr_t)writer->cursor + length <= writer->fast_end) ||
           hp_make_room(writer, length);
}

HP_INLINE void hp_end_subrecord(struct hprof_writer *writer)
{
    if (HP_UNLIKELY(!writer->fast_end))
        hp_settle(writer);
}

/* The bytes of sub-records, tag included. `count` is below 2^60. */
HP_INLINE uint64_t hp_instance_length(unsigned id_size, uint64_t packed)
{
    return 9 + 2 * id_size + packed;
}

HP_INLINE uint64_t hp_array_length(unsigned id_size, enum hprof_type type, uint64_t count)
{
    return 9 + id_size + (type == HPROF_TYPE_OBJECT ? id_size : 1) +
           count * hp_type_width(type, id_size);
}

/* Puts all of an array's sub-record but its elements. `class_id` is for references. */
void hp_put_array_header(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                         enum hprof_type type, uint64_t class_id, uint64_t count);
/* Checks an array and makes room for it. */
bool hp_begin_array(struct hprof_writer *writer, enum hprof_type type, uint64_t count);

/* The sink of hprof_writer_open_fd(). Its context points at the descriptor. */
hprof_sink_fn hp_fd_sink;

#endif
