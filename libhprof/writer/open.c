/* Places a writer in its buffer, and begins and ends the file. */
#include "base/options.h"
#include "layout/layout.h"
#include "writer/fd.h"
#include "writer/heap.h"
#include "writer/metadata.h"

#include <errno.h>
#include <stdalign.h>
#include <time.h>

#define MAX_BUFFER_BYTES (1u << 30) /* some readers take a segment's length as signed */
#define NANOSECONDS_PER_SECOND 1000000000
#define NANOSECONDS_PER_MILLISECOND 1000000

/* The default ids of what the writer adds. Neither is likely to be an address or a counter. */
#define FIRST_WIDE_ID (1ull << 62)
#define FIRST_NARROW_ID ((1ull << 31) + 1)

struct writer_state {
    struct hprof_writer writer;
    struct hp_dump dump;
};

/* This is a constant, so that segments have the same length at any address and on any machine. */
#define STATE_BYTES 1536
_Static_assert(sizeof(struct writer_state) + alignof(struct writer_state) <= STATE_BYTES,
               "the state has outgrown its place in the buffer");

static struct hprof_writer *place_in_buffer(void *buffer, size_t length)
{
    if (!buffer || length < HPROF_WRITER_MIN_BUFFER)
        return NULL;
    uint8_t *bytes = buffer;
    struct writer_state *state = (void *)(bytes + -(uintptr_t)bytes % alignof(struct writer_state));
    memset(state, 0, sizeof *state);
    state->writer.dump = &state->dump;
    state->writer.cursor = state->writer.start = bytes + STATE_BYTES;
    state->writer.end = bytes + hp_min(length, MAX_BUFFER_BYTES);
    state->dump.error.offset = HPROF_ABSENT;
    return &state->writer;
}

static uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static bool apply_options(struct hprof_writer *writer, const struct hprof_writer_options *given)
{
    struct hprof_writer_options *options = &writer->dump->options;
    struct hprof_vm_layout *vm = &writer->dump->vm;
    if (!hp_options_copy(options, sizeof *options, given) ||
        !hp_options_copy(vm, sizeof *vm, options->layout))
        return hp_misuse(writer, HP_BAD_OPTIONS, NULL);
    if (options->id_size && options->id_size != 4 && options->id_size != 8)
        return hp_misuse(writer, "id_size must be 4 or 8", NULL);
    if (!options->lock != !options->unlock)
        return hp_misuse(writer, "lock and unlock must be set together", NULL);
    writer->id_size = options->id_size ? options->id_size : sizeof(void *);
    vm->reference = vm->reference ? vm->reference : writer->id_size;
    if (!hp_layout_complete(vm))
        return hp_misuse(writer,
                         "the layout needs references of 4 or 8 bytes, a power of two for "
                         "alignment, known field rules and no value above 65536",
                         NULL);
    if (!options->first_id)
        options->first_id = writer->id_size == 8 ? FIRST_WIDE_ID : FIRST_NARROW_ID;
    if (!options->time_ms)
        options->time_ms = nanoseconds(CLOCK_REALTIME) / NANOSECONDS_PER_MILLISECOND;
    writer->dump->next_string_id = hp_max(options->first_string_id, 1);
    return true;
}

/* The time tells successive dumps apart, and the address tells simultaneous ones apart. */
static uint64_t new_cookie(const struct hprof_writer *writer)
{
    enum {
        UNUSED_ADDRESS_BITS = 16
    };
    return ~(nanoseconds(CLOCK_MONOTONIC) ^ HPROF_ID(writer) << UNUSED_ADDRESS_BITS);
}

