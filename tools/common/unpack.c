#include "common/unpack.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/host.h"
#include "common/macros.h"
#include "common/memory.h"

#define BLOCK_BYTES (256 << 10)
#define GZIP_WINDOW (MAX_WBITS + 16) /* Adding 16 tells zlib to expect a gzip header. */
#define TAR_MAGIC_OFFSET 257
#define MAGIC(text) text, sizeof(text) - 1

static struct chunk next_chunk(struct stream *stream)
{
    struct chunk chunk = stream->pending;
    stream->pending.length = 0;
    if (!chunk.length && !stream->ended)
        chunk = stream->produce(stream);
    stream->ended = !chunk.length;
    return chunk;
}

struct chunk stream_peek(struct stream *stream)
{
    size_t filled = 0;
    while (filled < sizeof stream->head) {
        struct chunk chunk = next_chunk(stream);
        if (!chunk.length)
            break;
        size_t room = sizeof stream->head - filled;
        size_t taken = chunk.length < room ? chunk.length : room;
        memcpy(stream->head + filled, chunk.bytes, taken);
        stream->pending = (struct chunk){chunk.bytes + taken, chunk.length - taken};
        filled += taken;
    }
    stream->peeked = (struct chunk){stream->head, filled};
    return stream->peeked;
}

struct chunk stream_read(struct stream *stream)
{
    struct chunk head = stream->peeked;
    stream->peeked.length = 0;
    return head.length ? head : next_chunk(stream);
}

static void set_problem(struct stream *stream, const char *problem)
{
    if (!*stream->problem)
        snprintf(stream->problem, sizeof stream->problem, "%s",
                 problem ? problem : "it cannot be decoded");
}

enum packing packing_of(struct chunk head)
{
    static const struct {
        enum packing packing;
        size_t offset;
        const char *magic;
        size_t length;
    } formats[] = {
        {PACKING_GZIP, 0, MAGIC("\x1f\x8b\x08")},
        {PACKING_ZIP, 0, MAGIC("PK\3\4")},
        {PACKING_ZIP, 0, MAGIC("PK\7\10PK\3\4")}, /* This archive was split into parts. */
        {PACKING_ZIP, 0, MAGIC("PK00PK\3\4")},    /* This one was to be split, but fits one part. */
        {PACKING_ZSTD, 0, MAGIC("\x28\xb5\x2f\xfd")},
        {PACKING_ZSTD, 0, MAGIC("\x50\x2a\x4d\x18")}, /* pzstd begins with a skippable frame. */
        {PACKING_XZ, 0, MAGIC("\3757zXZ")},
        {PACKING_TAR, TAR_MAGIC_OFFSET, MAGIC("ustar")},
        {PACKING_BZIP2, 0, MAGIC("BZh")},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].offset + formats[i].length <= head.length &&
            memcmp(head.bytes + formats[i].offset, formats[i].magic, formats[i].length) == 0)
            return formats[i].packing;
    return PACKING_NONE;
}

struct inflater {
    struct stream *input;
    z_stream zlib;
    int status;
    uint8_t block[BLOCK_BYTES];
};

/* Returns whether another gzip member may follow. Zeros after a member are padding. */
static bool begin_gzip_member(struct inflater *inflater)
{
    z_stream *zlib = &inflater->zlib;
    for (; zlib->avail_in && !*zlib->next_in; zlib->avail_in--)
        zlib->next_in++;
    return zlib->avail_in && inflateReset(zlib) == Z_OK;
}

static struct chunk produce_inflated(struct stream *stream)
{
    struct inflater *inflater = stream->source;
    z_stream *zlib = &inflater->zlib;
    zlib->next_out = inflater->block;
    zlib->avail_out = BLOCK_BYTES;
    while (zlib->avail_out == BLOCK_BYTES && !*stream->problem) {
        if (!zlib->avail_in) {
            struct chunk chunk = stream_read(inflater->input);
            zlib->next_in = chunk.bytes;
            zlib->avail_in = (uInt)chunk.length;
        }
        if (inflater->status == Z_STREAM_END && !zlib->avail_in)
            break;
        if (inflater->status == Z_STREAM_END && !begin_gzip_member(inflater))
            continue;
        inflater->status = inflate(zlib, Z_NO_FLUSH);
        if (inflater->status == Z_MEM_ERROR)
            exit_out_of_memory();
        if (inflater->status == Z_BUF_ERROR)
            set_problem(stream, "the gzip stream is cut short");
        else if (inflater->status != Z_OK && inflater->status != Z_STREAM_END)
            set_problem(stream, "the gzip stream is corrupt");
    }
    return (struct chunk){inflater->block, BLOCK_BYTES - zlib->avail_out};
}

static bool unpack_gzip(struct stream *stream, member_fn *visit, void *context)
{
    struct inflater *inflater = allocate(1, sizeof *inflater);
    inflater->input = stream;
    if (inflateInit2(&inflater->zlib, GZIP_WINDOW) != Z_OK)
        exit_out_of_memory();
    struct stream contents = {.produce = produce_inflated, .source = inflater};
    bool keep_going = visit(context, &contents, NULL);
    inflateEnd(&inflater->zlib);
    free(inflater);
    return keep_going;
}

#ifdef WITHOUT_ARCHIVE

const char *unpack_prepare(void)
{
    return "this program was built with ARCHIVE=no, so it does not read archives";
}

bool unpack(struct stream *stream, enum packing packing, member_fn *visit, void *context)
{
    return packing == PACKING_GZIP && unpack_gzip(stream, visit, context);
}

