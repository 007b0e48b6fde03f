/*
 * Reads the layers of an archive. Each layer is a stream of bytes that pulls from the stream around
 * it, so the member of a .tar.gz is a stream on a tar reader, on a gzip stream, on a file.
 *
 * libarchive decodes every format but gzip, whose checksum it does not verify. It is loaded on
 * first use, because it brings a dozen other libraries that a host need not have for plain dumps.
 * The static tools, which are built with LINKED_ARCHIVE, carry the parts of it that we call.
 */
#ifndef TOOLS_COMMON_UNPACK_H
#define TOOLS_COMMON_UNPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STREAM_HEAD_BYTES 512 /* This is enough to recognize every format. */

struct chunk {
    const uint8_t *bytes;
    size_t length;
};

struct stream {
    /* Returns the next bytes, which are valid until the next call, or none at the end. */
    struct chunk (*produce)(struct stream *stream);
    void *source;
    uint64_t declared_bytes; /* The length that the archive states, or 0. */
    char problem[160];       /* Why the stream is incomplete or wrong. It is empty otherwise. */
    /* The remaining members belong to unpack.c. */
    uint8_t head[STREAM_HEAD_BYTES];
    struct chunk peeked, pending;
    bool ended;
};

/* Returns the beginning of a stream that has not been read yet, without consuming it. */
struct chunk stream_peek(struct stream *stream);
/* Returns the next bytes, or none at the end. */
struct chunk stream_read(struct stream *stream);

enum packing {
    PACKING_NONE,
    PACKING_GZIP,
    PACKING_ZIP,
    PACKING_TAR,
    PACKING_ZSTD,
    PACKING_XZ,
    PACKING_BZIP2,
};
enum packing packing_of(struct chunk head);

/* Loads libarchive. Returns NULL, or the reason why only gzip can be unpacked. */
const char *unpack_prepare(void);

/* `name` is NULL for the contents of a compressed stream. Returning false ends the unpacking. */
typedef bool member_fn(void *context, struct stream *member, const char *name);
/* Visits each file in `stream`, and returns false if `visit` did. Damage sets a `problem`. */
bool unpack(struct stream *stream, enum packing packing, member_fn *visit, void *context);

#endif
