/* Reads the JVM's reply to `VM.native_memory summary`, in any scale. */
#ifndef HPROF_DUMP_PARSE_NMT_H
#define HPROF_DUMP_PARSE_NMT_H

#include "hprof-dump/parse/span.h"

struct nmt_category {
    struct span name;
    uint64_t reserved, committed; /* bytes */
    /*
     * The JVM gives a peak for each part of a category, and those need not have coincided. So this
     * is HPROF_ABSENT unless there is just one part, or all are at their peak now.
     */
    uint64_t peak;
};

/* Takes the next category off the reply. False when there is none. */
bool nmt_next(struct span *reply, struct nmt_category *category);

#endif
