#include "hprof-dump/capture/staging.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/format.h"
#include "common/host.h"
#include "common/message.h"

#define DIRECTORY_PREFIX "hprof-dump-"
#define MAX_REMOVE_ATTEMPTS 16
/* These are the kernel's numbers for the types of file system, as statfs(2) lists them. */
#define TMPFS_MAGIC 0x01021994
#define RAMFS_MAGIC 0x858458f6

struct search {
    const struct process *process;
    const struct staging_needs *needs;
    bool memory_allowed;
    char rejections[1024]; /* Why each candidate was rejected. */
};

/*
 * Removes the dump, and the parts that JDK 22 and later write beside it. It avoids readdir(), which
 * allocates, because it must also work when memory has run out.
 */
static void remove_dumps(const struct staging *staging)
{
    int fd = openat(staging->directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    _Alignas(struct dirent) char entries[4096];
    for (ssize_t length; (length = host_read_entries(fd, entries, sizeof entries)) > 0;) {
        for (ssize_t offset = 0; offset < length;) {
            const struct dirent *entry = (const struct dirent *)(entries + offset);
            if (span_starts(span_of(entry->d_name), RAW_NAME))
                unlinkat(fd, entry->d_name, 0);
            offset += entry->d_reclen;
        }
    }
    close(fd);
}

static bool remove_directory(const struct staging *staging)
{
    if (!process_assume_ids(staging->process))
        return false;
    bool removed = false;
    /* A JVM that is still dumping may add a part just after the directory was listed. */
    for (int attempt = 0; !removed && attempt < MAX_REMOVE_ATTEMPTS; attempt++) {
        remove_dumps(staging);
        removed = unlinkat(staging->parent, staging->name, AT_REMOVEDIR) == 0 || errno == ENOENT;
    }
    process_restore_ids();
    return removed;
}

static void remove_on_exit(void *staging)
{
    remove_directory(staging);
}

static uint64_t free_bytes(const struct statfs *volume)
{
    /* A ramfs, or a tmpfs without a size, reports no blocks at all. */
    return volume->f_blocks ? (uint64_t)volume->f_bavail * (uint64_t)volume->f_bsize : UINT64_MAX;
}

static bool is_memory(const struct statfs *volume)
{
    return volume->f_type == TMPFS_MAGIC || (uint32_t)volume->f_type == RAMFS_MAGIC;
}

static bool on_same_volume(int first, int second)
{
    struct stat a, b;
    return fstat(first, &a) == 0 && fstat(second, &b) == 0 && a.st_dev == b.st_dev;
}

static bool has_same_path_for_us(int directory, const char *path)
{
    struct stat theirs, ours;
    return fstat(directory, &theirs) == 0 && stat(path, &ours) == 0 &&
           theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

/* Records why a directory is unsuitable, and returns false. `bytes` may be HPROF_ABSENT. */
static bool reject(struct search *search, const char *path, const char *reason, uint64_t bytes)
{
    size_t used = strlen(search->rejections);
    snprintf(search->rejections + used, sizeof search->rejections - used, "%s%.200s: %s%s",
             used ? "; " : "", path, reason, format_cell(cell_bytes(bytes)).text);
    return false;
}

static bool has_room(struct search *search, int directory, const char *path)
{
    const struct staging_needs *needs = search->needs;
    struct statfs volume;
    if (fstatfs(directory, &volume) != 0)
        return reject(search, path, strerror(errno), HPROF_ABSENT);
    if (is_memory(&volume) && !search->memory_allowed)
        return false;
    uint64_t beside = on_same_volume(directory, needs->output_fd) ? needs->output_bytes : 0;
    uint64_t bytes = needs->raw_bytes + (beside > needs->part_bytes ? beside : needs->part_bytes);
    if (free_bytes(&volume) < bytes)
        return reject(search, path, "free space is only ", free_bytes(&volume));
    if (is_memory(&volume) && needs->memory_bytes < bytes)
        return reject(search, path, "it is in memory, and the JVM's free memory is only ",
                      needs->memory_bytes);
    return true;
}

static bool make_directory(struct staging *staging, struct search *search, const char *path)
{
    uint64_t suffix = (uint64_t)getpid();
    if (getrandom(&suffix, sizeof suffix, GRND_NONBLOCK) < 0)
        suffix ^= (uint64_t)(seconds_now() * 1e9);
    snprintf(staging->name, sizeof staging->name, DIRECTORY_PREFIX "%012llx",
             (unsigned long long)(suffix >> 16));
    if ((size_t)snprintf(staging->path, sizeof staging->path, "%s/%s/" RAW_NAME,
                         strcmp(path, "/") ? path : "", staging->name) >= sizeof staging->path)
        return reject(search, path, "its name is too long", HPROF_ABSENT);

    staging->directory = -1;
    if (process_assume_ids(search->process)) {
        mode_t mask = umask(0077);
        if (mkdirat(staging->parent, staging->name, 0700) == 0)
            staging->directory = openat(staging->parent, staging->name,
                                        O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        umask(mask);
        process_restore_ids();
    }
    return staging->directory >= 0 || reject(search, path, strerror(errno), HPROF_ABSENT);
}

/* Returns the size of a raw dump with the parts that the JVM has not joined yet. */
static uint64_t bytes_with_parts(int directory, const struct stat *raw)
{
    uint64_t bytes = (uint64_t)raw->st_size;
    for (unsigned number = 0; number < MAX_PARTS; number++) {
        char name[32];
        snprintf(name, sizeof name, PART_NAME_FORMAT, number);
        struct stat part;
        if (fstatat(directory, name, &part, AT_SYMLINK_NOFOLLOW) == 0)
            bytes += (uint64_t)part.st_size;
    }
    return bytes;
}

/* A capture that is killed cannot remove its directory, and only its user knows whether to. */
static void report_leftovers(const struct process *process, int parent, const char *root,
                             const char *path)
{
    int fd = openat(parent, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *entries = fd < 0 ? NULL : fdopendir(fd);
    if (!entries) {
        if (fd >= 0)
            close(fd);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (!span_starts(span_of(entry->d_name), DIRECTORY_PREFIX))
            continue;
        int directory = openat(fd, entry->d_name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (directory < 0)
            continue;
        struct stat raw;
        if (fstatat(directory, RAW_NAME, &raw, AT_SYMLINK_NOFOLLOW) == 0 &&
            raw.st_uid == process->uid)
            warning("another capture has left a raw dump of %s in %s%s/%s; remove that directory "
                    "unless you need it or that capture is still running",
                    format_cell(cell_bytes(bytes_with_parts(directory, &raw))).text, root, path,
                    entry->d_name);
        close(directory);
    }
    closedir(entries);
}

static bool try_directory(struct staging *staging, struct search *search, const char *path,
                          bool only_if_shared)
{
    if (!*path)
        return false;
    staging->parent = process_open_directory(search->process, path);
    if (staging->parent < 0)
        return !only_if_shared && reject(search, path, strerror(errno), HPROF_ABSENT);
    bool shared = has_same_path_for_us(staging->parent, path);
    char root[32] = "";
    if (!shared)
        snprintf(root, sizeof root, "/proc/%d/root", search->process->pid);
    /* The second search tries the same directories, so only the first one reports. */
    if (!search->memory_allowed && (shared || !only_if_shared))
        report_leftovers(search->process, staging->parent, root, path);
    bool suitable = (shared || !only_if_shared) && has_room(search, staging->parent, path);
    if (!suitable || !make_directory(staging, search, path)) {
        close(staging->parent);
        return false;
    }
    staging->process = search->process;
    cleanup_register(&staging->cleanup, remove_on_exit, staging);
    snprintf(staging->outer_path, sizeof staging->outer_path, "%s%s", root, staging->path);
    return true;
}

static void resolve(const char *path, char resolved[PATH_MAX])
{
    if (!realpath(path, resolved))
        *resolved = '\0';
}

static bool try_candidates(struct staging *staging, struct search *search)
{
    const struct staging_needs *needs = search->needs;
    char copy[PATH_MAX], path[PATH_MAX] = "";
    if (needs->directory && *needs->directory == '/')
        return try_directory(staging, search, needs->directory, false);
    if (needs->directory) {
        resolve(needs->directory, path);
        if (try_directory(staging, search, path, true))
            return true;
        if (!*search->rejections)
            reject(search, needs->directory, "the JVM does not see it", HPROF_ABSENT);
        return false;
    }
    snprintf(copy, sizeof copy, "%s", needs->output);
    if (needs->output_fd >= 0)
        resolve(dirname(copy), path);
    if (try_directory(staging, search, path, true))
        return true;
    if (try_directory(staging, search, "/tmp", false))
        return true;
    if (try_directory(staging, search, "/var/tmp", false))
        return true;
    ssize_t length = readlinkat(search->process->proc, "cwd", path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    return try_directory(staging, search, path, false);
}

static bool output_has_room(const struct staging_needs *needs)
{
    struct statfs volume;
    if (fstatfs(needs->output_fd, &volume) != 0 || free_bytes(&volume) >= needs->output_bytes)
        return true;
    return report_failure(
        "not enough space for %s: it may take %s, and %s is free; the JVM was not "
        "paused; choose another disk, or skip this check with --no-space-check",
        needs->output, format_cell(cell_bytes(needs->output_bytes)).text,
        format_cell(cell_bytes(free_bytes(&volume))).text);
}

bool staging_create(struct staging *staging, const struct process *process,
                    const struct staging_needs *needs)
{
    *staging = (struct staging){0};
    if (!output_has_room(needs))
        return false;
    struct search search = {.process = process, .needs = needs};
    if (try_candidates(staging, &search))
        return true;
    search = (struct search){.process = process, .needs = needs, .memory_allowed = true};
    if (try_candidates(staging, &search))
        return true;
    return report_failure(
        "JVM %d has no place for its raw dump, which may need %s of space (%s); it was "
        "not paused; name a directory with --staging, or skip this check with --no-space-check",
        process->pid, format_cell(cell_bytes(needs->raw_bytes + needs->part_bytes)).text,
        search.rejections);
}

int staging_open_dump(const struct staging *staging)
{
    return process_open_own_file(staging->process, staging->directory, RAW_NAME);
}

void staging_close(struct staging *staging, bool keep)
{
    if (!staging->process)
        return;
    if (!keep && !remove_directory(staging))
        warning("cannot remove the directory of %s: %s", staging->outer_path, strerror(errno));
    cleanup_unregister(&staging->cleanup);
    close(staging->directory);
    close(staging->parent);
    staging->process = NULL;
}
