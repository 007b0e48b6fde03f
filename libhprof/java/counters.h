/* The names of the JVM's performance counters that need special treatment. */
#ifndef HP_JAVA_COUNTERS_H
#define HP_JAVA_COUNTERS_H

/* A collector that does not measure its CPU time publishes a total of 0, and none of the parts. */
#define HP_GC_CPU_TOTAL_COUNTER "sun.threads.total_gc_cpu_time"
#define HP_GC_CPU_PART_PREFIX "sun.threads.cpu_time.gc_"

/* A counter whose name ends in one of these is a timestamp or the uptime. */
#define HP_CLOCK_COUNTER_SUFFIXES \
    ".lastEntryTime", ".lastExitTime", ".applicationTime", ".hrt.ticks", ".uptime", ".timestamp"

#endif
