#include "store/index_file.h"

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

/* The header is in the byte order of the machine, so on another kind it fails its hash. */
struct header {
    char magic[16];
    uint64_t key, length;
    struct hp_section sections[HP_MAX_SECTIONS];
    uint64_t hash;
};

static uint64_t hash_header(const struct header *header)
{
    return XXH3_64bits(header, offsetof(struct header, hash));
}

static bool header_is_sound(const struct header *header, uint64_t key, uint64_t length)
{
    for (unsigned i = 0; i < HP_MAX_SECTIONS; i++) {
        const struct hp_section *section = &header->sections[i];
        if (section->offset % SECTION_ALIGNMENT || section->offset > length ||
            section->bytes > length - section->offset)
            return false;
    }
    return !memcmp(header->magic, MAGIC, sizeof MAGIC) && header->hash == hash_header(header) &&
           header->key == key && header->length == length;
}

bool hp_index_file_open(struct hp_index_file *file, const char *path, uint64_t key)
{
    *file = (struct hp_index_file){0};
    int fd = hp_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0)
        return false;
    /* Hashes catch only accidents, so a file that another user could have forged is not read. */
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
    *file = (struct hp_index_file){.bytes = bytes, .length = header.length};
    memcpy(file->sections, header.sections, sizeof header.sections);
    return true;
}

void hp_index_file_close(struct hp_index_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->length);
    *file = (struct hp_index_file){0};
}

/* One pass over a section. Each block is a task, and its hash is seeded with its position. */
struct pass {
    struct hp_work *work;
    const uint8_t *data;
    uint64_t bytes;
    uint32_t tag;
    int out; /* It is -1 where the pass only hashes. */
    uint64_t out_offset;
    const char *out_path;
    atomic_uint_least64_t hash;
};

static bool pass_block(void *context, uint64_t block, unsigned worker, struct hprof_error *error)
{
    (void)worker;
    struct pass *pass = context;
    uint64_t at = block * BLOCK, bytes = hp_min(BLOCK, pass->bytes - at);
    pass->hash += XXH3_64bits_withSeed(pass->data + at, bytes, block << 32 | pass->tag);
    if (pass->out < 0)
        return true;
    return (hp_write_at(pass->out, pass->data + at, bytes, pass->out_offset + at) ||
            hp_fail_system(error, "cannot write the index %s", pass->out_path)) &&
           hp_work_advance(pass->work, bytes, error);
}

static bool run_pass(struct pass *pass)
{
    return hp_work_run(pass->work, (pass->bytes + BLOCK - 1) / BLOCK, pass_block, pass);
}

bool hp_index_file_borrow(struct hp_index_file *file, struct hp_section_name name,
                          struct hp_work *work, struct hp_array *array)
{
    for (struct hp_section *entry = file->sections; entry < file->sections + HP_MAX_SECTIONS;
         entry++) {
        if (!entry->offset || entry->name.tag != name.tag || entry->name.version != name.version)
            continue;
        struct pass pass = {work, file->bytes + entry->offset, entry->bytes, name.tag, .out = -1};
        if (!run_pass(&pass) || pass.hash != entry->hash) {
            *entry = (struct hp_section){0};
            return false;
        }
        *array = (struct hp_array){(void *)pass.data, pass.bytes, HP_ARRAY_BORROWED};
        return true;
    }
    return false;
}

/* A file that is being written. Its new sections come first, and then those that carry over. */
struct saving {
    const char *path;
    char staged[PATH_MAX + 8]; /* It is always the same, so a later run removes what a kill left. */
    bool has_name;
    int fd;
    struct header header;
    const uint8_t *data[HP_MAX_SECTIONS];
    unsigned count;
};

static void plan_section(struct saving *job, struct hp_section section, const uint8_t *data)
{
    for (unsigned i = 0; i < job->count; i++)
        if (job->header.sections[i].name.tag == section.name.tag)
            return;
    if (job->count == HP_MAX_SECTIONS)
        return;
    section.offset = job->header.length;
    job->header.length += hp_align(section.bytes, SECTION_ALIGNMENT);
    job->data[job->count] = data;
    job->header.sections[job->count++] = section;
}

