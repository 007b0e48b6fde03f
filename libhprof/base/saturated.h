/* Arithmetic on sizes from a dump, which stops at UINT64_MAX where it would wrap. */
#ifndef HP_BASE_SATURATED_H
#define HP_BASE_SATURATED_H

#include <stdint.h>

static inline uint64_t hp_saturated_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t hp_saturated_product(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

#endif
