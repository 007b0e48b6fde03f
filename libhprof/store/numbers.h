/*
 * An array of 64-bit numbers that takes half the room where all of them are known to fit 32 bits,
 * as the sizes in a heap of under 4 GiB do.
 */
#ifndef HP_STORE_NUMBERS_H
#define HP_STORE_NUMBERS_H

#include "base/bytes.h"
#include "store/array.h"

struct hp_numbers {
    void *data;
    bool is_wide;
};

/* `max` is the largest number that the array may have to hold. */
static inline size_t hp_number_size(uint64_t max)
{
    return max > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
}

static inline struct hp_numbers hp_numbers_in(const struct hp_array *array, uint64_t max)
{
    return (struct hp_numbers){array->data, max > UINT32_MAX};
}

HP_INLINE uint64_t hp_number(struct hp_numbers numbers, uint64_t index)
{
    return numbers.is_wide ? ((const uint64_t *)numbers.data)[index]
                           : ((const uint32_t *)numbers.data)[index];
}

HP_INLINE void hp_number_set(struct hp_numbers numbers, uint64_t index, uint64_t value)
{
    if (numbers.is_wide)
        ((uint64_t *)numbers.data)[index] = value;
    else
        ((uint32_t *)numbers.data)[index] = (uint32_t)value;
}

HP_INLINE void hp_number_add(struct hp_numbers numbers, uint64_t index, uint64_t amount)
{
    hp_number_set(numbers, index, hp_number(numbers, index) + amount);
}

HP_INLINE void hp_number_prefetch(struct hp_numbers numbers, uint64_t index)
{
    __builtin_prefetch((const uint32_t *)numbers.data + (index << numbers.is_wide));
}

#endif
