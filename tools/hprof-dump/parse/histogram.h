/* Reads the JVM's reply to `inspectheap`: its own class histogram. */
#ifndef HPROF_DUMP_PARSE_HISTOGRAM_H
#define HPROF_DUMP_PARSE_HISTOGRAM_H

#include "hprof-dump/parse/span.h"

struct histogram_row {
    struct span name; /* The result of Class.getName() in modified UTF-8, without the module. */
    uint64_t count, bytes;
};

/* Takes the next row from the reply. Returns false if there is none. */
bool histogram_next(struct span *reply, struct histogram_row *row);
/*
 * Returns whether the reply has its last line. In a truncated one, a shared name may seem unique.
 */
bool histogram_is_whole(struct span reply);

#endif
