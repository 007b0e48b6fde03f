/* Reads the JVM's reply to `VM.native_memory summary`, in any scale. */
#ifndef HPROF_DUMP_PARSE_NMT_H
#define HPROF_DUMP_PARSE_NMT_H

#include "hprof-dump/parse/span.h"

struct nmt_category {
    struct span name;
    uint64_t reserved, committed; /* bytes */
    /*
     * The JVM reports a peak for each part of a category, and those peaks need not have coincided.
     * This member is therefore HPROF_ABSENT unless there is only one part, or all parts are at
     * their peak now.
     */
    uint64_t peak;
};

/* Takes the next category from the reply. Returns false if there is none. */
bool nmt_next(struct span *reply, struct nmt_category *category);

#endif
