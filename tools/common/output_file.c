#include "common/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/fault.h"
#include "common/host.h"
#include "common/message.h"
#include "common/system.h"

static bool report_write_error(const struct output_file *file)
{
    if (errno == EEXIST)
        fail("%s exists; --force replaces it", file->path);
    else if (errno != EPIPE)
        fail("cannot write %s: %s", strcmp(file->path, "-") ? file->path : "to standard output",
             strerror(errno));
    return false;
}

/* Puts the path of `name` in the file's folder into `path`, which holds PATH_MAX bytes. */
static bool sibling_path(const struct output_file *file, const char *name, char *path)
{
    const char *slash = strrchr(file->path, '/');
    int folder_length = slash ? (int)(slash - file->path) + 1 : 0;
    if (snprintf(path, PATH_MAX, "%.*s%s", folder_length, file->path, name) < PATH_MAX)
        return true;
    *path = '\0';
    errno = ENAMETOOLONG;
    return false;
}

static void remove_temporary(void *context)
{
    const struct output_file *file = context;
    unlink(file->temporary);
}

static bool choose_temporary_name(struct output_file *file)
{
    unsigned long long random;
    char name[32];
    if (getentropy(&random, sizeof random) < 0)
        return false;
    snprintf(name, sizeof name, ".hprof-%016llx", random);
    if (!sibling_path(file, name, file->temporary))
        return false;
    cleanup_register(&file->cleanup, remove_temporary, file);
    return true;
}

static int create(struct output_file *file)
{
    char folder[PATH_MAX];
    if (!sibling_path(file, ".", folder) || hp_fault(EMFILE))
        return -1;
    int fd = hp_fault(EOPNOTSUPP) ? -1 : host_open_unnamed(folder);
    if (fd >= 0)
        return fd;
    if (!choose_temporary_name(file))
        return -1;
    return open(file->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
}

static bool is_standard_output(const struct stat *status)
{
    struct stat ours;
    return fstat(STDOUT_FILENO, &ours) == 0 && ours.st_dev == status->st_dev &&
           ours.st_ino == status->st_ino;
}

static int open_target(struct output_file *file)
{
    struct stat status;
    bool resolves = stat(file->path, &status) == 0;
    file->stream = true;
    if (strcmp(file->path, "-") == 0 || (resolves && is_standard_output(&status)))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (resolves && !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode))
        return open(file->path, O_WRONLY | O_CLOEXEC);

    file->stream = false;
    bool exists = lstat(file->path, &status) == 0;
    if (!exists && (errno != ENOENT || !*file->path))
        return -1;
    if (exists && (S_ISBLK(status.st_mode) || !file->replace)) {
        errno = S_ISBLK(status.st_mode) ? EPERM : EEXIST;
        return -1;
    }
    return create(file);
}

bool output_file_open(struct output_file *file, const char *path, bool replace)
{
    *file = (struct output_file){.path = path, .replace = replace};
    file->fd = open_target(file);
    if (file->fd >= 0)
        return true;
    report_write_error(file);
    output_file_discard(file);
    return false;
}

bool output_file_write(struct output_file *file, const void *bytes, size_t length)
{
    if (hp_fault(ENOSPC) || !write_fully(file->fd, bytes, length))
        return report_write_error(file);
    return true;
}

static bool link_unnamed(const struct output_file *file, const char *path)
{
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file->fd);
    return !hp_fault(EIO) && linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool rename_temporary(const struct output_file *file)
{
    if (hp_fault(EIO))
        return false;
    if (file->replace)
        return rename(file->temporary, file->path) == 0;
    return host_rename_unless_exists(file->temporary, file->path);
}

static bool give_name(struct output_file *file)
{
    if (*file->temporary) {
        /* A network file system may not report a full disk before fsync(). */
        return fsync(file->fd) == 0 && rename_temporary(file);
    }
    if (!file->replace)
        return link_unnamed(file, file->path);
    /* Only rename() can replace a file, and it needs a name to rename. */
    if (!choose_temporary_name(file))
        return false;
    if (!link_unnamed(file, file->temporary))
        return false;
    return rename_temporary(file);
}

bool output_file_publish(struct output_file *file)
{
    bool published = file->stream || give_name(file);
    if (!published)
        report_write_error(file);
    output_file_discard(file);
    return published;
}

void output_file_discard(struct output_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    if (*file->temporary) {
        remove_temporary(file);
        cleanup_unregister(&file->cleanup);
    }
    file->fd = -1;
    *file->temporary = '\0';
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return false;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
