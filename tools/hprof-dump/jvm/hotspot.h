/*
 * Determines whether a process is a HotSpot JVM that has finished starting, and whether it would
 * survive the SIGQUIT that starts its attach listener. Nothing here changes the process.
 */
#ifndef HPROF_DUMP_JVM_HOTSPOT_H
#define HPROF_DUMP_JVM_HOTSPOT_H

#include "hprof-dump/jvm/process.h"

enum hotspot_state {
    HOTSPOT_REFUSED,    /* It can never be attached to, and an error has been printed. */
    HOTSPOT_STARTING,   /* The launcher has not loaded the JVM yet. */
    HOTSPOT_NO_SIGQUIT, /* The JVM does not handle SIGQUIT: it is starting, or runs with -Xrs. */
    HOTSPOT_READY,      /* It is safe to send SIGQUIT. */
};

struct hotspot {
    struct process process;
    int tmp;                /* The JVM's /tmp, or -1. */
    struct buffer perfdata; /* The copy made by hotspot_examine(). It is empty without counters. */
};

/* Fails as process_open() does. Call hotspot_close() whatever the result. */
bool hotspot_open(struct hotspot *jvm, pid_t pid);
void hotspot_close(struct hotspot *jvm);
/* Reads the current state of the process, and copies its counters. */
enum hotspot_state hotspot_examine(struct hotspot *jvm);

#endif
