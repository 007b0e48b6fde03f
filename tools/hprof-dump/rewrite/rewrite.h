/* Streams a dump that has been scanned through the writer. `rewrite` and `capture` share this. */
#ifndef HPROF_DUMP_REWRITE_REWRITE_H
#define HPROF_DUMP_REWRITE_REWRITE_H

#include <hprof/writer.h>

#include "common/call.h"
#include "common/output_file.h"
#include "hprof-dump/id_table.h"

/* The size of a class's instances on better authority than the dump's. */
struct exact_size {
    uint64_t class_id, bytes;
};

struct rewrite_settings {
    bool classic_sizes, redact, android;
    int gzip_level; /* 0 for none */
    unsigned threads;
    hprof_progress_fn *progress;
    void *context;
    /* These two may be NULL. The second adds metadata, and gets `context` too. */
    const struct id_table *exact_sizes;
    void (*annotate)(void *context, struct hprof_writer *writer);
};

/* clang-format off */
#define REWRITE_OPTIONS \
    {"sizes", OPTION_CHOICE, "real|classic", \
     .help = "instance sizes in CLASS_DUMP: the true ones, or those that HotSpot writes"}, \
    {"redact", OPTION_FLAG, .help = "blank all primitive values and drop unused strings"}, \
    {"gzip", OPTION_COUNT, "LEVEL", .max = 9, \
     .help = "compress at level 1 to 9, or 0 for not at all (default: 1 where OUT ends in .gz)"}
/* clang-format on */

/* The settings that REWRITE_OPTIONS and the shared options ask for. */
struct rewrite_settings rewrite_settings_of(const struct call *call);
/* Opens what -o names, unless that is a terminal. Complains before it returns false. */
bool rewrite_open_output(const struct call *call, struct output_file *output);
/* Writes to `output` without publishing it. Complains before it returns false. */
bool rewrite_dump(struct hprof_heap *heap, const struct rewrite_settings *settings,
                  const struct output_file *output);

#endif
