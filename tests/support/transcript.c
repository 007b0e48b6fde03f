#include "support/transcript.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(struct transcript *transcript, const char *text)
{
    size_t used = strlen(transcript->text);
    ck_assert_uint_lt(used + strlen(text), sizeof transcript->text);
    memcpy(transcript->text + used, text, strlen(text) + 1);
}

static void append_number(struct transcript *transcript, char conversion, uint64_t number)
{
    char text[24] = "-";
    if (conversion == 'd')
        snprintf(text, sizeof text, "%" PRId64, (int64_t)number);
    else if (number != HPROF_ABSENT)
        snprintf(text, sizeof text, conversion == 'x' ? "0x%" PRIx64 : "%" PRIu64, number);
    append(transcript, text);
}

void transcript_add(struct transcript *transcript, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            append(transcript, (char[]){*at, 0});
        } else if (*++at == 's') {
            const char *text = va_arg(arguments, const char *);
            append(transcript, text ? text : "-");
        } else {
            append_number(transcript, *at, va_arg(arguments, uint64_t));
        }
    }
    va_end(arguments);
}

bool transcript_end_row(struct transcript *transcript)
{
    append(transcript, "\n");
    return ++transcript->rows != transcript->stop_after;
}

void transcript_check(const struct transcript *transcript, const char *expected, int line)
{
    size_t length = 0;
    for (unsigned rows = 0; expected[length];)
        if (expected[length++] == '\n' && ++rows == transcript->stop_after)
            break;
    ck_assert_msg(strlen(transcript->text) == length && !memcmp(transcript->text, expected, length),
                  "line %d expects\n%.*sbut the rows are\n%s", line, (int)length, expected,
                  transcript->text);
}

void transcript_check_error(const struct hprof_error *error, enum hprof_status expected,
                            const char *words)
{
    ck_assert_int_eq(error->status, expected);
    ck_assert_msg(strstr(error->message, words), "'%s' lacks '%s'", error->message, words);
}
