/* The metrics that a capture adds to the dump: native memory, process size and GC counters. */
#ifndef HPROF_DUMP_CAPTURE_METRICS_H
#define HPROF_DUMP_CAPTURE_METRICS_H

#include <hprof/writer.h>

#include "hprof-dump/jvm/attach.h"
#include "hprof-dump/jvm/cgroup.h"

struct metrics {
    struct buffer perfdata, native, command;
    enum hprof_tracking tracking;
    uint64_t resident;
    uint64_t heap_used; /* What the JVM answers when asked, or 0. */
    struct cgroup_memory cgroup;
};

/*
 * Call this before the dump, whose own collection would change the metrics. It prints an error
 * before it returns false.
 */
bool metrics_read(struct metrics *metrics, struct hotspot *jvm, const struct deadline *deadline);
/* Estimates how many bytes the JVM's dump will take. */
uint64_t metrics_dump_size(const struct metrics *metrics);
/*
 * Returns whether the JVM may write its dump in parts and then join them, as JDK 22 and later do.
 */
bool metrics_dump_has_parts(const struct metrics *metrics);
void metrics_write(const struct metrics *metrics, struct hprof_writer *writer, bool redact);
void metrics_free(struct metrics *metrics);

#endif
