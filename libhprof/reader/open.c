/* Turns a path, a pipe or memory, gzipped or not, into one range of bytes with a sound header. */
#include "base/bytes.h"
#include "base/options.h"
#include "base/scratch.h"
#include "base/system.h"
#include "reader/framing.h"

#define MAX_GZIP_LAYERS 2
#define HUGE_PAGE (2ull << 20)
#define SPOOL_BLOCK (1 << 20)

static void close_source(struct hp_source *source)
{
    if (source->fd < 0)
        return;
    if (source->bytes)
        munmap((void *)source->bytes, source->length);
    close(source->fd);
}

/* Takes over `fd` in place of the previous source, even on failure. */
static bool map_source(struct hp_source *source, int fd, struct hprof_error *error)
{
    close_source(source);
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
    *source = (struct hp_source){bytes, (uint64_t)status.st_size, fd};
    return true;
}

void hp_source_release(const struct hp_source *source, uint64_t from, uint64_t to)
{
    /* A fault maps up to a huge page around itself, which may be part of an earlier release. */
    from &= ~(HUGE_PAGE - 1);
    to = hp_min(hp_align(to, HUGE_PAGE), source->length);
    if (source->fd >= 0 && from < to)
        madvise((void *)(source->bytes + from), to - from, MADV_DONTNEED);
}

