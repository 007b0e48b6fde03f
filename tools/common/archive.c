#include "common/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/format.h"
#include "common/host.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/progress.h"
#include "common/system.h"
#include "common/unpack.h"

#define BLOCK_BYTES (256 << 10)
#define MAX_LAYERS 8
#define MAX_LISTED 50
#define DUMP_MAGIC "JAVA PROFILE 1.0"
#define FOLDER_ADVICE " (--index-dir names another folder)"

/* The copy leaves a tenth of the free space to others, but no more than this. */
#define SPARE_DIVISOR 10
#define MAX_SPARE_BYTES (1ull << 30)

/* Against decompression bombs, all layers together may yield this plus a multiple of the file. */
#define BASE_OUTPUT_LIMIT (4ull << 30)
#define MAX_EXPANSION 1024

struct search {
    char archive[PATH_MAX];
    const char *wanted; /* The member that the user chose, or NULL. */
    const char *folder;
    int in, out;
    uint64_t file_bytes, position, unpacked_bytes;
    unsigned layers;
    struct buffer name;  /* The current member, after the members that it is nested in. */
    struct buffer names; /* The first dumps that were found. Each name ends with a NUL. */
    size_t dumps, matches;
    struct buffer problem; /* The first problem anywhere in the archive. */
    struct buffer *damage;
    uint8_t block[BLOCK_BYTES];
};

/* A stream that counts what another one yields, and ends once the search is over its limit. */
struct meter {
    struct search *search;
    struct stream *input;
};

static bool is_over_limit(const struct search *search)
{
    return search->unpacked_bytes > BASE_OUTPUT_LIMIT + MAX_EXPANSION * search->file_bytes;
}

static struct chunk produce_metered(struct stream *stream)
{
    struct meter *meter = stream->source;
    struct search *search = meter->search;
    if (is_over_limit(search))
        return (struct chunk){0};
    struct chunk chunk = stream_read(meter->input);
    search->unpacked_bytes += chunk.length;
    progress_show(NULL, "unpacking", search->position, search->file_bytes);
    return chunk;
}

static struct chunk produce_file(struct stream *stream)
{
    struct search *search = stream->source;
    ssize_t length = pread(search->in, search->block, BLOCK_BYTES, (off_t)search->position);
    if (length < 0) {
        snprintf(stream->problem, sizeof stream->problem, "%s", strerror(errno));
        return (struct chunk){0};
    }
    search->position += (uint64_t)length;
    return (struct chunk){search->block, (size_t)length};
}

static int create_copy(const char *folder)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/.hprof-XXXXXX", folder) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

static uint64_t room_for_copy(int fd)
{
    struct statvfs volume;
    if (fstatvfs(fd, &volume) != 0 || !volume.f_blocks)
        return UINT64_MAX;
    uint64_t available = (uint64_t)volume.f_bavail * volume.f_frsize;
    uint64_t spare = available / SPARE_DIVISOR;
    return available - (spare < MAX_SPARE_BYTES ? spare : MAX_SPARE_BYTES);
}

static bool fail_to_copy(const struct search *search)
{
    return report_failure("%s: cannot unpack the dump into %s: %s" FOLDER_ADVICE, search->archive,
                          search->folder, strerror(errno));
}

static bool copy_dump(struct search *search, struct stream *stream)
{
    search->out = create_copy(search->folder);
    if (search->out < 0)
        return fail_to_copy(search);
    uint64_t room = room_for_copy(search->out), length = 0;
    for (struct chunk chunk; (chunk = stream_read(stream)).length;) {
        length += chunk.length;
        if (length > room || stream->declared_bytes > room)
            return report_failure("%s: the dump inside is larger than the %s that %s can "
                                  "spare" FOLDER_ADVICE,
                                  search->archive, format_cell(cell_bytes(room)).text,
                                  search->folder);
        if (!write_fully(search->out, chunk.bytes, chunk.length))
            return fail_to_copy(search);
    }
    return true;
}

/* The hprof agent's text report begins with the same words, but has no NUL after the version. */
static bool is_dump(struct chunk head)
{
    size_t version_bytes = sizeof DUMP_MAGIC ".2";
    return head.length >= version_bytes &&
           memcmp(head.bytes, DUMP_MAGIC, strlen(DUMP_MAGIC)) == 0 &&
           memchr(head.bytes, '\0', version_bytes);
}

static const char *without_leading_dots(const char *name)
{
    while (name[0] == '/' || (name[0] == '.' && name[1] == '/'))
        name++;
    return name;
}

static bool take_dump(struct search *search, struct stream *stream)
{
    const char *name = buffer_text(&search->name);
    if (search->dumps++ < MAX_LISTED)
        buffer_add(&search->names, name, strlen(name) + 1);
    if (search->wanted && strcmp(name, search->wanted) != 0)
        return true;
    return search->matches++ || copy_dump(search, stream);
}

static member_fn visit_member;

static bool search_stream(struct search *search, struct stream *stream)
{
    struct chunk head = stream_peek(stream);
    if (is_dump(head))
        return take_dump(search, stream);
    enum packing packing = packing_of(head);
    if (packing == PACKING_NONE)
        return true;
    if (search->layers == MAX_LAYERS)
        return report_failure("%s: archives are nested more than %d deep; unpack it yourself",
                              search->archive, MAX_LAYERS);
    search->layers++;
    bool keep_going = unpack(stream, packing, visit_member, search);
    search->layers--;
    return keep_going;
}

