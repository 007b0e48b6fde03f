#include "hprof-dump/jvm/read.h"

#include <errno.h>
#include <unistd.h>

/* This is enough for a class histogram of two million classes. */
#define MAX_BYTES ((size_t)256 << 20)
#define READ_BYTES 16384

ssize_t read_some(struct buffer *buffer, int fd)
{
    if (buffer->length >= MAX_BYTES) {
        errno = EFBIG;
        return -1;
    }
    ssize_t count = read(fd, buffer_room(buffer, READ_BYTES), READ_BYTES);
    if (count > 0)
        buffer->length += (size_t)count;
    return count;
}

bool read_all(struct buffer *buffer, int fd)
{
    buffer->length = 0;
    if (fd < 0)
        return false;
    ssize_t count;
    do
        count = read_some(buffer, fd);
    while (count > 0);
    int cause = errno;
    close(fd);
    errno = cause;
    if (count < 0)
        buffer->length = 0;
    return count == 0;
}

struct span span_of_buffer(const struct buffer *buffer)
{
    return (struct span){buffer->bytes ? buffer->bytes : "", buffer->length};
}
