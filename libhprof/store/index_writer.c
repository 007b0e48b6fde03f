#include "store/index_writer.h"

#include "base/scratch.h"
#include "base/system.h"

#include <libgen.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <time.h>

#define SMALL_ALIGNMENT 64
#define LARGE_ALIGNMENT (64 << 10) /* No machine has larger pages. */

#define MAX_EXPENDABLE_SECTIONS 256
#define MAX_EXPENDABLE_BYTES (64 << 20)

/* The file is written anew once its dead bytes exceed both this size and this part of the rest. */
#define MAX_DEAD_BYTES (4 << 20)
#define DEAD_DIVISOR 4

/* The index leaves half of the free space, and this part of the volume up to this size. */
#define SPARE_DIVISOR 10
#define MAX_SPARE_BYTES (2ull << 30)

/* Another run may have been suspended while it holds the lock, so the wait has an end. */
#define LOCK_ATTEMPTS 1000
#define LOCK_PAUSE_NANOSECONDS 10000000

struct planned_section {
    struct hp_section section;
    const uint8_t *data;
    const struct hp_new_section *added; /* It is null for a section that carries over. */
};

struct saving {
    struct hp_index_update *update;
    struct hprof_error *error;
    int locked; /* This is the file at the path, or -1. */
    struct hp_index_file current;
    bool was_absent, lost_race;

    HP_LIST(struct planned_section) plan; /* The oldest comes first. */
    struct hp_index_header header;
    uint64_t begin, end; /* The run writes this range of the file. */

    int fd;
    char staged[PATH_MAX + 8]; /* It is always the same, so a later run removes what a kill left. */
};

/* ---- Taking turns ---- */

static bool is_at_path(int fd, const char *path)
{
    struct stat ours, named;
    return !fstat(fd, &ours) && !stat(path, &named) && ours.st_dev == named.st_dev &&
           ours.st_ino == named.st_ino;
}

/* A mapping of the file would keep the lock after close(). */
static void unlock(int fd)
{
    flock(fd, LOCK_UN);
    close(fd);
}

/* Leaves `locked` at -1 where there is nothing that we could append to. */
static bool lock_current(struct saving *job)
{
    const char *path = job->update->path;
    for (unsigned attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        int fd = hp_open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        job->was_absent = fd < 0 && errno == ENOENT;
        if (fd < 0)
            return !hp_is_temporary_failure(errno) ||
                   hp_fail_system(job->error, "cannot open the index %s", path);
        int cause = flock(fd, LOCK_EX | LOCK_NB) ? errno : 0;
        if (!cause && is_at_path(fd, path)) {
            job->locked = fd;
            return true;
        }
        unlock(fd);
        if (cause && cause != EWOULDBLOCK)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NANOSECONDS}, NULL);
    }
    errno = EBUSY;
    return hp_fail_system(job->error, "another process keeps the index %s locked", path);
}

/* The file is read again, because other runs may have added to it since this one began. */
static bool read_current(struct saving *job)
{
    errno = 0;
    if (job->locked < 0 || hp_index_file_map(&job->current, job->locked, job->update->key))
        return true;
    return !hp_is_temporary_failure(errno) ||
           hp_fail_system(job->error, "cannot read the index %s", job->update->path);
}

/* ---- Planning ---- */

static bool is_replaced(const struct hp_index_update *update, uint64_t tag)
{
    for (size_t i = 0; i < update->added.count; i++)
        if (update->added.items[i].name.tag == tag)
            return true;
    return false;
}

/* If the file is as this run read it, then what the run found out about its sections holds. */
static const struct hp_index_file *file_to_extend(const struct saving *job)
{
    const struct hp_index_file *old = job->update->old, *current = &job->current;
    bool is_same =
        old->length == current->length && hp_is_unchanged(&old->status, &current->status);
    return current->bytes && !is_same ? current : old;
}

static bool list_sections(struct saving *job)
{
    const struct hp_index_update *update = job->update;
    const struct hp_index_file *file = file_to_extend(job);
    for (size_t i = 0; i < file->section_count; i++) {
        struct hp_section section = file->sections[i];
        if (!section.offset || is_replaced(update, section.tag))
            continue;
        /* A file that is no longer at the path may have been changed since it was checked. */
        section.is_checked = section.is_checked && job->current.bytes;
        if (!HP_PUSH(&job->plan,
                     (struct planned_section){section, file->bytes + section.offset, NULL}))
            return hp_fail_memory(job->error);
    }
    for (size_t i = 0; i < update->added.count; i++) {
        const struct hp_new_section *added = &update->added.items[i];
        struct hp_section section = {added->name.tag, added->name.version, .is_checked = true,
                                     added->is_expendable, .bytes = added->array->bytes};
        if (!HP_PUSH(&job->plan, (struct planned_section){section, added->array->data, added}))
            return hp_fail_memory(job->error);
    }
    return true;
}