#else

#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FUNCTIONS(X)           \
    X(read_new)                           \
    X(read_free)                          \
    X(read_open)                          \
    X(read_next_header)                   \
    X(read_data_block)                    \
    X(read_support_format_zip_streamable) \
    X(read_support_format_tar)            \
    X(read_support_format_raw)            \
    X(read_support_filter_zstd)           \
    X(read_support_filter_xz)             \
    X(read_support_filter_bzip2)          \
    X(filter_count)                       \
    X(error_string)                       \
    X(entry_pathname)                     \
    X(entry_size)

#define DECLARE(name) __typeof__(archive_##name) *(name);
static struct {
    LIBARCHIVE_FUNCTIONS(DECLARE)
} libarchive;

const char *unpack_prepare(void)
{
#ifdef LINKED_ARCHIVE
#define ASSIGN(name) libarchive.name = archive_##name;
    LIBARCHIVE_FUNCTIONS(ASSIGN)
    return NULL;
#else
    void *library = dlopen(LIBARCHIVE_FILE, RTLD_NOW);
    if (!library)
        return "archives are read only where libarchive is installed";
    unsigned missing = 0;
#define RESOLVE(name) missing += !(libarchive.name = dlsym(library, "archive_" #name));
    LIBARCHIVE_FUNCTIONS(RESOLVE)
    return missing ? "this host's libarchive is too old to read archives with" : NULL;
#endif
}

/* libarchive gives each block with its offset, and leaves out the holes of a sparse file. */
struct member {
    struct archive *archive;
    struct chunk block;
    la_int64_t block_offset, position;
    bool finished;
};

static void read_block(struct stream *stream, struct member *member)
{
    const void *bytes = NULL;
    size_t length = 0;
    la_int64_t offset = member->position;
    int status = libarchive.read_data_block(member->archive, &bytes, &length, &offset);
    member->finished = status != ARCHIVE_OK;
    if (status < ARCHIVE_OK)
        set_problem(stream, libarchive.error_string(member->archive));
    /* A wrong checksum is reported together with the last block, which is still worth reading. */
    member->block = (struct chunk){bytes, bytes && status != ARCHIVE_FATAL ? length : 0};
    member->block_offset = status == ARCHIVE_OK || status == ARCHIVE_EOF ? offset : 0;
}

static struct chunk produce_member(struct stream *stream)
{
    static uint8_t zeros[BLOCK_BYTES];
    struct member *member = stream->source;
    while (!member->block.length && !member->finished)
        read_block(stream, member);
    struct chunk chunk = member->block;
    if (member->block_offset > member->position) {
        la_int64_t hole = member->block_offset - member->position;
        chunk = (struct chunk){zeros, hole < BLOCK_BYTES ? (size_t)hole : BLOCK_BYTES};
    } else {
        member->block.length = 0;
    }
    member->position += (la_int64_t)chunk.length;
    return chunk;
}

static la_ssize_t feed_libarchive(struct archive *archive, void *stream, const void **bytes)
{
    (void)archive;
    struct chunk chunk = stream_read(stream);
    *bytes = chunk.bytes;
    return (la_ssize_t)chunk.length;
}

/* Any other result than ARCHIVE_OK means that libarchive would start a program to do the work. */
static int enable_format(struct archive *archive, enum packing packing)
{
    /* The streaming reader does not need the directory at the end, which a cut zip has lost. */
    if (packing == PACKING_ZIP)
        return libarchive.read_support_format_zip_streamable(archive);
    if (packing == PACKING_TAR)
        return libarchive.read_support_format_tar(archive);
    libarchive.read_support_format_raw(archive);
    if (packing == PACKING_ZSTD)
        return libarchive.read_support_filter_zstd(archive);
    if (packing == PACKING_XZ)
        return libarchive.read_support_filter_xz(archive);
    return libarchive.read_support_filter_bzip2(archive);
}

static bool visit_members(struct archive *archive, struct stream *stream, bool has_names,
                          member_fn *visit, void *context)
{
    for (;;) {
        struct archive_entry *entry;
        int status = libarchive.read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            set_problem(stream, libarchive.error_string(archive));
            return true;
        }
        const char *name = libarchive.entry_pathname(entry);
        if (!name)
            name = "unnamed";
        la_int64_t size = libarchive.entry_size(entry);
        struct stream contents = {.produce = produce_member,
                                  .source = &(struct member){.archive = archive},
                                  .declared_bytes = size > 0 ? (uint64_t)size : 0};
        if (!visit(context, &contents, has_names ? name : NULL))
            return false;
        if (!has_names)
            return true;
    }
}

bool unpack(struct stream *stream, enum packing packing, member_fn *visit, void *context)
{
    if (packing == PACKING_GZIP)
        return unpack_gzip(stream, visit, context);
    struct archive *archive = libarchive.read_new();
    if (!archive)
        exit_out_of_memory();
    bool has_names = packing == PACKING_ZIP || packing == PACKING_TAR;
    bool keep_going = true;
    if (enable_format(archive, packing) != ARCHIVE_OK)
        set_problem(stream, "this host's libarchive was built without its format");
    else if (libarchive.read_open(archive, stream, NULL, feed_libarchive, NULL) != ARCHIVE_OK)
        set_problem(stream, libarchive.error_string(archive));
    else if (!has_names && libarchive.filter_count(archive) < 2)
        set_problem(stream, "its header is not valid");
    else
        keep_going = visit_members(archive, stream, has_names, visit, context);
    libarchive.read_free(archive);
    return keep_going;
}

#endif
