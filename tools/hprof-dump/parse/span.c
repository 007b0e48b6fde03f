#include "hprof-dump/parse/span.h"

#include <string.h>

static void advance(struct span *span, size_t count)
{
    span->at += count;
    span->length -= count;
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

struct span span_trim(struct span span)
{
    while (span.length && is_blank(span.at[0]))
        advance(&span, 1);
    while (span.length && is_blank(span.at[span.length - 1]))
        span.length--;
    return span;
}

bool span_equals(struct span span, const char *text)
{
    return span_take(&span, text) && !span.length;
}

bool span_starts(struct span span, const char *prefix)
{
    return span_take(&span, prefix);
}

bool span_ends(struct span span, const char *suffix)
{
    size_t length = strlen(suffix);
    return span.length >= length && !memcmp(span.at + span.length - length, suffix, length);
}

bool span_contains(struct span span, const char *text)
{
    return span_take_through(&span, text);
}

bool span_take(struct span *rest, const char *prefix)
{
    size_t length = strlen(prefix);
    if (rest->length < length || memcmp(rest->at, prefix, length) != 0)
        return false;
    advance(rest, length);
    return true;
}

bool span_take_through(struct span *rest, const char *text)
{
    size_t length = strlen(text);
    const char *found = rest->length ? memmem(rest->at, rest->length, text, length) : NULL;
    if (found)
        advance(rest, (size_t)(found - rest->at) + length);
    return found;
}

bool span_take_piece(struct span *rest, char separator, struct span *piece)
{
    if (!rest->length)
        return false;
    const char *end = memchr(rest->at, separator, rest->length);
    *piece = (struct span){rest->at, end ? (size_t)(end - rest->at) : rest->length};
    advance(rest, piece->length + (end != NULL));
    return true;
}

static unsigned digit_value(char letter)
{
    if (letter >= '0' && letter <= '9')
        return (unsigned)(letter - '0');
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : 16;
}

bool span_take_number(struct span *rest, unsigned base, uint64_t *number)
{
    struct span text = *rest;
    while (text.length && is_blank(text.at[0]))
        advance(&text, 1);

    const char *first = text.at;
    uint64_t value = 0;
    for (; text.length && digit_value(text.at[0]) < base; advance(&text, 1))
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(text.at[0]), &value))
            return false;
    if (text.at == first)
        return false;
    *rest = text;
    *number = value;
    return true;
}

bool span_find_line(struct span text, const char *key, struct span *value)
{
    while (span_take_piece(&text, '\n', value))
        if (span_take(value, key))
            return true;
    return false;
}
