/* Finds the candidate that a mistyped word most probably means. */
#ifndef TOOLS_COMMON_SUGGEST_H
#define TOOLS_COMMON_SUGGEST_H

#include <stddef.h>

/* Set `typed` and its `length`, and zero the rest. */
struct suggestion {
    const char *typed;
    size_t length;
    const char *best; /* NULL until a candidate is close enough. */
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);

#endif
