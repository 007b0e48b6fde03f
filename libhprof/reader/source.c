#include "reader/source.h"

#include "base/base.h"
#include "base/system.h"

#include <sys/stat.h>

#define HUGE_PAGE (2ull << 20)

void hp_source_close(struct hp_source *source)
{
    if (source->fd < 0)
        return;
    if (source->bytes)
        munmap((void *)source->bytes, source->length);
    close(source->fd);
}

bool hp_source_map(struct hp_source *source, int fd, struct hprof_error *error)
{
    hp_source_close(source);
    *source = (struct hp_source){.fd = fd};
    struct stat status;
    if (fstat(fd, &status))
        return hp_fail_system(error, "cannot read the file");
    if ((uint64_t)status.st_size > hp_min(HP_MAX_DUMP_BYTES, SIZE_MAX))
        return hp_fail(error, HPROF_ERROR_LIMIT, "the file is larger than the limit of 4 TiB");
    if (!status.st_size)
        return true;
    void *bytes = hp_mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return hp_fail_system(error, "cannot map the file");
    *source = (struct hp_source){bytes, (uint64_t)status.st_size, .fd = fd};
    return true;
}

void hp_source_release(const struct hp_source *source, uint64_t from, uint64_t to)
{
    /* A page fault may map a whole huge page, including a part that was released earlier. */
    from &= ~(HUGE_PAGE - 1);
    to = hp_min(hp_align(to, HUGE_PAGE), source->length);
    if ((source->fd >= 0 || source->is_lent) && from < to)
        madvise((void *)(source->bytes + from), to - from, MADV_DONTNEED);
}