static void evict_oldest(struct saving *job)
{
    uint64_t count = 0, bytes = 0;
    for (size_t i = 0; i < job->plan.count; i++) {
        const struct hp_section *section = &job->plan.items[i].section;
        count += section->is_expendable;
        bytes += section->is_expendable ? section->bytes : 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < job->plan.count; i++) {
        const struct hp_section *section = &job->plan.items[i].section;
        bool is_over = count > MAX_EXPENDABLE_SECTIONS || bytes > MAX_EXPENDABLE_BYTES;
        if (section->is_expendable && is_over) {
            count--;
            bytes -= section->bytes;
        } else {
            job->plan.items[kept++] = job->plan.items[i];
        }
    }
    job->plan.count = kept;
}

static bool can_append(const struct saving *job)
{
    if (!job->current.bytes || !job->update->added.count)
        return job->current.bytes;
    uint64_t live = 0, kept = 0;
    for (size_t i = 0; i < job->plan.count; i++) {
        live += job->plan.items[i].section.bytes;
        kept += job->plan.items[i].added ? 0 : job->plan.items[i].section.bytes;
    }
    uint64_t dead = (uint64_t)job->current.status.st_size - kept;
    return dead <= hp_max(MAX_DEAD_BYTES, live / DEAD_DIVISOR);
}

/* Gives an offset from `begin` on to each section that has to be written, and to the directory. */
static void place_sections(struct saving *job, bool is_appending)
{
    job->begin = is_appending ? (uint64_t)job->current.status.st_size : 0;
    uint64_t at = hp_max(job->begin, sizeof job->header);
    for (size_t i = 0; i < job->plan.count; i++) {
        struct hp_section *section = &job->plan.items[i].section;
        if (is_appending && !job->plan.items[i].added)
            continue;
        section->offset =
            hp_align(at, section->bytes < HP_LARGE_SECTION ? SMALL_ALIGNMENT : LARGE_ALIGNMENT);
        at = section->offset + section->bytes;
    }
    job->header = (struct hp_index_header){.key = job->update->key,
                                           .directory_offset = hp_align(at, SMALL_ALIGNMENT),
                                           .section_count = job->plan.count};
    job->end = job->header.directory_offset + job->plan.count * sizeof(struct hp_section);
}

/* ---- Writing ---- */

static unsigned long long megabytes(uint64_t bytes)
{
    return (bytes + 999999) / 1000000;
}

/* A host that dumps its heap is often in trouble already, and a cache must not add to that. */
static bool check_free_space(const struct saving *job)
{
    struct statvfs volume;
    if (fstatvfs(job->fd, &volume) || !volume.f_blocks)
        return true;
    uint64_t needed = job->end - job->begin,
             available = (uint64_t)volume.f_bavail * volume.f_frsize;
    uint64_t spare =
        hp_min((uint64_t)volume.f_blocks * volume.f_frsize / SPARE_DIVISOR, MAX_SPARE_BYTES);
    if (needed + hp_max(spare, available / 2) <= available)
        return true;
    errno = ENOSPC;
    return hp_fail_system(job->error, "%s would take %llu MB of the last %llu MB on its disk",
                          job->update->path, megabytes(needed), megabytes(available));
}

static bool reserve(const struct saving *job)
{
    /* A write past RLIMIT_FSIZE raises a signal instead of failing. */
    struct rlimit limit;
    bool too_large = !getrlimit(RLIMIT_FSIZE, &limit) && job->end > limit.rlim_cur;
    errno = too_large ? EFBIG : hp_reserve(job->fd, (off_t)job->end);
    if (!errno)
        return true;
    (void)hp_fail_system(job->error, "cannot write an index of %llu bytes to %s",
                         (unsigned long long)job->end, job->update->path);
    /* The call may have taken some of the blocks before it failed. */
    if (!too_large && ftruncate(job->fd, (off_t)job->begin))
        errno = 0;
    return false;
}

static bool write_section(struct saving *job, struct planned_section *planned)
{
    const struct hp_new_section *added = planned->added;
    struct hp_section_pass pass = {job->update->work, planned->data,
                                   &planned->section, .is_mapped = !added || added->is_mapped,
                                   .out = job->fd,    .out_path = job->update->path};
    if (!hp_section_pass_run(&pass))
        return false;
    if (!added) {
        planned->section.is_checked = pass.hash == planned->section.hash;
        return true;
    }
    planned->section.hash = pass.hash;
    hp_array_settle(job->update->store, added->array, job->fd, planned->section.offset);
    return true;
}

