#include "base/append.h"

#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool is_continuation_byte(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void hp_end_with_ellipsis(char *out, size_t capacity)
{
    size_t length = hp_min(strlen(out), capacity - sizeof HP_ELLIPSIS);
    while (length && is_continuation_byte(out[length]))
        length--;
    memcpy(out + length, HP_ELLIPSIS, sizeof HP_ELLIPSIS);
}

void hp_append(char *out, size_t capacity, const char *format, ...)
{
    size_t length = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(out + length, capacity - length, format, arguments);
    va_end(arguments);
    if ((size_t)added >= capacity - length)
        hp_end_with_ellipsis(out, capacity);
}
