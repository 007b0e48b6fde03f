#include "common/buffer.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"

#define MIN_CAPACITY 256

void buffer_grow(struct buffer *buffer, size_t extra)
{
    buffer->capacity = 2 * buffer->length + extra + MIN_CAPACITY;
    buffer->bytes = reallocate(buffer->bytes, buffer->capacity, 1);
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
