/* Reads a file or socket into a buffer. The source is untrusted, so the size has a limit. */
#ifndef HPROF_DUMP_JVM_READ_H
#define HPROF_DUMP_JVM_READ_H

#include <sys/types.h>

#include "common/buffer.h"
#include "hprof-dump/parse/span.h"

/* Appends the bytes of one read(), and returns its result. Past the limit, errno is EFBIG. */
ssize_t read_some(struct buffer *buffer, int fd);
/*
 * Replaces the buffer's contents with all of `fd`, and closes `fd`. On failure, which includes an
 * `fd` of -1, the buffer is empty and errno has the cause.
 */
bool read_all(struct buffer *buffer, int fd);
struct span span_of_buffer(const struct buffer *buffer);

#endif
