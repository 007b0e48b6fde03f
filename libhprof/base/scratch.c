#include "base/scratch.h"

#include "base/bytes.h"
#include "base/system.h"

#include <limits.h>
#include <sys/stat.h>

const char *hp_scratch_dir(const char *dir)
{
    if (!dir)
        dir = secure_getenv("TMPDIR");
    return dir && *dir ? dir : "/var/tmp";
}

/* Failures are ignored here, because opening a file in the folder will report them. */
static void make_folders(const char *dir)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", dir);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

/* This is the fallback for file systems without O_TMPFILE, such as NFS. */
static int open_and_unlink(const char *dir)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.hprof-XXXXXX", dir);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

int hp_scratch_open_linkable(const char *dir)
{
    if (access(dir, F_OK))
        make_folders(dir);
    return hp_fault(EMFILE) ? -1 : hp_host_open_unnamed(dir);
}

int hp_scratch_open(const char *dir, struct hprof_error *error)
{
    dir = hp_scratch_dir(dir);
    int fd = hp_scratch_open_linkable(dir);
    if (fd < 0 && errno == EOPNOTSUPP)
        fd = open_and_unlink(dir);
    if (fd < 0)
        (void)hp_fail_system(error, "cannot create a file in %s", dir);
    return fd;
}

bool hp_write_at(int fd, const void *data, uint64_t length, uint64_t offset)
{
    for (uint64_t done = 0; done < length;) {
        ssize_t written =
            hp_pwrite(fd, (const char *)data + done, length - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (uint64_t)written : 0;
    }
    return true;
}
