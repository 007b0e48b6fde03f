/*
 * Inflates a gzip file on all cores. Nothing says where its members begin, so each worker inflates
 * from the next bytes that look like a header. The workers then take turns in file order, and a
 * guess counts only if it begins where the previous member ended.
 */
#include "base/bytes.h"
#include "base/scratch.h"
#include "base/system.h"
#include "reader/reader.h"

#define ZLIB_CONST
#include <zlib.h>

#define BLOCK ((1 << 20) + 4096) /* more than one of HotSpot's members */
#define INPUT_STEP (2 << 20)
#define FREE_OUTPUT (2ull << 30)
#define MAX_EXPANSION 256
#define MAX_BROKEN_MEMBERS 256

struct inflation {
    const struct hp_source *in;
    int out;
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
    stream->avail_out = BLOCK;
    member->status = inflate(stream, Z_NO_FLUSH);
    member->filled = BLOCK - stream->avail_out;
}

static bool take_guess(struct inflation *job, struct member *member)
{
    pthread_mutex_lock(&job->lock);
    const uint8_t *found = job->stopped
                               ? NULL
                               : memmem(job->in->bytes + job->search_from,
                                        job->in->length - job->search_from, "\x1f\x8b\x08", 3);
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
    bool go_on = !job->stopped;
    pthread_mutex_unlock(&job->lock);
    return go_on;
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

static void note_damage(struct inflation *job, bool is_cut)
{
    if (!job->damage->message)
        *job->damage =
            (struct hprof_defect){job->written, HPROF_SEVERITY_DAMAGE,
                                  is_cut ? "the gzip stream is cut short, and what followed is "
                                           "lost; copy the file again if the original is whole"
                                         : "the gzip stream is corrupt, so data near here is lost "
                                           "or wrong; copy the file again, in binary mode"};
    job->broken++;
}

/* Gives the block its place in the output. */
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
    if (job->written > FREE_OUTPUT + position * MAX_EXPANSION)
        return hp_fail_at(error, HPROF_ERROR_LIMIT, job->written,
                          "at offset %llu the gzip stream passes the limit of 2 GiB plus %d times "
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
    return hp_write_at(job->out, member->block, member->filled, member->destination) ||
           hp_fail_system(error, "cannot write the inflated copy to the scratch folder");
}

/* In this member's turn: keeps or drops it. What stays in its block is still to be written. */
static bool settle(struct inflation *job, struct member *member, struct hprof_error *error)
{
    bool follows = member->start == job->expected;
    if (!follows && (member->start < job->expected || member->status != Z_STREAM_END)) {
        job->broken += member->start > job->expected;
        member->filled = 0;
        return true;
    }
    if (!follows)
        note_damage(job, false);
    for (; member->status == Z_OK; inflate_block(job, member))
        if (!accept_block(job, member, error) || !write_block(job, member, error))
            return false;
    if (member->status == Z_MEM_ERROR)
        return hp_fail_memory(error);
    if (!accept_block(job, member, error))
        return false;
    if (member->status != Z_STREAM_END)
        note_damage(job, member->status == Z_BUF_ERROR);
    return true;
}

static bool inflate_members(struct inflation *job, struct member *member, struct hprof_error *error)
{
    while (take_guess(job, member)) {
        inflateReset(&member->stream);
        member->stream.next_in = job->in->bytes + member->start;
        inflate_block(job, member);
        if (!await_turn(job, member))
            break;
        if (!settle(job, member, error))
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
    struct member member = {.block = hp_malloc(BLOCK)};
    bool ok = (member.block && inflateInit2(&member.stream, 16 + MAX_WBITS) == Z_OK) ||
              hp_fail_memory(error);
    ok = ok && inflate_members(context, &member, error);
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

bool hp_inflate(const struct hp_source *source, int out, struct hp_work *work,
                struct hprof_defect *damage)
{
    struct inflation job = {.in = source,
                            .out = out,
                            .work = work,
                            .damage = damage,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .turn_changed = PTHREAD_COND_INITIALIZER};
    if (!hp_work_phase(work, "inflating", source->length) ||
        !hp_work_run(work, work->threads, run_worker, &job))
        return false;
    if (!only_padding_follows(&job))
        note_damage(&job, source->length - job.expected < 3);
    return !ftruncate(out, (off_t)job.written) ||
           hp_fail_system(work->error, "cannot write the inflated copy to the scratch folder");
}
