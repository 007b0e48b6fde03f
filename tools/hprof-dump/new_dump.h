/* What `rewrite` and `capture` share: the options, the file and the messages of a new dump. */
#ifndef HPROF_DUMP_NEW_DUMP_H
#define HPROF_DUMP_NEW_DUMP_H

#include <hprof/rewrite.h>

#include "common/call.h"
#include "common/output_file.h"

/* clang-format off */
#define NEW_DUMP_OPTIONS \
    {"sizes", OPTION_CHOICE, "real|classic", \
     .help = "instance sizes in CLASS_DUMP: the true ones, or those that HotSpot writes"}, \
    {"redact", OPTION_FLAG, .help = "blank all primitive values and drop unused strings"}, \
    {"gzip", OPTION_COUNT, "LEVEL", .max = 9, \
     .help = "compress at level 1 to 9, or 0 for not at all (default: 1 where OUT ends in .gz)"}
/* clang-format on */

/* Returns the library's options for the NEW_DUMP_OPTIONS that were given. */
struct hprof_rewrite_options new_dump_options(const struct call *call);

/* Both print an error before they return false. */

/* Opens the file, unless it is a terminal. `path` must outlive it. */
bool new_dump_open(const struct call *call, const char *path, struct output_file *output);
/* Rewrites the heap into the file, and publishes it. */
bool new_dump_write(struct hprof_heap *heap, const struct hprof_rewrite_options *options,
                    struct output_file *output);

#endif
