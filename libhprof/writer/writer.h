/*
 * The writer turns a runtime's classes, threads and objects into HPROF records. It must work in a
 * dying process, so all of its state lives in the caller's buffer and handles.
 *
 * A dump has two phases. While the caller is declaring, top-level records (strings, classes, stacks
 * and metadata) pass through the buffer as plain bytes. The first object or root begins the heap
 * phase, in which the buffer holds one segment of sub-records at a time. A fork is a second struct
 * hprof_writer with its own buffer, which shares the struct hp_dump and takes the caller's lock for
 * each segment.
 *
 * After an error every function still works, but nothing reaches the sink. So code checks for an
 * error at the start of a record, and not after each step.
 *
 * Each module uses only those before it in this list:
 *   writer, stream        state and errors; the buffer and its segments
 *   record, metadata      the encoding of each record
 *   frame_strings         the strings that frames share
 *   java, class, thread   declarations, and the sub-records that they owe to the heap
 *   heap                  the change from the first phase to the second
 *   array, instance, root, raw, open   the rest of the public functions
 */
#ifndef HP_WRITER_WRITER_H
#define HP_WRITER_WRITER_H

#include "base/bytes.h"
#include "base/format.h"

#include <hprof/writer/raw.h>
#include <stdatomic.h>

#define HP_EMPTY_TRACE 1 /* the serial of the empty stack trace that every object refers to */

/* The classes that the writer adds. The value of a primitive array class is its enum hprof_type. */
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

/* The state that a writer shares with its forks. Once forks exist, little but atomics changes. */
struct hp_dump {
    hprof_sink_fn *sink;
    void *sink_context;
    int fd;
    struct hprof_writer_options options;
    struct hprof_vm_layout vm;
    uint64_t cookie; /* stored in each handle, to tell this dump's handles from stale ones */
    uint64_t next_string_id;
    struct hp_frame_strings *frame_strings; /* null outside the time that frame_strings.h names */
    uint64_t written;                       /* the bytes given to the sink; guarded by the lock */

    struct hp_declared_class *classes, *last_class;
    struct hp_declared_thread *threads, *last_thread;
    uint32_t class_count, thread_count;
    uint64_t java_ids[HP_JAVA_COUNT];
    unsigned java_added; /* a bit for each Java class that the writer declared itself */
    uint64_t referent_name_id;
    bool has_tails;

    atomic_uint id_blocks, forks;
    atomic_int status;
    struct hprof_error error; /* filled by the thread that set the status */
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
    /* The address of `end` while a sub-record can simply be appended. 0 forces the slow path. */
    uint64_t fast_end;
    uint64_t cookie;
    unsigned id_size;
    uint8_t *start, *end;
    struct hp_dump *dump;
    enum hp_phase phase;
    bool is_fork;

    bool streaming;         /* a streamed segment is open (see stream.h), and the lock is held */
    uint64_t streamed_left; /* the bytes of that segment that no sub-record has claimed yet */

    uint64_t elements_left; /* the elements that the open array still needs */
    enum hprof_type element_type;
    struct hp_tail tails[HP_EXTRA_COUNT]; /* a stack of the tails that are still to be written */
    unsigned tail_count;

    uint32_t android_heap; /* the Android heap that the caller has chosen */
    uint32_t segment_heap; /* the Android heap that the open segment has last named */
    uint64_t android_heap_name;
    uint64_t next_id, ids_left;
};

/* Records the first error of the dump. `subject`, which may be null, is appended to the message. */
void hp_writer_set_error(struct hprof_writer *writer, enum hprof_status status, int cause,
                         const char *message, const char *subject);

/* These record an error, release the lock if it is held, and return false. */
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

/* Fails the writer if an id is too wide. `bits` is one id, or the bitwise or of several. */
HP_INLINE void hp_check_ids(struct hprof_writer *writer, uint64_t bits, unsigned id_size)
{
    if (id_size == 4 && HP_UNLIKELY(bits >> 32))
        hp_misuse(writer, "an id does not fit in 4 bytes; set id_size to 8", NULL);
}

/* Returns a new id for an object or class that the writer adds. */
uint64_t hp_new_id(struct hprof_writer *writer);

/* These call the caller's lock and unlock functions, if there are any. */
void hp_writer_lock(struct hprof_writer *writer);
void hp_writer_unlock(struct hprof_writer *writer);
/* Releases the lock of a streamed segment, if one is open. */
void hp_end_streaming(struct hprof_writer *writer);

#endif
