/* Sets of small integers, one bit each. */
#ifndef HP_STORE_BITS_H
#define HP_STORE_BITS_H

#include "base/bytes.h"

#include <stdbool.h>

HP_INLINE uint64_t hp_bits_bytes(uint64_t count)
{
    return (count / 64 + 1) * 8;
}

HP_INLINE bool hp_bit(const uint64_t *bits, uint64_t index)
{
    return bits[index / 64] >> (index % 64) & 1;
}

HP_INLINE void hp_bit_set(uint64_t *bits, uint64_t index)
{
    bits[index / 64] |= 1ull << (index % 64);
}

HP_INLINE void hp_bit_clear(uint64_t *bits, uint64_t index)
{
    bits[index / 64] &= ~(1ull << (index % 64));
}

/* Returns the least member of a word that is not 0, and whose first bit stands for `base`. */
HP_INLINE uint32_t hp_lowest_bit(uint64_t base, uint64_t word)
{
    return (uint32_t)base + (unsigned)__builtin_ctzll(word);
}

/* Use this for a set that other threads are adding to. */
HP_INLINE void hp_bit_set_shared(uint64_t *bits, uint64_t index)
{
    __atomic_fetch_or(&bits[index / 64], 1ull << (index % 64), __ATOMIC_RELAXED);
}

/* The builtin is a library call on baseline x86-64. Compilers turn this into popcnt if they can. */
HP_INLINE unsigned hp_popcount(uint64_t word)
{
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return (unsigned)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

#endif
