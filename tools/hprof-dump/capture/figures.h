/* What a capture adds to the heap: native memory, the process's footprint and the GC's counters. */
#ifndef HPROF_DUMP_CAPTURE_FIGURES_H
#define HPROF_DUMP_CAPTURE_FIGURES_H

#include <hprof/writer.h>

#include "hprof-dump/jvm/attach.h"
#include "hprof-dump/jvm/cgroup.h"

struct figures {
    struct text perfdata, native, command;
    enum hprof_tracking tracking;
    uint64_t resident;
    struct cgroup_memory cgroup;
};

/* Call it before the pause, whose own collection would spoil them. Complains before it fails. */
bool figures_read(struct figures *figures, struct hotspot *jvm, const struct patience *patience);
/* About how many bytes the JVM's dump will take. */
uint64_t figures_dump_size(const struct figures *figures);
/* Whether it may write parts and then join them, as from JDK 22 on. */
bool figures_dump_has_parts(const struct figures *figures);
void figures_write(const struct figures *figures, struct hprof_writer *writer, bool redact);
void figures_free(struct figures *figures);

#endif
