#include "store/index.h"

#include "base/bytes.h"
#include "base/scratch.h"
#include "base/system.h"

#include <libgen.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <xxhash.h>

#define MAGIC "libhprof index\n"
#define BLOCK (2 << 20)
#define SECTION_ALIGNMENT 4096

/* In the byte order of the machine: another one fails the hash. */
struct header {
    char magic[16];
    uint64_t key, length;
    struct hp_index_section sections[HP_INDEX_SECTIONS];
    uint64_t hash;
};

static uint64_t hash_header(const struct header *header)
{
    return XXH3_64bits(header, offsetof(struct header, hash));
}

static bool header_is_sound(const struct header *header, uint64_t key, uint64_t length)
{
    for (unsigned i = 0; i < HP_INDEX_SECTIONS; i++) {
        const struct hp_index_section *section = &header->sections[i];
        if (section->offset % SECTION_ALIGNMENT || section->offset > length ||
            section->bytes > length - section->offset)
            return false;
    }
    return !memcmp(header->magic, MAGIC, sizeof MAGIC) && header->hash == hash_header(header) &&
           header->key == key && header->length == length;
}

bool hp_index_open(struct hp_index *index, const char *path, uint64_t key)
{
    *index = (struct hp_index){0};
    int fd = hp_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0)
        return false;
    /* Hashes catch accidents. Against a forged index, only one's own are read. */
    struct stat status;
    struct header header;
    void *bytes = MAP_FAILED;
    if (!fstat(fd, &status) && status.st_uid == geteuid() &&
        pread(fd, &header, sizeof header, 0) == sizeof header &&
        header_is_sound(&header, key, (uint64_t)status.st_size))
        bytes = hp_mmap(NULL, header.length, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return false;
    *index = (struct hp_index){.bytes = bytes, .length = header.length};
    memcpy(index->sections, header.sections, sizeof header.sections);
    return true;
}

void hp_index_close(struct hp_index *index)
{
    if (index->bytes)
        munmap((void *)index->bytes, index->length);
    *index = (struct hp_index){0};
}

/* One pass over a section, a block a task. Each block is seeded with its place, so a sum will do.
 */
struct pass {
    struct hp_work *work;
    const uint8_t *data;
    uint64_t bytes;
    unsigned section;
    int out; /* or -1, to hash only */
    uint64_t out_offset;
    atomic_uint_least64_t hash;
};

static bool pass_block(void *context, uint64_t block, unsigned worker, struct hprof_error *error)
{
    (void)worker;
    struct pass *pass = context;
    uint64_t at = block * BLOCK, bytes = hp_min(BLOCK, pass->bytes - at);
    pass->hash +=
        XXH3_64bits_withSeed(pass->data + at, bytes, block * HP_INDEX_SECTIONS + pass->section);
    if (pass->out < 0)
        return true;
    return (hp_write_at(pass->out, pass->data + at, bytes, pass->out_offset + at) ||
            hp_fail_system(error, "cannot write the index")) &&
           hp_work_advance(pass->work, bytes, error);
}

static bool run_pass(struct pass *pass)
{
    return hp_work_run(pass->work, (pass->bytes + BLOCK - 1) / BLOCK, pass_block, pass);
}

bool hp_index_take(struct hp_index *index, unsigned section, struct hp_work *work,
                   struct hp_array *array)
{
    struct hp_index_section *entry = &index->sections[section];
    if (!entry->offset)
        return false;
    struct pass pass = {work, index->bytes + entry->offset, entry->bytes, section, .out = -1};
    if (!run_pass(&pass) || pass.hash != entry->hash) {
        *entry = (struct hp_index_section){0};
        return false;
    }
    *array = (struct hp_array){(void *)pass.data, pass.bytes, HP_ARRAY_BORROWED};
    return true;
}

static bool is_new(const struct hp_array *array)
{
    return array->home != HP_ARRAY_BORROWED;
}

static void plan_sections(struct header *header, const struct hp_index *old,
                          const struct hp_array *arrays, unsigned count)
{
    header->length = hp_align(sizeof *header, SECTION_ALIGNMENT);
    for (unsigned i = 0; i < count; i++) {
        if (!is_new(&arrays[i]) && !old->sections[i].offset)
            continue;
        header->sections[i] = is_new(&arrays[i])
                                  ? (struct hp_index_section){.bytes = arrays[i].bytes}
                                  : old->sections[i];
        header->sections[i].offset = header->length;
        header->length += hp_align(header->sections[i].bytes, SECTION_ALIGNMENT);
    }
}

static bool write_sections(int fd, struct header *header, const struct hp_index *old,
                           struct hp_store *store, struct hp_array *arrays, unsigned count,
                           struct hp_work *work)
{
    /* Past RLIMIT_FSIZE a write is a signal, not an error. */
    struct rlimit limit;
    bool too_large = !getrlimit(RLIMIT_FSIZE, &limit) && header->length > limit.rlim_cur;
    errno = too_large ? EFBIG : hp_reserve(fd, (off_t)header->length);
    if (errno)
        return hp_fail_system(work->error, "cannot write an index of %llu bytes",
                              (unsigned long long)header->length);
    if (!hp_work_phase(work, "saving the index", header->length))
        return false;
    for (unsigned i = 0; i < count; i++) {
        struct hp_index_section *section = &header->sections[i];
        if (!section->offset)
            continue;
        struct pass pass = {
            work,
            is_new(&arrays[i]) ? arrays[i].data : old->bytes + old->sections[i].offset,
            section->bytes,
            i,
            .out = fd,
            .out_offset = section->offset};
        if (!run_pass(&pass))
            return false;
        /* A section that carries over keeps its hash: it may never have been checked. */
        if (is_new(&arrays[i]))
            section->hash = pass.hash;
        hp_array_settle(store, &arrays[i], fd, section->offset);
    }
    header->hash = hash_header(header);
    return hp_write_at(fd, header, sizeof *header, 0) ||
           hp_fail_system(work->error, "cannot write the index");
}

/* An unnamed file cannot replace another, so it takes a second name first, always the same one. */
static bool publish(int fd, const char *path, struct hprof_error *error)
{
    char self[32], staged[PATH_MAX + 8];
    snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
    snprintf(staged, sizeof staged, "%s.new", path);
    unlink(staged);
    if (!hp_link(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW))
        return true;
    if (errno != EEXIST)
        return hp_fail_system(error, "cannot save the index as %s", path);
    /* EEXIST and ENOENT mean that another run is publishing at this moment, which is as good. */
    if (hp_link(AT_FDCWD, self, AT_FDCWD, staged, AT_SYMLINK_FOLLOW))
        return errno == EEXIST || hp_fail_system(error, "cannot save the index as %s", path);
    bool ok = !hp_rename(AT_FDCWD, staged, AT_FDCWD, path, 0) || errno == ENOENT ||
              hp_fail_system(error, "cannot save the index as %s", path);
    if (!ok)
        unlink(staged);
    return ok;
}

bool hp_index_save(const char *path, uint64_t key, const struct hp_index *old,
                   struct hp_store *store, struct hp_array *arrays, unsigned count,
                   struct hp_work *work)
{
    char dir[PATH_MAX];
    snprintf(dir, sizeof dir, "%s", path);
    int fd = hp_scratch_open(dirname(dir), work->error);
    if (fd < 0)
        return false;
    struct header header = {.magic = MAGIC, .key = key};
    plan_sections(&header, old, arrays, count);
    bool ok = write_sections(fd, &header, old, store, arrays, count, work) &&
              publish(fd, path, work->error);
    close(fd);
    return ok;
}
