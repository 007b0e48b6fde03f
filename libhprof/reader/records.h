/* The top-level records: their valid lengths, their fields and their names. */
#ifndef HP_READER_RECORDS_H
#define HP_READER_RECORDS_H

#include "base/bytes.h"
#include "base/format.h"

#include <hprof/reader.h>

bool hp_tag_is_known(unsigned tag);
/* Returns whether the format defines `tag`, and a body of `length` bytes is valid for it. */
bool hp_length_suits_tag(unsigned tag, uint64_t length, unsigned id_size);
/* Fills `kind`, `tag`, `bytes` and `as` from a top-level record that a walk has returned. */
void hp_frame_decode(const uint8_t *at, unsigned id_size, struct hprof_record *record);

static inline bool hp_tag_is_heap(unsigned tag)
{
    return tag == HP_TAG_SEGMENT || tag == HP_TAG_HEAP_DUMP;
}

/* These read the header of the record at `at`. */
static inline uint32_t hp_record_time(const uint8_t *at)
{
    return hp_load32(at + HP_RECORD_TIME_OFFSET);
}

static inline uint32_t hp_record_body_length(const uint8_t *at)
{
    return hp_load32(at + HP_RECORD_LENGTH_OFFSET);
}

#endif
