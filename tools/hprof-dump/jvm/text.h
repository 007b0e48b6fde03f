/* Bytes read from a file or socket, up to a bound. */
#ifndef HPROF_DUMP_JVM_TEXT_H
#define HPROF_DUMP_JVM_TEXT_H

#include <sys/types.h>

#include "hprof-dump/parse/span.h"

/* All zero is empty. */
struct text {
    char *bytes;
    size_t length, capacity;
};

/* Appends what one read() gives, and returns as that does. Past the bound, errno is EFBIG. */
ssize_t text_read_some(struct text *text, int fd);
/* Replaces the text by all of `fd`, which it closes and which may be -1. Empty upon failure. */
bool text_load(struct text *text, int fd);
struct span text_span(const struct text *text);
void text_free(struct text *text);

#endif
