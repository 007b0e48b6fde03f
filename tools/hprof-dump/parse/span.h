/* A stretch of untrusted text with no terminator, and the steps that take it apart. */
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

/* Each of these moves `rest` past what it takes, and leaves it alone where it returns false. */

/* Takes `prefix`. */
bool span_take(struct span *rest, const char *prefix);
/* Takes all up to and including the first `text`. */
bool span_take_through(struct span *rest, const char *text);
/* Takes all up to the first `separator`, or to the end, and drops the separator. */
bool span_take_piece(struct span *rest, char separator, struct span *piece);
/* Takes blanks and then a number below 2^64. `base` is 10 or 16. */
bool span_take_number(struct span *rest, unsigned base, uint64_t *number);

/* Finds the first line that starts with `key`, and gives what follows the key there. */
bool span_find_line(struct span text, const char *key, struct span *value);

#endif
