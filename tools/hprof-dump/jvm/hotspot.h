/*
 * Shows that a process is a HotSpot JVM that has finished starting, and whether it would survive
 * the SIGQUIT that wakes its attach listener. All of this only reads.
 */
#ifndef HPROF_DUMP_JVM_HOTSPOT_H
#define HPROF_DUMP_JVM_HOTSPOT_H

#include "hprof-dump/jvm/process.h"

enum hotspot_verdict {
    HOTSPOT_REFUSED,  /* for good, and with a complaint */
    HOTSPOT_STARTING, /* the launcher has not loaded the JVM yet */
    HOTSPOT_DEAF,     /* a JVM, but SIGQUIT is not its own: it is starting, or runs with -Xrs */
    HOTSPOT_READY,    /* SIGQUIT is safe */
};

struct hotspot {
    struct process process;
    int tmp;              /* its /tmp, or -1 */
    struct text perfdata; /* as of the last look; empty where it publishes no counters */
};

/* Complains and returns false as process_open() does. Close it either way. */
bool hotspot_open(struct hotspot *jvm, pid_t pid);
void hotspot_close(struct hotspot *jvm);
/* Looks at the process afresh, and copies its counters. */
enum hotspot_verdict hotspot_examine(struct hotspot *jvm);

#endif
