#include "common/buffer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/message.h"

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t capacity = 2 * buffer->length + extra + 256;
    char *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) {
        progress_clear();
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(EXIT_FAILED);
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    if (length > 0) {
        vsnprintf(buffer_room(buffer, length), (size_t)length + 1, format, again);
        buffer->length += length;
    }
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}
