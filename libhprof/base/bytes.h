/* Unaligned big-endian loads and stores. The caller has checked the bounds. */
#ifndef HP_BASE_BYTES_H
#define HP_BASE_BYTES_H

#include "base/base.h"

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define HP_BIG_ENDIAN(bits, value) (value)
#else
#define HP_BIG_ENDIAN(bits, value) __builtin_bswap##bits(value)
#endif

HP_INLINE uint16_t hp_load16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return HP_BIG_ENDIAN(16, value);
}

HP_INLINE uint32_t hp_load32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return HP_BIG_ENDIAN(32, value);
}

HP_INLINE uint64_t hp_load64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return HP_BIG_ENDIAN(64, value);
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

/* Each store returns the address after what it wrote. */
HP_INLINE uint8_t *hp_store16(uint8_t *at, uint16_t value)
{
    value = HP_BIG_ENDIAN(16, value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

HP_INLINE uint8_t *hp_store32(uint8_t *at, uint32_t value)
{
    value = HP_BIG_ENDIAN(32, value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

HP_INLINE uint8_t *hp_store64(uint8_t *at, uint64_t value)
{
    value = HP_BIG_ENDIAN(64, value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

HP_INLINE uint8_t *hp_store_id(uint8_t *at, uint64_t id, unsigned id_size)
{
    return id_size == 8 ? hp_store64(at, id) : hp_store32(at, (uint32_t)id);
}

#endif
