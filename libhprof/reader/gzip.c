#include "reader/gzip.h"

#include "base/bytes.h"
#include "base/scratch.h"
#include "base/system.h"
#include "reader/magic.h"

#define ZLIB_CONST
#include <zlib.h>

#define BLOCK_BYTES ((1 << 20) + 4096) /* more than one of HotSpot's members */
#define INPUT_STEP (2 << 20)
#define MAX_BROKEN_MEMBERS 256
#define GZIP_WINDOW (MAX_WBITS + 16) /* adding 16 tells zlib to expect a gzip header */
#define MEMBER_MAGIC "\x1f\x8b\x08"
#define MEMBER_MAGIC_LENGTH (sizeof MEMBER_MAGIC - 1)

/* Against decompression bombs, the output may be this much plus a multiple of the input so far. */
#define BASE_OUTPUT_LIMIT (2ull << 30)
#define MAX_EXPANSION 256

struct inflation {
    const struct hp_source *in;
    int out;
    const char *folder;
    struct hp_work *work;
    struct hprof_defect *damage;

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    uint64_t search_from, tickets, turn;
    bool stopped;

    /* Only the worker whose turn it is uses these. */
    uint64_t expected, written;
    unsigned broken;
};

struct member {
    z_stream stream;
    uint8_t *block;
    uint64_t start, ticket;
    uint64_t filled, destination;
    int status;
};

static uint64_t input_position(const struct inflation *job, const struct member *member)
{
    return (uint64_t)(member->stream.next_in - job->in->bytes);
}

static void inflate_block(const struct inflation *job, struct member *member)
{
    z_stream *stream = &member->stream;
    stream->avail_in = (uInt)hp_min(job->in->length - input_position(job, member), INPUT_STEP);
    stream->next_out = member->block;
    stream->avail_out = BLOCK_BYTES;
    member->status = inflate(stream, Z_NO_FLUSH);
    member->filled = BLOCK_BYTES - stream->avail_out;
}

static bool claim_candidate(struct inflation *job, struct member *member)
{
    pthread_mutex_lock(&job->lock);
    const uint8_t *found =
        job->stopped ? NULL
                     : memmem(job->in->bytes + job->search_from, job->in->length - job->search_from,
                              MEMBER_MAGIC, MEMBER_MAGIC_LENGTH);
    job->search_from = found ? (uint64_t)(found - job->in->bytes) + 1 : job->in->length;
    if (found) {
        member->start = job->search_from - 1;
        member->ticket = job->tickets++;
    }
    pthread_mutex_unlock(&job->lock);
    return found;
}

static bool await_turn(struct inflation *job, const struct member *member)
{
    pthread_mutex_lock(&job->lock);
    while (job->turn != member->ticket && !job->stopped)
        pthread_cond_wait(&job->turn_changed, &job->lock);
    bool keep_going = !job->stopped;
    pthread_mutex_unlock(&job->lock);
    return keep_going;
}

static void end_turn(struct inflation *job)
{
    pthread_mutex_lock(&job->lock);
    job->turn++;
    job->search_from = hp_max(job->search_from, job->expected);
    job->stopped |= job->broken > MAX_BROKEN_MEMBERS;
    pthread_cond_broadcast(&job->turn_changed);
    pthread_mutex_unlock(&job->lock);
}

static void stop(struct inflation *job)
{
    pthread_mutex_lock(&job->lock);
    job->stopped = true;
    pthread_cond_broadcast(&job->turn_changed);
    pthread_mutex_unlock(&job->lock);
}

static void record_damage(struct inflation *job, bool is_truncated)
{
    if (!job->damage->message)
        *job->damage = (struct hprof_defect){
            job->written, HPROF_SEVERITY_DAMAGE,
            is_truncated ? "the gzip stream is cut short, and what followed is "
                           "lost; copy the file again if the original is whole"
                         : "the gzip stream is corrupt, so data near here is lost "
                           "or wrong; copy the file again, in binary mode"};
    job->broken++;
}

