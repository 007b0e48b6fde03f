/*
 * This folder parses what a JVM reports: its class histogram, native memory and counters. All of
 * that is untrusted, so the parsers never allocate or rely on a terminator.
 *
 * They work on spans. A span is a pointer and a length, and a parser consumes it from the front
 * with the span_take functions.
 */
#ifndef HPROF_DUMP_PARSE_SPAN_H
#define HPROF_DUMP_PARSE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *at;
    size_t length;
};

/* The arguments for "%.*s". */
#define SPAN_ARGUMENTS(span) (int)(span).length, (span).at

struct span span_of(const char *text);
struct span span_trim(struct span span);
bool span_equals(struct span span, const char *text);
bool span_starts(struct span span, const char *prefix);
bool span_ends(struct span span, const char *suffix);
bool span_contains(struct span span, const char *text);

/* Each of these advances `rest` past what it takes, and leaves it unchanged if it returns false. */

/* Takes `prefix`. */
bool span_take(struct span *rest, const char *prefix);
/* Takes everything up to and including the first occurrence of `text`. */
bool span_take_through(struct span *rest, const char *text);
/* Takes everything up to the first `separator` or the end, and drops the separator. */
bool span_take_piece(struct span *rest, char separator, struct span *piece);
/* Takes blanks and then a number below 2^64. `base` is 10 or 16. */
bool span_take_number(struct span *rest, unsigned base, uint64_t *number);

/* Finds the first line that starts with `key`, and sets `value` to the rest of that line. */
bool span_find_line(struct span text, const char *key, struct span *value);

#endif
