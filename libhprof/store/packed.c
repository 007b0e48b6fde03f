/*
 * The numbers are cut into blocks, each of which is coded on its own. A block has the difference of
 * each number from the one before, zigzagged and in LEB128. A difference of 0 is followed by the
 * count of those that come right after it.
 */
#include "store/packed.h"

#include "base/bytes.h"

#define BLOCK_NUMBERS (1 << 16)

/* The blocks follow this header. */
struct header {
    uint64_t count;
    uint64_t offsets[]; /* Each says where a block begins, and a last one where all end. */
};

struct coding {
    uint32_t *numbers;
    uint64_t count;
    uint64_t *offsets;
    uint8_t *bytes;
};

static uint64_t block_count(uint64_t numbers)
{
    return (numbers + BLOCK_NUMBERS - 1) / BLOCK_NUMBERS;
}

/* Returns the new length. Where `out` is null, it only measures. */
HP_INLINE uint64_t put(uint8_t *out, uint64_t length, uint32_t value)
{
    for (; value >= 0x80; value >>= 7, length++)
        if (out)
            out[length] = (uint8_t)(value | 0x80);
    if (out)
        out[length] = (uint8_t)value;
    return length + 1;
}

HP_INLINE uint32_t take(const uint8_t **at)
{
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

HP_INLINE uint64_t encode(const struct coding *job, uint64_t block, uint8_t *out)
{
    const uint32_t *at = job->numbers + block * BLOCK_NUMBERS;
    const uint32_t *end = job->numbers + hp_min((block + 1) * BLOCK_NUMBERS, job->count);
    uint64_t length = 0;
    for (uint32_t last = 0; at < end;) {
        uint32_t difference = *at - last;
        last = *at++;
        length = put(out, length, difference << 1 ^ -(difference >> 31));
        if (difference)
            continue;
        const uint32_t *run = at;
        while (at < end && *at == last)
            at++;
        length = put(out, length, (uint32_t)(at - run));
    }
    return length;
}

static bool measure_block(void *context, uint64_t block, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct coding *job = context;
    job->offsets[block + 1] = encode(job, block, NULL);
    return true;
}

static bool write_block(void *context, uint64_t block, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct coding *job = context;
    encode(job, block, job->bytes + job->offsets[block]);
    return true;
}

static bool read_block(void *context, uint64_t block, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct coding *job = context;
    const uint8_t *at = job->bytes + job->offsets[block];
    const uint8_t *end = job->bytes + job->offsets[block + 1];
    uint32_t *out = job->numbers + block * BLOCK_NUMBERS;
    for (uint32_t last = 0; at < end;) {
        uint32_t code = take(&at);
        last += code >> 1 ^ -(code & 1);
        *out++ = last;
        for (uint32_t repeats = code ? 0 : take(&at); repeats; repeats--)
            *out++ = last;
    }
    return true;
}

static bool write_blocks(struct hp_store *store, struct hp_work *work, struct coding *job,
                         struct hp_array *packed)
{
    uint64_t blocks = block_count(job->count), table_bytes = (blocks + 1) * sizeof *job->offsets;
    job->offsets[0] = sizeof(struct header) + table_bytes;
    for (uint64_t i = 0; i < blocks; i++)
        job->offsets[i + 1] += job->offsets[i];
    if (!hp_array_make(store, packed, job->offsets[blocks], work->error))
        return false;
    struct header *header = packed->data;
    header->count = job->count;
    memcpy(header->offsets, job->offsets, table_bytes);
    job->bytes = packed->data;
    return hp_work_run(work, blocks, write_block, job);
}

bool hp_pack(struct hp_store *store, struct hp_work *work, const struct hp_array *plain,
             struct hp_array *packed)
{
    struct coding job = {plain->data, .count = HP_ARRAY_COUNT(*plain, uint32_t)};
    uint64_t blocks = block_count(job.count);
    struct hp_array offsets;
    if (!hp_array_make(store, &offsets, (blocks + 1) * sizeof *job.offsets, work->error))
        return false;
    job.offsets = offsets.data;
    bool ok =
        hp_work_run(work, blocks, measure_block, &job) && write_blocks(store, work, &job, packed);
    hp_array_free(store, &offsets);
    return ok;
}

bool hp_unpack(struct hp_store *store, struct hp_work *work, const struct hp_array *packed,
               struct hp_array *plain)
{
    struct header *header = packed->data;
    if (!hp_array_make(store, plain, header->count * sizeof(uint32_t), work->error))
        return false;
    struct coding job = {plain->data, header->count, header->offsets, packed->data};
    return hp_work_run(work, block_count(job.count), read_block, &job);
}
