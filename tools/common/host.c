#include "common/host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/syscall.h>

/* These are the kernel's values, which the headers of musl and of older systems lack. */
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_openat2
#define SYS_openat2 437
#endif
#ifndef RENAME_NOREPLACE
#define RENAME_NOREPLACE 1
#endif
#define RESOLVE_NO_MAGICLINKS 0x02
#define RESOLVE_IN_ROOT 0x10

int host_open_unnamed(const char *folder)
{
    if (access("/proc/self/fd", X_OK) != 0)
        return -1;
    return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

static bool rename_exclusively(const char *from, const char *to)
{
    return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0;
}

ssize_t host_read_entries(int folder, void *entries, size_t size)
{
    return syscall(SYS_getdents64, folder, entries, size);
}

int host_open_in_root(int root, const char *path, int flags)
{
    struct {
        uint64_t flags, mode, resolve;
    } how = {.flags = (uint64_t)flags, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    return (int)syscall(SYS_openat2, root, path, &how, sizeof how);
}

bool host_signal_process(int process, int number)
{
    return syscall(SYS_pidfd_send_signal, process, number, NULL, 0) == 0;
}

#else

int host_open_unnamed(const char *folder)
{
    (void)folder;
    errno = EOPNOTSUPP;
    return -1;
}

static bool rename_exclusively(const char *from, const char *to)
{
    return renamex_np(from, to, RENAME_EXCL) == 0;
}

#endif

bool host_rename_unless_exists(const char *from, const char *to)
{
    if (rename_exclusively(from, to))
        return true;
    /* NFS, old kernels and old container runtimes refuse that, but link() never replaces either. */
    return errno != EEXIST && link(from, to) == 0;
}
