/* The names of the JVM's performance counters that need special treatment. */
#ifndef HP_JAVA_COUNTERS_H
#define HP_JAVA_COUNTERS_H

/* A collector that does not measure its CPU time publishes a total of 0, and none of the parts. */
#define HP_GC_CPU_TOTAL_COUNTER "sun.threads.total_gc_cpu_time"
#define HP_GC_CPU_PART_PREFIX "sun.threads.cpu_time.gc_"

#endif
