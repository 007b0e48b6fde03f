#include "store/index_format.h"

#include "base/bytes.h"
#include "base/scratch.h"
#include "base/system.h"

#include <time.h>
#include <xxhash.h>

#define MAGIC "libhprof index\n"
#define BLOCK (2 << 20)
#define SECOND 1000000000ll
/* A clock that is set or a machine that sleeps moves the boot time too, which only costs a check.
 */
#define BOOT_TIME_TOLERANCE SECOND
/* The file system stamps the change with a coarse clock, a moment after we have read ours. */
#define CHANGE_TIME_TOLERANCE (SECOND / 20)

static uint64_t hash_header(const struct hp_index_header *header)
{
    return XXH3_64bits(header, offsetof(struct hp_index_header, hash));
}

uint64_t hp_hash_directory(const struct hp_section *sections, uint64_t count)
{
    return XXH3_64bits(sections, count * sizeof *sections);
}

/* A file's times may be anything, so the sum wraps instead of overflowing. */
static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds(now);
}

static int64_t boot_time(void)
{
    return read_clock(CLOCK_REALTIME) - read_clock(CLOCK_MONOTONIC);
}

static bool is_near(int64_t a, int64_t b, uint64_t tolerance)
{
    return (uint64_t)a - (uint64_t)b + tolerance <= 2 * tolerance;
}

bool hp_seal_holds(const struct hp_seal *seal, const struct stat *status)
{
    return seal->inode == status->st_ino && seal->time == nanoseconds(status->st_mtim) &&
           is_near(seal->time, nanoseconds(status->st_ctim), CHANGE_TIME_TOLERANCE) &&
           is_near(seal->boot_time, boot_time(), BOOT_TIME_TOLERANCE);
}

bool hp_is_unchanged(const struct stat *before, const struct stat *after)
{
    return before->st_dev == after->st_dev && before->st_ino == after->st_ino &&
           nanoseconds(before->st_mtim) == nanoseconds(after->st_mtim) &&
           nanoseconds(before->st_ctim) == nanoseconds(after->st_ctim);
}

bool hp_index_header_write(int fd, struct hp_index_header *header)
{
    struct stat status;
    if (fstat(fd, &status))
        return false;
    int64_t now = read_clock(CLOCK_REALTIME);
    memcpy(header->magic, MAGIC, sizeof MAGIC);
    header->seal = (struct hp_seal){status.st_ino, now, boot_time()};
    header->hash = hash_header(header);
    if (!hp_write_at(fd, header, sizeof *header, 0))
        return false;
    /* If the file system does not keep this time exactly, the file is merely not sealed. */
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                                     {(time_t)(now / SECOND), (long)(now % SECOND)}};
    futimens(fd, times);
    return true;
}

bool hp_index_header_read(int fd, uint64_t key, struct hp_index_header *header)
{
    if (pread(fd, header, sizeof *header, 0) != sizeof *header)
        return false;
    if (memcmp(header->magic, MAGIC, sizeof MAGIC) != 0 || header->hash != hash_header(header))
        return false;
    return header->key == key && header->section_count <= HP_MAX_SECTIONS;
}

/* Each block's hash is seeded with its position, so that their sum depends on their order. */
static bool pass_block(void *context, uint64_t block, unsigned worker, struct hprof_error *error)
{
    (void)worker;
    struct hp_section_pass *pass = context;
    const struct hp_section *section = pass->section;
    uint64_t at = block * BLOCK, bytes = hp_min(BLOCK, section->bytes - at);
    pass->hash += XXH3_64bits_withSeed(pass->data + at, bytes, section->tag + (block << 32));
    if (pass->out >= 0 && !hp_write_at(pass->out, pass->data + at, bytes, section->offset + at))
        return hp_fail_system(error, "cannot write the index %s", pass->out_path);
    if (pass->is_mapped && bytes == BLOCK)
        madvise((void *)(pass->data + at), bytes, MADV_DONTNEED);
    return pass->out < 0 || hp_work_advance(pass->work, bytes, error);
}

bool hp_section_pass_run(struct hp_section_pass *pass)
{
    return hp_work_run(pass->work, (pass->section->bytes + BLOCK - 1) / BLOCK, pass_block, pass);
}
