/*
 * A sink that compresses as HotSpot does: a gzip member for each MiB, so that readers can inflate
 * in parallel. It needs zlib, and is in libhprof but not in libhprof-writer.a.
 *
 * Opening allocates all that it will use. Open it ahead of time, with one thread, and writing
 * neither allocates nor locks. One thread at a time uses it, as a writer's lock ensures.
 */
#ifndef HPROF_WRITER_GZIP_H
#define HPROF_WRITER_GZIP_H

#include <hprof/writer.h>

HPROF_BEGIN_DECLS

struct hprof_gzip;

struct hprof_gzip_options {
    size_t size;
    int level;        /* 1 to 9; default: 1 */
    unsigned threads; /* default: 1, the caller's own; HPROF_ALL_CORES; the bytes are the same */
    HPROF_END_OF_RELEASE(size_t);
};
#define HPROF_ALL_CORES (~0u)

/* Compresses into `sink` or `fd`, from the caller's thread. NULL, with `error` filled, on failure.
 */
HPROF_API struct hprof_gzip *hprof_gzip_open(hprof_sink_fn *sink, void *context,
                                             const struct hprof_gzip_options *options,
                                             struct hprof_error *error);
HPROF_API struct hprof_gzip *hprof_gzip_open_fd(int fd, const struct hprof_gzip_options *options,
                                                struct hprof_error *error);
/* An hprof_sink_fn whose context is a struct hprof_gzip. */
HPROF_API int hprof_gzip_write(void *gzip, const void *data, size_t length);
/* Writes what is left and frees all. Returns 0, or the errno value of the first failure. */
HPROF_API int hprof_gzip_close(struct hprof_gzip *gzip);

HPROF_END_DECLS
#endif