/* Assigns the block its offset in the output. */
static bool accept_block(struct inflation *job, struct member *member, struct hprof_error *error)
{
    uint64_t position = input_position(job, member), consumed = position - job->expected;
    if (!job->written && member->filled && !hp_check_magic(member->block, member->filled, error))
        return false;
    member->destination = job->written;
    job->written += member->filled;
    hp_source_release(job->in, job->expected & ~(uint64_t)(INPUT_STEP - 1),
                      position & ~(uint64_t)(INPUT_STEP - 1));
    job->expected = position;
    if (job->written > BASE_OUTPUT_LIMIT + position * MAX_EXPANSION)
        return hp_fail_at(error, HPROF_ERROR_LIMIT, job->written,
                          "at offset %llu the gzip stream exceeds the limit of 2 GiB plus %d times "
                          "its own size; if you trust the file, run gunzip on it first",
                          (unsigned long long)job->written, MAX_EXPANSION);
    return hp_work_advance(job->work, consumed, error);
}

static bool write_block(const struct inflation *job, const struct member *member,
                        struct hprof_error *error)
{
    /* Zeros become a hole, which costs neither time nor disk. */
    if (!member->filled ||
        (!member->block[0] && !memcmp(member->block, member->block + 1, member->filled - 1)))
        return true;
    if (!hp_write_at(job->out, member->block, member->filled, member->destination))
        return hp_fail_system(error, "cannot write the inflated copy in %s", job->folder);
    return true;
}

/*
 * Keeps or drops a member during its turn. The caller writes the last block after the turn, so that
 * other workers do not wait for that.
 */
static bool commit_member(struct inflation *job, struct member *member, struct hprof_error *error)
{
    bool follows = member->start == job->expected;
    if (!follows && (member->start < job->expected || member->status != Z_STREAM_END)) {
        job->broken += member->start > job->expected;
        member->filled = 0;
        return true;
    }
    if (!follows)
        record_damage(job, false);
    for (; member->status == Z_OK; inflate_block(job, member))
        if (!accept_block(job, member, error) || !write_block(job, member, error))
            return false;
    if (member->status == Z_MEM_ERROR)
        return hp_fail_memory(error);
    if (!accept_block(job, member, error))
        return false;
    if (member->status != Z_STREAM_END)
        record_damage(job, member->status == Z_BUF_ERROR);
    return true;
}

static bool inflate_members(struct inflation *job, struct member *member, struct hprof_error *error)
{
    while (claim_candidate(job, member)) {
        inflateReset(&member->stream);
        member->stream.next_in = job->in->bytes + member->start;
        inflate_block(job, member);
        if (!await_turn(job, member))
            break;
        if (!commit_member(job, member, error))
            return false;
        end_turn(job);
        if (!write_block(job, member, error))
            return false;
    }
    return true;
}

static bool run_worker(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)task, (void)worker;
    struct member member = {.block = hp_malloc(BLOCK_BYTES)};
    bool ok;
    if (!member.block || inflateInit2(&member.stream, GZIP_WINDOW) != Z_OK)
        ok = hp_fail_memory(error);
    else
        ok = inflate_members(context, &member, error);
    if (!ok)
        stop(context);
    inflateEnd(&member.stream);
    free(member.block);
    return ok;
}

/* Tapes and some transfers pad with zeros, which gzip accepts too. */
static bool only_padding_follows(const struct inflation *job)
{
    for (uint64_t at = job->expected; at < job->in->length; at++)
        if (job->in->bytes[at])
            return false;
    return true;
}

bool hp_inflate(const struct hp_source *source, int out, const char *folder, struct hp_work *work,
                struct hprof_defect *damage)
{
    struct inflation job = {.in = source,
                            .out = out,
                            .folder = folder,
                            .work = work,
                            .damage = damage,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .turn_changed = PTHREAD_COND_INITIALIZER};
    if (!hp_work_phase(work, "inflating", source->length))
        return false;
    if (!hp_work_run(work, work->threads, run_worker, &job))
        return false;
    if (!only_padding_follows(&job))
        record_damage(&job, source->length - job.expected < MEMBER_MAGIC_LENGTH);
    if (ftruncate(out, (off_t)job.written))
        return hp_fail_system(work->error, "cannot write the inflated copy in %s", folder);
    return true;
}
