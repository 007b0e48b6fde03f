/* Turns a path, a pipe or memory, gzipped or not, into one range of bytes with a valid header. */
#include "base/bytes.h"
#include "base/options.h"
#include "base/scratch.h"
#include "base/system.h"
#include "reader/framing.h"
#include "reader/gzip.h"
#include "reader/magic.h"
#include "reader/mangling.h"

#define MAX_GZIP_LAYERS 2
#define SPOOL_BLOCK_BYTES (1 << 20)

/* The file begins with its version string. These offsets are counted from that string's NUL. */
#define MAX_VERSION_LENGTH 32
#define ID_SIZE_OFFSET 1
#define TIME_OFFSET 5
#define FIRST_RECORD_OFFSET 13

/* Reads until the block is full or the input ends. */
static bool read_block(int fd, uint8_t *block, size_t *length, struct hprof_error *error)
{
    for (*length = 0; *length < SPOOL_BLOCK_BYTES;) {
        ssize_t got = read(fd, block + *length, SPOOL_BLOCK_BYTES - *length);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return hp_fail_system(error, "cannot read the file");
        *length += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool copy_blocks(int in, int out, const char *folder, uint8_t *block, struct hp_work *work)
{
    struct hprof_error *error = work->error;
    if (!hp_work_phase(work, "reading the input", 0))
        return false;
    size_t length = SPOOL_BLOCK_BYTES;
    for (uint64_t offset = 0; length == SPOOL_BLOCK_BYTES; offset += length) {
        if (!read_block(in, block, &length, error))
            return false;
        if (!hp_work_advance(work, 0, error))
            return false;
        if (offset == 0 && !hp_check_magic(block, length, error))
            return false;
        if (!hp_write_at(out, block, length, offset))
            return hp_fail_system(error, "cannot keep a copy of the input in %s", folder);
    }
    return true;
}

/* Copies input that cannot be mapped, such as a pipe, to a file that can. */
static bool spool(int in, int out, const char *folder, struct hp_work *work)
{
    uint8_t *block = hp_malloc(SPOOL_BLOCK_BYTES);
    if (!block)
        return hp_fail_memory(work->error);
    bool ok = copy_blocks(in, out, folder, block, work);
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
        return hp_source_map(&reader->source, fd, error);
    }
    reader->source.fd = fd;
    if (S_ISDIR(status.st_mode))
        return hp_fail(error, HPROF_ERROR_UNSUPPORTED, "this is a folder; name the dump in it");
    int copy = hp_scratch_open(scratch_dir, error);
    if (copy < 0)
        return false;
    bool ok = spool(fd, copy, hp_scratch_dir(scratch_dir), work);
    return hp_source_map(&reader->source, copy, error) && ok;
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
        bool ok = hp_inflate(source, copy, hp_scratch_dir(scratch_dir), work, &reader->gzip_damage);
        if (!hp_source_map(source, copy, work->error) || !ok)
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
    size_t version_length = strnlen((const char *)bytes, hp_min(length, MAX_VERSION_LENGTH));
    reader->first_record = version_length + FIRST_RECORD_OFFSET;
    if (length < reader->first_record)
        return hp_fail_at(
            error, HPROF_ERROR_CORRUPT, length,
            "the file ends at offset %llu, inside its header; copy or take the dump again",
            (unsigned long long)length);
    for (size_t i = 0; i < HP_COUNT(versions); i++)
        if (version_length == strlen(versions[i]) && !memcmp(bytes, versions[i], version_length))
            reader->info.version = versions[i];
    if (!reader->info.version)
        return hp_fail_at(
            error, HPROF_ERROR_UNSUPPORTED, strlen(HP_MAGIC),
            "the HPROF version at offset %zu is not one of 1.0 to 1.0.3; if a tool stripped the "
            "dump, restore it with that tool, or else copy it again in binary mode",
            strlen(HP_MAGIC));
    unsigned id_size = reader->info.id_size = hp_load32(bytes + version_length + ID_SIZE_OFFSET);
    reader->info.time_ms = hp_load64(bytes + version_length + TIME_OFFSET);
    if (id_size != 4 && id_size != 8)
        return hp_fail_at(
            error, HPROF_ERROR_CORRUPT, version_length + ID_SIZE_OFFSET,
            "the id size at offset %zu is %u, not 4 or 8; copy the dump again, in binary mode",
            version_length + ID_SIZE_OFFSET, id_size);
    return true;
}

void hp_reader_borrow_copy(struct hprof_reader *reader, const void *bytes, uint64_t length,
                           bool is_of_archive)
{
    hp_source_close(&reader->source);
    reader->source = (struct hp_source){bytes, length, .fd = -1, .is_lent = true};
    reader->is_unpacked = is_of_archive;
    reader->info.gzipped = !is_of_archive;
    if (is_of_archive)
        reader->info.stored_bytes = length;
}

bool hp_reader_map_unpacked(struct hprof_reader *reader, int fd, struct hprof_error *error)
{
    int ours = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (ours < 0)
        return hp_fail_system(error, "cannot read the unpacked dump");
    if (!hp_source_map(&reader->source, ours, error))
        return false;
    reader->is_unpacked = true;
    reader->info.stored_bytes = reader->source.length;
    return true;
}

bool hp_reader_unwrap(struct hprof_reader *reader, const char *scratch_dir, struct hp_work *work)
{
    if (!unwrap_gzip(reader, scratch_dir, work))
        return false;
    if (!read_header(reader, work->error))
        return false;
    return hp_check_not_mangled(reader, work->error);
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
    if (path && !open_source(reader, path, scratch_dir, work)) {
        hprof_reader_close(reader);
        return NULL;
    }
    reader->info.stored_bytes = reader->source.length;
    return reader;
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
    if (!reader || !hp_reader_unwrap(reader, options.scratch_dir, &work)) {
        hprof_reader_close(reader);
        return NULL;
    }
    struct hp_walk walk;
    struct hp_frame frame;
    for (hp_walk_begin(&walk, reader); hp_walk_next(&walk, &frame);)
        reader->info.dumps = walk.dumps;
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
    return open_and_count(NULL, (struct hp_source){bytes, length, .fd = -1}, options, error);
}

void hprof_reader_close(struct hprof_reader *reader)
{
    if (reader)
        hp_source_close(&reader->source);
    free(reader);
}

const struct hprof_file_info *hprof_reader_info(const struct hprof_reader *reader)
{
    return &reader->info;
}
