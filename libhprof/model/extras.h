/* Runs of heap sub-records, which are the tasks of a pass, and the tails within them. */
#ifndef HP_HEAP_SCAN_SPAN_H
#define HP_HEAP_SCAN_SPAN_H

#include "reader/subrecord.h"

/* About this many bytes make a task. Fewer would have threads contend for the page tables. */
static inline uint64_t hp_span_bytes(uint64_t dump_bytes)
{
    return hp_min(hp_max(dump_bytes / 64, 64 << 10), 8 << 20);
}

/* Sub-records lie from `begin` to `segment_end`. Whole segments follow, up to `end`. */
struct hp_span {
    uint64_t begin, segment_end, end;
};

/* Drops the first run of sub-records. Returns false where that was the last. */
HP_INLINE bool hp_span_advance(struct hp_span *span, const uint8_t *bytes)
{
    if (span->end - span->segment_end < HP_RECORD_HEADER)
        return false;
    span->begin = span->segment_end + HP_RECORD_HEADER;
    span->segment_end = hp_min(span->begin + hp_load32(bytes + span->segment_end + 5), span->end);
    return true;
}

/* What an instance has beyond its fields: see enum hp_extra. */
struct hp_extras {
    uint64_t size;
    struct hp_tail_data {
        const uint8_t *data;
        uint32_t count; /* of ids, or of bytes */
    } tails[HP_EXTRA_COUNT];
};

/*
 * Reads the extras of the whole INSTANCE_DUMP at `at`, whose class has those in `kinds`. Returns
 * its length together with that of its helper arrays, which is at most `room`.
 */
uint64_t hp_read_extras(const uint8_t *at, uint64_t room, unsigned id_size, unsigned kinds,
                        struct hp_extras *extras);

HP_INLINE uint64_t hp_tail_references(const struct hp_extras *extras)
{
    return (uint64_t)extras->tails[HP_EXTRA_ITEMS].count + extras->tails[HP_EXTRA_ENTRIES].count +
           extras->tails[HP_EXTRA_ATTRIBUTES].count / 2;
}

#endif
