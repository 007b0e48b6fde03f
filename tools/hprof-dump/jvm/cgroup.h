/* The memory limit that a process runs under, in either version of cgroups. */
#ifndef HPROF_DUMP_JVM_CGROUP_H
#define HPROF_DUMP_JVM_CGROUP_H

#include "hprof-dump/parse/span.h"

/* Each member is in bytes, or HPROF_ABSENT if there is no limit or it is not visible to us. */
struct cgroup_memory {
    uint64_t limit;    /* The lowest limit of the group and its ancestors. */
    uint64_t headroom; /* The least that any of them has left, counting cached files as free. */
};

/* `membership` is the process's /proc/PID/cgroup, and `mounts` is our /proc/self/mountinfo. */
struct cgroup_memory cgroup_memory(struct span membership, struct span mounts);

#endif
