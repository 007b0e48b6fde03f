/* What capture does with a JVM's metrics, for the targets that make those up. */
#ifndef TESTS_FUZZ_METRICS_H
#define TESTS_FUZZ_METRICS_H

#include <stdlib.h>

#include "hprof-dump/capture/metrics.h"

static inline int discard_bytes(void *context, const void *data, size_t length)
{
    (void)context, (void)data, (void)length;
    return 0;
}

/* Whatever a JVM says, the writer must take it. */
static inline void use_metrics(const struct metrics *metrics)
{
    static char buffer[1 << 16];
    struct hprof_writer_options options = {.size = sizeof options, .bare = true};
    struct hprof_writer *writer =
        hprof_writer_open(discard_bytes, NULL, buffer, sizeof buffer, &options);
    metrics_dump_size(metrics);
    metrics_dump_has_parts(metrics);
    metrics_write(metrics, writer, false);
    if (hprof_writer_status(writer) != HPROF_OK)
        abort();
}

#endif
