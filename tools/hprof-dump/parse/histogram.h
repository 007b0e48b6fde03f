/* Reads the JVM's reply to `inspectheap`: its own class histogram. */
#ifndef HPROF_DUMP_PARSE_HISTOGRAM_H
#define HPROF_DUMP_PARSE_HISTOGRAM_H

#include "hprof-dump/parse/span.h"

struct histogram_row {
    struct span name; /* as Class.getName() spells it, in modified UTF-8, without its module */
    uint64_t count, bytes;
};

/* Takes the next row off the reply. False when there is none. */
bool histogram_next(struct span *reply, struct histogram_row *row);
/* Whether the reply reaches its last line. In a cut one, a shared name may seem unique. */
bool histogram_is_whole(struct span reply);

#endif
