/*
 * The gzip sink. Input is collected in a batch of blocks. A full batch is deflated on all threads
 * and then written in order. Block boundaries depend only on the position in the data, so the
 * output is the same for any number of threads.
 */
#include "base/base.h"
#include "base/options.h"
#include "base/system.h"
#include "base/work.h"
#include "writer/fd.h"

#include <hprof/writer/gzip.h>
#define ZLIB_CONST
#include <zlib.h>

#define BLOCK_BYTES (1 << 20)
#define COMMENT "HPROF BLOCKSIZE=1048576"
#define BLOCKS_PER_THREAD 4          /* with several each, an uneven batch leaves few idle */
#define MAX_THREADS 32               /* a single producer cannot keep more threads busy */
#define GZIP_WINDOW (MAX_WBITS + 16) /* adding 16 asks zlib for a gzip header */
#define MEMORY_LEVEL 8

struct block {
    size_t member_length;
    uint8_t data[BLOCK_BYTES];
    uint8_t *member;
};

struct hprof_gzip {
    hprof_sink_fn *sink;
    void *context;
    int fd, failure;
    bool started;
    struct hp_work work;
    struct hprof_error error;
    z_stream streams[MAX_THREADS];
    unsigned stream_count;
    size_t capacity, filled; /* in bytes, for the whole batch */
    struct block *blocks;
    uint8_t *members;    /* the storage of every block's member */
    size_t member_bytes; /* the most that one block can deflate to */
};

static bool deflate_block(void *context, uint64_t index, unsigned worker, struct hprof_error *error)
{
    struct hprof_gzip *gzip = context;
    struct block *block = &gzip->blocks[index];
    z_stream *stream = &gzip->streams[worker];
    Bytef comment[] = COMMENT;
    gz_header header = {.comment = index == 0 && !gzip->started ? comment : NULL};
    deflateReset(stream);
    deflateSetHeader(stream, &header);
    stream->next_in = block->data;
    stream->avail_in = (uInt)hp_min(gzip->filled - index * BLOCK_BYTES, BLOCK_BYTES);
    stream->next_out = block->member;
    stream->avail_out = (uInt)gzip->member_bytes;
    if (deflate(stream, Z_FINISH) != Z_STREAM_END)
        return hp_fail(error, HPROF_ERROR_MISUSE, "zlib could not deflate a block");
    block->member_length = gzip->member_bytes - stream->avail_out;
    return true;
}

static void write_batch(struct hprof_gzip *gzip)
{
    size_t count = (size_t)hp_max((gzip->filled + BLOCK_BYTES - 1) / BLOCK_BYTES, 1);
    bool deflated = count == 1 ? deflate_block(gzip, 0, 0, &gzip->error)
                               : hp_work_run(&gzip->work, count, deflate_block, gzip);
    if (!deflated)
        gzip->failure = EIO;
    for (struct block *each = gzip->blocks; each < gzip->blocks + count && !gzip->failure; each++)
        gzip->failure = gzip->sink(gzip->context, each->member, each->member_length);
    gzip->started = true;
    gzip->filled = 0;
}

int hprof_gzip_write(void *context, const void *data, size_t length)
{
    struct hprof_gzip *gzip = context;
    if (!gzip)
        return EINVAL;
    for (size_t done = 0; done < length && !gzip->failure;) {
        size_t used = gzip->filled % BLOCK_BYTES,
               piece = (size_t)hp_min(length - done, BLOCK_BYTES - used);
        memcpy(gzip->blocks[gzip->filled / BLOCK_BYTES].data + used, (const char *)data + done,
               piece);
        done += piece;
        gzip->filled += piece;
        if (gzip->filled == gzip->capacity)
            write_batch(gzip);
    }
    return gzip->failure;
}

static void release(struct hprof_gzip *gzip)
{
    while (gzip->stream_count)
        deflateEnd(&gzip->streams[--gzip->stream_count]);
    free(gzip->members);
    free(gzip->blocks);
    free(gzip);
}

int hprof_gzip_close(struct hprof_gzip *gzip)
{
    if (!gzip)
        return 0;
    if (!gzip->failure && (gzip->filled || !gzip->started))
        write_batch(gzip);
    int failure = gzip->failure;
    release(gzip);
    return failure;
}

/* The bound differs between implementations: at level 1, zlib-ng may add an eighth. */
static bool allocate_members(struct hprof_gzip *gzip, size_t blocks)
{
    gzip->member_bytes = deflateBound(&gzip->streams[0], BLOCK_BYTES) + sizeof COMMENT;
    gzip->members = hp_malloc(blocks * gzip->member_bytes);
    if (!gzip->members)
        return false;
    for (size_t i = 0; i < blocks; i++)
        gzip->blocks[i].member = gzip->members + i * gzip->member_bytes;
    return true;
}

static bool allocate(struct hprof_gzip *gzip, const struct hprof_gzip_options *options)
{
    unsigned threads =
        options->threads == HPROF_ALL_CORES ? 0 : (unsigned)hp_max(options->threads, 1);
    hp_work_init(&gzip->work, threads, NULL, NULL, &gzip->error);
    threads = gzip->work.threads = (unsigned)hp_min(gzip->work.threads, MAX_THREADS);
    size_t blocks = threads > 1 ? threads * BLOCKS_PER_THREAD : 1;
    gzip->capacity = blocks * BLOCK_BYTES;
    gzip->blocks = hp_malloc(blocks * sizeof *gzip->blocks);
    if (!gzip->blocks)
        return false;
    int level = options->level ? options->level : Z_BEST_SPEED;
    for (; gzip->stream_count < threads; gzip->stream_count++) {
        z_stream *stream = &gzip->streams[gzip->stream_count];
        if (hp_fault(ENOMEM))
            return false;
        if (deflateInit2(stream, level, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                         Z_DEFAULT_STRATEGY) != Z_OK)
            return false;
    }
    return allocate_members(gzip, blocks);
}

struct hprof_gzip *hprof_gzip_open(hprof_sink_fn *sink, void *context,
                                   const struct hprof_gzip_options *options,
                                   struct hprof_error *error)
{
    struct hprof_gzip_options ours;
    if (!hp_options_copy(&ours, sizeof ours, options)) {
        (void)hp_fail(error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
        return NULL;
    }
    if (!sink || ours.level < 0 || ours.level > Z_BEST_COMPRESSION) {
        (void)hp_fail(error, HPROF_ERROR_MISUSE, "gzip needs a sink and a level from 1 to 9");
        return NULL;
    }
    struct hprof_gzip *gzip = hp_calloc(1, sizeof *gzip);
    if (!gzip || !allocate(gzip, &ours)) {
        if (gzip)
            release(gzip);
        (void)hp_fail(error, HPROF_ERROR_MEMORY, "out of memory for gzip; fewer threads need less");
        return NULL;
    }
    gzip->sink = sink;
    gzip->context = context;
    return gzip;
}

struct hprof_gzip *hprof_gzip_open_fd(int fd, const struct hprof_gzip_options *options,
                                      struct hprof_error *error)
{
    struct hprof_gzip *gzip = hprof_gzip_open(hp_fd_sink, NULL, options, error);
    if (gzip) {
        gzip->fd = fd;
        gzip->context = &gzip->fd;
    }
    return gzip;
}
