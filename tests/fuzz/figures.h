/* What capture does with a JVM's figures, for the targets that make those up. */
#ifndef TESTS_FUZZ_FIGURES_H
#define TESTS_FUZZ_FIGURES_H

#include <stdlib.h>

#include "hprof-dump/capture/figures.h"

static inline int discard_bytes(void *context, const void *data, size_t length)
{
    (void)context, (void)data, (void)length;
    return 0;
}

/* Whatever a JVM says, the writer must take it. */
static inline void use_figures(const struct figures *figures)
{
    static char buffer[1 << 16];
    struct hprof_writer_options options = {.size = sizeof options, .bare = true};
    struct hprof_writer *writer =
        hprof_writer_open(discard_bytes, NULL, buffer, sizeof buffer, &options);
    figures_dump_size(figures);
    figures_dump_has_parts(figures);
    figures_write(figures, writer, false);
    if (hprof_writer_status(writer) != HPROF_OK)
        abort();
}

#endif