static void begin_file(struct hprof_writer *writer, const struct hprof_writer_options *given)
{
    const struct hprof_writer_options *options = &writer->dump->options;
    writer->id_size = 8;
    writer->cookie = writer->dump->cookie = new_cookie(writer);
    if (!apply_options(writer, given))
        return;
    const char *version = options->android ? "JAVA PROFILE 1.0.3" : "JAVA PROFILE 1.0.2";
    hp_put(writer, version, strlen(version) + 1);
    hp_put_number(writer, writer->id_size, 4);
    hp_put_number(writer, options->time_ms == HPROF_ABSENT ? 0 : options->time_ms, 8);
    hp_write_producer(writer);
    hp_write_layout(writer);
    if (!options->bare)
        hprof_raw_trace(writer, HP_EMPTY_TRACE, 0, NULL, 0);
}

struct hprof_writer *hprof_writer_open(hprof_sink_fn *sink, void *context, void *buffer,
                                       size_t length, const struct hprof_writer_options *options)
{
    struct hprof_writer *writer = place_in_buffer(buffer, length);
    if (!writer)
        return NULL;
    writer->dump->sink = sink;
    writer->dump->sink_context = context;
    if (!sink)
        hp_misuse(writer, "the writer needs a sink", NULL);
    begin_file(writer, options);
    return writer;
}

struct hprof_writer *hprof_writer_open_fd(int fd, void *buffer, size_t length,
                                          const struct hprof_writer_options *options)
{
    struct hprof_writer *writer = place_in_buffer(buffer, length);
    if (!writer)
        return NULL;
    writer->dump->fd = fd;
    writer->dump->sink = hp_fd_sink;
    writer->dump->sink_context = &writer->dump->fd;
    begin_file(writer, options);
    return writer;
}

struct hprof_writer *hprof_writer_fork(struct hprof_writer *writer, void *buffer, size_t length)
{
    if (!writer)
        return NULL;
    if (!writer->dump->options.lock)
        hp_misuse(writer, "a fork needs lock and unlock in the options", NULL);
    /* Classes and thread roots must be in the file before anything that a fork writes. */
    if (hp_enter_heap(writer) && writer->streaming)
        hp_misuse(writer, "sub-records fall short of the length of their group", NULL);
    hp_flush(writer);
    struct hprof_writer *fork = place_in_buffer(buffer, length);
    if (!fork) {
        hp_misuse(writer, "a fork's buffer is below HPROF_WRITER_MIN_BUFFER", NULL);
        return NULL;
    }
    fork->dump = writer->dump;
    fork->cookie = writer->cookie;
    fork->id_size = writer->id_size;
    fork->is_fork = true;
    fork->phase = HP_IN_HEAP;
    fork->cursor += HP_RECORD_HEADER;
    atomic_fetch_add(&writer->dump->forks, 1);
    return fork;
}

enum hprof_status hprof_writer_finish(struct hprof_writer *writer)
{
    if (!writer)
        return HPROF_ERROR_MISUSE;
    if (hp_enter_heap(writer) && writer->streaming)
        hp_misuse(writer, "sub-records fall short of the length of their group", NULL);
    if (!writer->is_fork && atomic_load(&writer->dump->forks))
        hp_misuse(writer, "every fork must be finished before its parent", NULL);
    hp_flush(writer);
    bool was_open = writer->phase != HP_FINISHED;
    writer->phase = HP_FINISHED;
    writer->fast_end = 0;
    writer->cursor = writer->start;
    if (!writer->is_fork)
        hp_flush_with(writer, (uint8_t[HP_RECORD_HEADER]){HP_TAG_HEAP_DUMP_END}, HP_RECORD_HEADER);
    enum hprof_status status = hprof_writer_status(writer);
    if (writer->is_fork && was_open)
        atomic_fetch_sub(&writer->dump->forks, 1);
    return status;
}

enum hprof_status hprof_writer_status(const struct hprof_writer *writer)
{
    return writer ? (enum hprof_status)atomic_load(&writer->dump->status) : HPROF_ERROR_MISUSE;
}

const struct hprof_error *hprof_writer_error(const struct hprof_writer *writer)
{
    static const struct hprof_error no_buffer = {HPROF_ERROR_MISUSE, 0, HPROF_ABSENT,
                                                 "the buffer is below HPROF_WRITER_MIN_BUFFER"};
    return writer ? &writer->dump->error : &no_buffer;
}