static bool fail_to_write(const struct saving *job)
{
    return hp_fail_system(job->error, "cannot write the index %s", job->update->path);
}

static bool write_directory(struct saving *job)
{
    size_t count = job->plan.count;
    struct hp_section *sections = hp_calloc(count + 1, sizeof *sections);
    if (!sections)
        return hp_fail_memory(job->error);
    for (size_t i = 0; i < count; i++)
        sections[i] = job->plan.items[i].section;
    job->header.directory_hash = hp_hash_directory(sections, count);
    bool ok =
        hp_write_at(job->fd, sections, count * sizeof *sections, job->header.directory_offset) ||
        fail_to_write(job);
    free(sections);
    return ok;
}

static bool write_all(struct saving *job)
{
    if (!check_free_space(job) || !reserve(job))
        return false;
    if (!hp_work_phase(job->update->work, "saving the index", job->end - job->begin))
        return false;
    for (size_t i = 0; i < job->plan.count; i++) {
        struct planned_section *planned = &job->plan.items[i];
        if (planned->section.offset >= job->begin && !write_section(job, planned))
            return false;
    }
    if (!write_directory(job))
        return false;
    return hp_index_header_write(job->fd, &job->header) || fail_to_write(job);
}

/* ---- A new file ---- */

static bool fail_to_publish(const struct saving *job)
{
    return hp_fail_system(job->error, "cannot save the index as %s", job->update->path);
}

/* ENOENT means that another run is publishing at this moment, which is as good. */
static bool rename_staged(const struct saving *job)
{
    if (!hp_rename(job->staged, job->update->path) || errno == ENOENT)
        return true;
    (void)fail_to_publish(job);
    unlink(job->staged);
    return false;
}

/* An unnamed file cannot replace another, so it first gets the staging name. */
static bool publish_unnamed(struct saving *job)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", job->fd);
    unlink(job->staged);
    if (!hp_link(AT_FDCWD, self, AT_FDCWD, job->update->path, AT_SYMLINK_FOLLOW))
        return true;
    if (errno != EEXIST)
        return fail_to_publish(job);
    job->lost_race = job->was_absent;
    if (job->lost_race)
        return true;
    /* EEXIST, too, means that another run is publishing. */
    if (hp_link(AT_FDCWD, self, AT_FDCWD, job->staged, AT_SYMLINK_FOLLOW))
        return errno == EEXIST || fail_to_publish(job);
    return rename_staged(job);
}

/*
 * Without unnamed files, the index is written under its staging name. If two runs do that at once,
 * one may publish the other's unfinished file. That is harmless, because the header comes last.
 */
static bool create_file(struct saving *job, bool *has_name)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", job->update->path);
    snprintf(job->staged, sizeof job->staged, "%s.new", copy);
    const char *dir = dirname(copy);
    job->fd = hp_scratch_open_linkable(dir);
    *has_name = job->fd < 0 && errno == EOPNOTSUPP;
    if (*has_name) {
        unlink(job->staged);
        job->fd = hp_open(job->staged, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return job->fd >= 0 || hp_fail_system(job->error, "cannot create a file in %s", dir);
}

static bool write_new_file(struct saving *job)
{
    bool has_name;
    if (!create_file(job, &has_name))
        return false;
    bool ok = write_all(job);
    if (ok)
        ok = has_name ? rename_staged(job) : publish_unnamed(job);
    else if (has_name)
        unlink(job->staged);
    close(job->fd);
    return ok;
}

static bool save_locked(struct saving *job)
{
    if (!read_current(job) || !list_sections(job))
        return false;
    evict_oldest(job);
    bool is_appending = can_append(job);
    job->update->length = job->update->old->length;
    /* Renewing the seal is not worth a new file. */
    if (!is_appending && !job->update->added.count)
        return true;
    place_sections(job, is_appending);
    job->fd = job->locked;
    if (!(is_appending ? write_all(job) : write_new_file(job)))
        return false;
    job->update->length = job->end;
    job->update->is_new = !job->current.bytes && (job->was_absent || !job->update->old->bytes);
    return true;
}

static bool save_once(struct hp_index_update *update, bool *lost_race)
{
    struct saving job = {update, update->work->error, .locked = -1};
    bool ok = lock_current(&job) && save_locked(&job);
    if (job.locked >= 0)
        unlock(job.locked);
    hp_index_file_close(&job.current);
    free(job.plan.items);
    *lost_race = job.lost_race;
    return ok;
}

bool hp_index_file_save(struct hp_index_update *update)
{
    bool lost_race;
    if (!save_once(update, &lost_race))
        return false;
    /* Another run created the file while we wrote ours, so we add to that one. */
    return !lost_race || save_once(update, &lost_race);
}
