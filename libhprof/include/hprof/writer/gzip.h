/*
 * A sink that compresses as HotSpot does, with one gzip member for each MiB, so that readers can
 * inflate in parallel. It needs zlib, so it is in libhprof but not in libhprof-writer.a.
 *
 * Opening allocates all the memory that it will use. If it is opened in advance and with one
 * thread, writing neither allocates nor locks. One thread at a time may use it, which a writer's
 * lock ensures.
 */
#ifndef HPROF_WRITER_GZIP_H
#define HPROF_WRITER_GZIP_H

#include <hprof/writer.h>

HPROF_BEGIN_DECLS

struct hprof_gzip;

struct hprof_gzip_options {
    size_t size;
    int level; /* 1 to 9; default: 1 */
    /*
     * The default is 1, which is the caller's thread. HPROF_ALL_CORES uses every core. The output
     * is the same for any number.
     */
    unsigned threads;
    HPROF_END_OF_RELEASE(size_t);
};
#define HPROF_ALL_CORES (~0u)

/*
 * These open a sink that writes its output to `sink` or `fd`, always from the caller's thread. On
 * failure they return NULL and fill `error`.
 */
HPROF_API struct hprof_gzip *hprof_gzip_open(hprof_sink_fn *sink, void *context,
                                             const struct hprof_gzip_options *options,
                                             struct hprof_error *error);
HPROF_API struct hprof_gzip *hprof_gzip_open_fd(int fd, const struct hprof_gzip_options *options,
                                                struct hprof_error *error);
/* An hprof_sink_fn whose context is a struct hprof_gzip. */
HPROF_API int hprof_gzip_write(void *gzip, const void *data, size_t length);
/* Writes the remaining data and frees the sink. Returns 0, or the errno of the first failure. */
HPROF_API int hprof_gzip_close(struct hprof_gzip *gzip);

HPROF_END_DECLS
#endif
