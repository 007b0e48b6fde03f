/* Arrays and tails, whose elements may come in pieces. */
#ifndef HP_WRITER_ARRAY_H
#define HP_WRITER_ARRAY_H

#include "writer/writer.h"

/* Loads a value in this machine's byte order. `width` is 2, 4 or 8. */
HP_INLINE uint64_t hp_load_native(const uint8_t *at, unsigned width)
{
    union {
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } value;
    if (width == 8)
        return memcpy(&value.eight, at, 8), value.eight;
    if (width == 4)
        return memcpy(&value.four, at, 4), value.four;
    return memcpy(&value.two, at, 2), value.two;
}

/* Opens the writer's next tail, or ends the sub-record if no tail is left. */
void hp_next_tail(struct hprof_writer *writer);

#endif
