#include "hprof-dump/jvm/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Room for the histogram of two million classes. */
#define TEXT_LIMIT ((size_t)256 << 20)

static bool grow(struct text *text)
{
    size_t capacity = text->capacity ? text->capacity * 2 : 16384;
    errno = EFBIG;
    char *bytes = capacity <= TEXT_LIMIT ? realloc(text->bytes, capacity) : NULL;
    if (!bytes)
        return false;
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

ssize_t text_read_some(struct text *text, int fd)
{
    if (text->length == text->capacity && !grow(text))
        return -1;
    ssize_t count = read(fd, text->bytes + text->length, text->capacity - text->length);
    if (count > 0)
        text->length += (size_t)count;
    return count;
}

bool text_load(struct text *text, int fd)
{
    text->length = 0;
    if (fd < 0)
        return false;
    ssize_t count;
    do
        count = text_read_some(text, fd);
    while (count > 0);
    int cause = errno;
    close(fd);
    errno = cause;
    if (count < 0)
        text->length = 0;
    return count == 0;
}

struct span text_span(const struct text *text)
{
    return (struct span){text->bytes ? text->bytes : "", text->length};
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}
