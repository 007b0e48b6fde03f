#include "base/host.h"

#include "base/base.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define ZERO_BLOCK_BYTES (64 << 10)

uint64_t hp_host_memory(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : UINT64_MAX;
}

/* Where a file system cannot reserve blocks, as NFS 3 cannot, only writing them does. */
static int append_zeros(int fd, uint64_t length)
{
    static const char zeros[ZERO_BLOCK_BYTES];
    struct stat status;
    if (fstat(fd, &status))
        return errno;
    for (uint64_t end = (uint64_t)status.st_size; end < length;) {
        ssize_t written = pwrite(fd, zeros, hp_min(sizeof zeros, length - end), (off_t)end);
        if (written < 0 && errno != EINTR)
            return errno;
        end += written > 0 ? (uint64_t)written : 0;
    }
    return 0;
}

#ifdef __linux__

unsigned hp_host_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 0 : (unsigned)CPU_COUNT(&cores);
}

int hp_host_open_unnamed(const char *dir)
{
    if (access("/proc/self/fd", X_OK)) {
        errno = EOPNOTSUPP;
        return -1;
    }
    int fd = open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    /* A kernel that does not know O_TMPFILE sees an attempt to write to a folder. */
    if (fd < 0 && (errno == EISDIR || errno == EINVAL))
        errno = EOPNOTSUPP;
    return fd;
}

int hp_host_reserve(int fd, uint64_t length)
{
    /* glibc writes the blocks itself where it must, and musl does not. */
    int cause = posix_fallocate(fd, 0, (off_t)length);
    return cause == EOPNOTSUPP ? append_zeros(fd, length) : cause;
}

void hp_host_prefer_huge_pages(void *data, size_t size)
{
    madvise(data, size, MADV_HUGEPAGE);
}

bool hp_host_map_over(void *data, size_t size, int fd, uint64_t offset)
{
    /* A failing MAP_FIXED may remove the old mapping, so the file is mapped elsewhere first. */
    void *copy = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, (off_t)offset);
    if (copy == MAP_FAILED)
        return false;
    if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, data) != MAP_FAILED)
        return true;
    munmap(copy, size);
    return false;
}

#else

unsigned hp_host_cores(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 ? (unsigned)cores : 0;
}

int hp_host_open_unnamed(const char *dir)
{
    (void)dir;
    errno = EOPNOTSUPP;
    return -1;
}

int hp_host_reserve(int fd, uint64_t length)
{
    return append_zeros(fd, length);
}

void hp_host_prefer_huge_pages(void *data, size_t size)
{
    (void)data, (void)size;
}

/* Without mremap(), a failure could lose the old mapping. */
bool hp_host_map_over(void *data, size_t size, int fd, uint64_t offset)
{
    (void)data, (void)size, (void)fd, (void)offset;
    return false;
}

#endif
