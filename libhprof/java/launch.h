/* Where a dump says how its JVM was started. */
#ifndef HP_JAVA_LAUNCH_H
#define HP_JAVA_LAUNCH_H

/* These are paths for hprof_heap_resolve(), from the first of these classes that the dump has. */
#define HP_VM_CLASSES "jdk.internal.misc.VM", "sun.misc.VM"
/* It begins with the main class or the jar. */
#define HP_VM_COMMAND ".savedProps[\"sun.java.command\"]"
/* The limit of direct memory equals that of the heap, unless the property below sets it. */
#define HP_VM_DIRECT_LIMIT ".directMemory"
#define HP_VM_DIRECT_PROPERTY ".savedProps[\"sun.nio.MaxDirectMemorySize\"]"
#define HP_VM_DIRECT_PROPERTY_UNSET "-1"

/*
 * Each of these numbers is the same throughout a process, and differs in the next. The first two
 * are the random seed of Set.of() in later and in earlier JDKs. The third serves JDK 8: it is the
 * address of a performance counter, which the kernel randomizes.
 */
#define HP_RUN_MARKS                                                                 \
    "java.util.ImmutableCollections.SALT32L", "java.util.ImmutableCollections.SALT", \
        "sun.misc.PerfCounter$CoreCounters.pdt.lb.address"
#define HP_START_COUNTER "sun.rt.createVmBeginTime"

/* These are counters. A collector whose generations are not fixed gives each the whole heap. */
#define HP_YOUNG_LIMIT_COUNTER "sun.gc.generation.0.maxCapacity"
#define HP_OLD_LIMIT_COUNTER "sun.gc.generation.1.maxCapacity"
/* Only where the generations are fixed does a survivor space have more than a few bytes. */
#define HP_SURVIVOR_LIMIT_COUNTER "sun.gc.generation.0.space.1.maxCapacity"
#define HP_MIN_FIXED_SURVIVOR_BYTES 4096

#endif