static void plan_sections(struct saving *job, const struct hp_index_file *old,
                          const struct hp_new_sections *added)
{
    job->header.length = hp_align(sizeof job->header, SECTION_ALIGNMENT);
    for (unsigned i = 0; i < added->count; i++) {
        const struct hp_array *array = added->items[i].array;
        plan_section(job, (struct hp_section){added->items[i].name, .bytes = array->bytes},
                     array->data);
    }
    for (unsigned i = 0; i < HP_MAX_SECTIONS; i++)
        if (old->sections[i].offset)
            plan_section(job, old->sections[i], old->bytes + old->sections[i].offset);
}

static bool reserve(const struct saving *job, struct hprof_error *error)
{
    uint64_t length = job->header.length;
    /* A write past RLIMIT_FSIZE raises a signal instead of failing. */
    struct rlimit limit;
    bool too_large = !getrlimit(RLIMIT_FSIZE, &limit) && length > limit.rlim_cur;
    errno = too_large ? EFBIG : hp_reserve(job->fd, (off_t)length);
    return !errno || hp_fail_system(error, "cannot write an index of %llu bytes to %s",
                                    (unsigned long long)length, job->path);
}

static bool write_sections(struct saving *job, const struct hp_new_sections *added,
                           struct hp_store *store, struct hp_work *work)
{
    if (!reserve(job, work->error))
        return false;
    if (!hp_work_phase(work, "saving the index", job->header.length))
        return false;
    for (unsigned i = 0; i < job->count; i++) {
        struct hp_section *section = &job->header.sections[i];
        struct pass pass = {work,
                            job->data[i],
                            section->bytes,
                            section->name.tag,
                            job->fd,
                            .out_offset = section->offset,
                            .out_path = job->path};
        if (!run_pass(&pass))
            return false;
        /* A section that carries over keeps its old hash, since it may never have been checked. */
        if (i < added->count) {
            section->hash = pass.hash;
            hp_array_settle(store, added->items[i].array, job->fd, section->offset);
        }
    }
    job->header.hash = hash_header(&job->header);
    return hp_write_at(job->fd, &job->header, sizeof job->header, 0) ||
           hp_fail_system(work->error, "cannot write the index %s", job->path);
}

/* ENOENT means that another run is publishing at this moment, which is as good. */
static bool rename_staged(const struct saving *job, struct hprof_error *error)
{
    if (!hp_rename(AT_FDCWD, job->staged, AT_FDCWD, job->path, 0) || errno == ENOENT)
        return true;
    (void)hp_fail_system(error, "cannot save the index as %s", job->path);
    unlink(job->staged);
    return false;
}

/* An unnamed file cannot replace another, so it first gets the staging name. */
static bool publish_unnamed(const struct saving *job, struct hprof_error *error)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", job->fd);
    unlink(job->staged);
    if (!hp_link(AT_FDCWD, self, AT_FDCWD, job->path, AT_SYMLINK_FOLLOW))
        return true;
    if (errno != EEXIST)
        return hp_fail_system(error, "cannot save the index as %s", job->path);
    /* EEXIST, too, means that another run is publishing. */
    if (hp_link(AT_FDCWD, self, AT_FDCWD, job->staged, AT_SYMLINK_FOLLOW))
        return errno == EEXIST || hp_fail_system(error, "cannot save the index as %s", job->path);
    return rename_staged(job, error);
}

/*
 * Without unnamed files, the index is written under its staging name. If two runs do that at once,
 * one may publish the other's unfinished file. That is harmless, because the header comes last.
 */
static bool create_file(struct saving *job, struct hprof_error *error)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", job->path);
    const char *dir = dirname(copy);
    job->fd = hp_scratch_open_linkable(dir);
    job->has_name = job->fd < 0 && errno == EOPNOTSUPP;
    if (job->has_name) {
        unlink(job->staged);
        job->fd = hp_open(job->staged, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return job->fd >= 0 || hp_fail_system(error, "cannot create a file in %s", dir);
}

bool hp_index_file_save(const char *path, uint64_t key, const struct hp_index_file *old,
                        const struct hp_new_sections *added, struct hp_store *store,
                        struct hp_work *work)
{
    struct saving job = {.path = path, .header = {.magic = MAGIC, .key = key}};
    snprintf(job.staged, sizeof job.staged, "%s.new", path);
    if (!create_file(&job, work->error))
        return false;
    plan_sections(&job, old, added);
    bool ok = write_sections(&job, added, store, work);
    if (ok)
        ok = job.has_name ? rename_staged(&job, work->error) : publish_unnamed(&job, work->error);
    else if (job.has_name)
        unlink(job.staged);
    close(job.fd);
    return ok;
}