/* Reads until the block is full or the input ends. */
static bool read_block(int fd, uint8_t *block, size_t *length, struct hprof_error *error)
{
    for (*length = 0; *length < SPOOL_BLOCK;) {
        ssize_t got = read(fd, block + *length, SPOOL_BLOCK - *length);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return hp_fail_system(error, "cannot read the file");
        *length += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool spool(int in, int out, struct hp_work *work)
{
    struct hprof_error *error = work->error;
    uint8_t *block = hp_malloc(SPOOL_BLOCK);
    bool ok = (block || hp_fail_memory(error)) && hp_work_phase(work, "reading the input", 0);
    size_t length = SPOOL_BLOCK;
    for (uint64_t offset = 0; ok && length == SPOOL_BLOCK; offset += length)
        ok = read_block(in, block, &length, error) && hp_work_advance(work, 0, error) &&
             (offset || hp_check_magic(block, length, error)) &&
             (hp_write_at(out, block, length, offset) ||
              hp_fail_system(error, "cannot keep a copy of the input in the scratch folder"));
    free(block);
    return ok;
}

static bool open_source(struct hprof_reader *reader, const char *path, const char *scratch_dir,
                        struct hp_work *work)
{
    struct hprof_error *error = work->error;
    bool is_stdin = !strcmp(path, "-");
    int fd =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : hp_open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return hp_fail_system(error, "cannot open the file");
    struct stat status = {0};
    if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size) {
        if (!is_stdin)
            reader->file = status;
        return map_source(&reader->source, fd, error);
    }
    reader->source.fd = fd;
    if (S_ISDIR(status.st_mode))
        return hp_fail(error, HPROF_ERROR_UNSUPPORTED, "this is a folder; name the dump in it");
    int copy = hp_scratch_open(scratch_dir, error);
    if (copy < 0)
        return false;
    bool ok = spool(fd, copy, work);
    return map_source(&reader->source, copy, error) && ok;
}

static bool unwrap_gzip(struct hprof_reader *reader, const char *scratch_dir, struct hp_work *work)
{
    struct hp_source *source = &reader->source;
    for (unsigned layer = 0; hp_is_gzip(source->bytes, source->length); layer++) {
        if (layer == MAX_GZIP_LAYERS)
            return hp_fail(work->error, HPROF_ERROR_LIMIT,
                           "the file is gzipped more than twice over; run gunzip on it first");
        int copy = hp_scratch_open(scratch_dir, work->error);
        if (copy < 0)
            return false;
        bool ok = hp_inflate(source, copy, work, &reader->gzip_damage);
        if (!map_source(source, copy, work->error) || !ok)
            return false;
        if (!source->length && reader->gzip_damage.message)
            return hp_fail_at(work->error, HPROF_ERROR_CORRUPT, 0,
                              "nothing can be read at offset 0: %s", reader->gzip_damage.message);
        reader->info.gzipped = true;
    }
    return true;
}

static bool read_header(struct hprof_reader *reader, struct hprof_error *error)
{
    static const char *const versions[] = {"JAVA PROFILE 1.0", "JAVA PROFILE 1.0.1",
                                           "JAVA PROFILE 1.0.2", "JAVA PROFILE 1.0.3"};
    const uint8_t *bytes = reader->source.bytes;
    uint64_t length = reader->info.bytes = reader->source.length;
    if (!hp_check_magic(bytes, bytes ? length : 0, error) || !bytes)
        return false;
    size_t text = strnlen((const char *)bytes, hp_min(length, 32));
    reader->first_record = text + 13;
    if (length < reader->first_record)
        return hp_fail_at(
            error, HPROF_ERROR_CORRUPT, length,
            "the file ends at offset %llu, inside its header; copy or take the dump again",
            (unsigned long long)length);
    for (size_t i = 0; i < HP_COUNT(versions); i++)
        if (text == strlen(versions[i]) && !memcmp(bytes, versions[i], text))
            reader->info.version = versions[i];
    if (!reader->info.version)
        return hp_fail_at(
            error, HPROF_ERROR_UNSUPPORTED, 13,
            "the HPROF version at offset 13 is none of 1.0 to 1.0.3; if a tool "
            "stripped the dump, restore it with that tool, or else copy it again in binary mode");
    unsigned id_size = reader->info.id_size = hp_load32(bytes + text + 1);
    reader->info.time_ms = hp_load64(bytes + text + 5);
    if (id_size != 4 && id_size != 8)
        return hp_fail_at(
            error, HPROF_ERROR_CORRUPT, text + 1,
            "the id size at offset %zu is %u, not 4 or 8; copy the dump again, in binary mode",
            text + 1, id_size);
    return true;
}

struct hprof_reader *hp_reader_open(const char *path, struct hp_source memory,
                                    const char *scratch_dir, struct hp_work *work)
{
    struct hprof_reader *reader = hp_calloc(1, sizeof *reader);
    if (!reader) {
        (void)hp_fail_memory(work->error);
        return NULL;
    }
    reader->source = memory;
    bool ok = !path || open_source(reader, path, scratch_dir, work);
    reader->info.stored_bytes = reader->source.length;
    if (ok && unwrap_gzip(reader, scratch_dir, work) && read_header(reader, work->error) &&
        hp_check_not_mangled(reader, work->error))
        return reader;
    hprof_reader_close(reader);
    return NULL;
}

static struct hprof_reader *open_and_count(const char *path, struct hp_source memory,
                                           const struct hprof_reader_options *given,
                                           struct hprof_error *error)
{
    struct hprof_reader_options options;
    struct hprof_error ignored = {0};
    if (!hp_options_copy(&options, sizeof options, given)) {
        (void)hp_fail(error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
        return NULL;
    }
    struct hp_work work;
    hp_work_init(&work, options.threads, options.progress, options.progress_context,
                 error ? error : &ignored);
    struct hprof_reader *reader = hp_reader_open(path, memory, options.scratch_dir, &work);
    if (reader) {
        struct hp_walk walk;
        struct hp_frame frame;
        for (hp_walk_begin(&walk, reader); hp_walk_next(&walk, &frame);)
            reader->info.dumps = walk.dumps;
    }
    return reader;
}

struct hprof_reader *hprof_reader_open(const char *path, const struct hprof_reader_options *options,
                                       struct hprof_error *error)
{
    return open_and_count(path, (struct hp_source){.fd = -1}, options, error);
}

struct hprof_reader *hprof_reader_open_memory(const void *bytes, size_t length,
                                              const struct hprof_reader_options *options,
                                              struct hprof_error *error)
{
    return open_and_count(NULL, (struct hp_source){bytes, length, -1}, options, error);
}

void hprof_reader_close(struct hprof_reader *reader)
{
    if (reader)
        close_source(&reader->source);
    free(reader);
}

const struct hprof_file_info *hprof_reader_info(const struct hprof_reader *reader)
{
    return &reader->info;
}
