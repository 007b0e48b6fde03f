/* Unaligned big-endian loads and stores. The caller has checked the bounds. */
#ifndef HP_BASE_BYTES_H
#define HP_BASE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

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

/* The hardware stops at the end of a page, so a scan fetches the next one itself, in two steps. */
#define HP_PREFETCH_SCAN(at) (__builtin_prefetch((at) + 4096, 0, 2), __builtin_prefetch((at) + 384))

HP_INLINE uint16_t hp_load16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return be16toh(value);
}

HP_INLINE uint32_t hp_load32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return be32toh(value);
}

HP_INLINE uint64_t hp_load64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return be64toh(value);
}

HP_INLINE uint64_t hp_load_id(const uint8_t *at, unsigned id_size)
{
    return id_size == 8 ? hp_load64(at) : hp_load32(at);
}

/* `width` is 1, 2, 4 or 8. */
HP_INLINE uint64_t hp_load(const uint8_t *at, unsigned width)
{
    return width == 1 ? *at : width == 2 ? hp_load16(at) : hp_load_id(at, width);
}

/* Each store returns the address behind what it wrote. */
HP_INLINE uint8_t *hp_store16(uint8_t *at, uint16_t value)
{
    value = htobe16(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

HP_INLINE uint8_t *hp_store32(uint8_t *at, uint32_t value)
{
    value = htobe32(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

HP_INLINE uint8_t *hp_store64(uint8_t *at, uint64_t value)
{
    value = htobe64(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

HP_INLINE uint8_t *hp_store_id(uint8_t *at, uint64_t id, unsigned id_size)
{
    return id_size == 8 ? hp_store64(at, id) : hp_store32(at, (uint32_t)id);
}

HP_INLINE uint64_t hp_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

HP_INLINE uint64_t hp_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* -1, 0 or 1, for comparison functions. */
HP_INLINE int hp_order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* `alignment` is a power of two. */
HP_INLINE uint64_t hp_align(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

#endif
