#include "common/parse.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool at_end(const char *text)
{
    return !*skip_spaces(text);
}

/* Returns where the number ends, or NULL. */
static const char *take_decimal(const char *text, uint64_t *number)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    for (*number = 0; isdigit((unsigned char)*text);) {
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *text++ - '0', number))
            return NULL;
        if ((*text == ',' || *text == '_') && strspn(text + 1, DIGITS) == 3)
            text++;
    }
    return text;
}

bool parse_count(const char *text, uint64_t *count)
{
    text = take_decimal(skip_spaces(text), count);
    return text && at_end(text);
}

/* Returns where a unit such as "M", "mb" or "MiB" ends. */
static const char *take_unit(const char *text, uint64_t *unit)
{
    static const char prefixes[] = "kmgtp";
    const char *prefix = *text ? strchr(prefixes, tolower((unsigned char)*text)) : NULL;
    *unit = prefix ? UINT64_C(1024) << 10 * (prefix - prefixes) : 1;
    if (prefix)
        text += 1 + (tolower((unsigned char)text[1]) == 'i');
    return text + (tolower((unsigned char)*text) == 'b');
}

bool parse_size(const char *text, uint64_t *bytes)
{
    uint64_t whole, unit;
    double fraction = 0, divisor = 1;
    text = take_decimal(skip_spaces(text), &whole);
    if (!text)
        return false;
    if (*text == '.')
        while (isdigit((unsigned char)*++text))
            fraction += (*text - '0') / (divisor *= 10);
    text = take_unit(skip_spaces(text), &unit);
    if (!at_end(text))
        return false;
    /* A fraction of a byte is meaningless. */
    if (unit == 1 && fraction != 0)
        return false;
    if (__builtin_mul_overflow(whole, unit, bytes))
        return false;
    return !__builtin_add_overflow(*bytes, (uint64_t)(fraction * (double)unit), bytes);
}

bool parse_id(const char *text, uint64_t *id)
{
    text = skip_spaces(text);
    text += *text == '@';
    if (strncasecmp(text, "0x", 2) == 0)
        text += 2;
    const char *first = text;
    for (*id = 0; isxdigit((unsigned char)*text); text++) {
        if (*id > UINT64_MAX >> 4)
            return false;
        int digit = tolower((unsigned char)*text);
        *id = *id << 4 | (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    return text > first && at_end(text);
}

bool parse_choice(const char *text, const char *choices, uint64_t *position)
{
    text = skip_spaces(text);
    for (*position = 0;; ++*position) {
        size_t length = strcspn(choices, "|");
        if (strncasecmp(text, choices, length) == 0 && at_end(text + length))
            return true;
        if (!choices[length])
            return false;
        choices += length + 1;
    }
}
