/*
 * The base layer has what every other folder needs, and knows nothing about heaps.
 *
 * format.h describes the HPROF format and bytes.h reads and writes its big-endian numbers. A
 * function that can fail returns false and reports the cause through error.h. Every system call
 * that can run out of a resource goes through system.h, so that tests can make it fail. host.h has
 * what differs between systems, work.h runs a job on several threads, scratch.h creates temporary
 * files, and options.h accepts the option structs of callers built against other releases.
 *
 * This header has the compiler attributes and the arithmetic that all of them share.
 */
#ifndef HP_BASE_BASE_H
#define HP_BASE_BASE_H

#include <stdint.h>

#define HP_INLINE static inline __attribute__((always_inline))
#define HP_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The hottest loops are compiled a second time for newer processors, and chosen at run time. */
#ifdef __x86_64__
#define HP_TUNED __attribute__((target("popcnt,bmi,bmi2,movbe")))
#define HP_CAN_RUN_TUNED __builtin_cpu_supports("bmi2")
#else
#define HP_TUNED
#define HP_CAN_RUN_TUNED 0
#endif

/*
 * The hardware prefetcher stops at the end of a page. A sequential scan therefore fetches the next
 * page into the outer cache itself, and the next few lines into the inner cache.
 */
#define HP_PREFETCH_FAR 4096
#define HP_PREFETCH_NEAR 384
#define HP_PREFETCH_SCAN(at) \
    (__builtin_prefetch((at) + HP_PREFETCH_FAR, 0, 2), __builtin_prefetch((at) + HP_PREFETCH_NEAR))

HP_INLINE uint64_t hp_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

HP_INLINE uint64_t hp_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Returns -1, 0 or 1, as a comparison function does. */
HP_INLINE int hp_order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Rounds up to a multiple of `alignment`, which is a power of two. */
HP_INLINE uint64_t hp_align(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

#endif