static void note_problem(struct search *search, const char *problem, bool holds_dump)
{
    if (!*problem)
        return;
    if (!search->problem.length)
        buffer_puts(&search->problem, problem);
    if (!holds_dump || search->damage->length)
        return;
    buffer_printf(search->damage,
                  "the archive is damaged (%s), so the dump may be incomplete or wrong; copy it "
                  "again if the original is whole",
                  problem);
    buffer_put(search->damage, '\0');
}

static bool visit_member(void *context, struct stream *member, const char *name)
{
    struct search *search = context;
    size_t outer_length = search->name.length, earlier_matches = search->matches;
    if (name)
        buffer_printf(&search->name, "%s%s", outer_length ? "/" : "", without_leading_dots(name));
    struct stream stream = {.produce = produce_metered,
                            .source = &(struct meter){search, member},
                            .declared_bytes = member->declared_bytes};
    if (!search_stream(search, &stream))
        return false;
    /* A checksum comes last, so each layer is read to its end. */
    while (stream_read(&stream).length)
        continue;
    if (is_over_limit(search))
        return report_failure("%s: the archive exceeds the limit of 4 GiB plus %d times its own "
                              "size; if you trust the file, unpack it yourself",
                              search->archive, MAX_EXPANSION);
    note_problem(search, member->problem, search->matches > earlier_matches);
    note_problem(search, stream.problem, search->matches > earlier_matches);
    search->name.length = outer_length;
    return true;
}

static void list_dumps(const struct search *search)
{
    const struct buffer *names = &search->names;
    for (size_t at = 0; at < names->length; at += strlen(names->bytes + at) + 1)
        inform("  %s%s%s", search->archive, names->bytes[at] ? "/" : "", names->bytes + at);
    if (search->dumps > MAX_LISTED)
        inform("  and %zu more", search->dumps - MAX_LISTED);
}

static void explain_refusal(struct search *search)
{
    const char *archive = search->archive;
    if (!search->dumps && search->problem.length)
        fail("%s: no HPROF dump can be read from the archive (%s); copy it again, or unpack it "
             "yourself",
             archive, buffer_text(&search->problem));
    else if (!search->dumps)
        fail("%s: the archive holds no HPROF dump", archive);
    else if (!search->wanted)
        fail("%s holds %zu dumps; choose one by giving its path in place of the archive's:",
             archive, search->dumps);
    else if (!search->matches)
        fail("%s holds no dump named %s; give one of these paths:", archive, search->wanted);
    else
        fail("%s holds %zu dumps named %s; unpack the one that you want", archive, search->matches,
             search->wanted);
    if (!search->wanted || !search->matches)
        list_dumps(search);
}

/* Opens the regular file that `path` names or passes through. A pipe cannot be read again. */
static bool open_archive(struct search *search, const char *path)
{
    if (snprintf(search->archive, sizeof search->archive, "%s", path) >= PATH_MAX)
        return false;
    struct stat status = {0};
    bool is_stdin = strcmp(path, "-") == 0;
    while (is_stdin ? fstat(STDIN_FILENO, &status) : stat(search->archive, &status)) {
        char *slash = strrchr(search->archive, '/');
        if (errno != ENOTDIR || !slash)
            return false;
        *slash = '\0';
        search->wanted = without_leading_dots(path + (slash - search->archive));
    }
    if (!S_ISREG(status.st_mode))
        return false;
    search->file_bytes = (uint64_t)status.st_size;
    search->in = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(search->archive, O_RDONLY | O_CLOEXEC);
    return search->in >= 0;
}

static bool take_packing(void *packing, struct stream *contents, const char *name)
{
    (void)name;
    *(enum packing *)packing = packing_of(stream_peek(contents));
    return false;
}

/* A file that is only gzipped is the library's to read or to describe. */
static bool is_archive(struct search *search)
{
    struct stream file = {.produce = produce_file, .source = search};
    enum packing packing = packing_of(stream_peek(&file));
    if (packing == PACKING_GZIP)
        unpack(&file, packing, take_packing, &packing);
    search->position = 0;
    return packing != PACKING_NONE;
}

static enum archive_result search_archive(struct search *search)
{
    if (!is_archive(search))
        return ARCHIVE_NOT_READ;
    const char *obstacle = unpack_prepare();
    if (obstacle) {
        inform("%s", obstacle);
        return ARCHIVE_NOT_READ;
    }
    /* libarchive converts names to the thread's character set, and drops those that do not fit. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    locale_t previous = uselocale(utf8);
    struct stream file = {.produce = produce_file, .source = search};
    bool searched = visit_member(search, &file, NULL);
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    if (searched && search->matches == 1)
        return ARCHIVE_EXTRACTED;
    if (searched)
        explain_refusal(search);
    return ARCHIVE_REFUSED;
}

enum archive_result archive_extract_dump(const char *path, const char *folder, int *fd,
                                         struct buffer *damage)
{
    if (!folder)
        folder = getenv("TMPDIR");
    struct search *search = allocate(1, sizeof *search);
    search->folder = folder && *folder ? folder : "/var/tmp";
    search->damage = damage;
    search->out = -1;
    enum archive_result result = ARCHIVE_NOT_READ;
    if (open_archive(search, path)) {
        result = search_archive(search);
        close(search->in);
    }
    if (result == ARCHIVE_EXTRACTED) {
        *fd = search->out;
    } else {
        buffer_free(damage);
        if (search->out >= 0)
            close(search->out);
    }
    buffer_free(&search->name);
    buffer_free(&search->names);
    buffer_free(&search->problem);
    free(search);
    return result;
}
