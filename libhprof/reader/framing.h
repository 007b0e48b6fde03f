/*
 * Steps through the top-level records and mends their framing. Every record that it yields lies
 * within the file, and is long enough for hp_frame_decode(). All of a walk takes linear time.
 */
#ifndef HP_READER_FRAMING_H
#define HP_READER_FRAMING_H

#include "base/format.h"
#include "reader/reader.h"

#define HP_MESSAGE_SIZE 232

struct hp_walk {
    const struct hprof_reader *reader;
    uint64_t offset, released;
    uint64_t measuring_budget; /* bytes of sub-records that may still be read to mend lengths */
    uint64_t far_ends[2]; /* of the next two segments, where they are known; else the first is 0 */
    unsigned dumps;
    bool is_far;       /* the last record was long, and part of a run of segments */
    bool in_segments;  /* a HEAP_DUMP_END is owed */
    bool end_in_doubt; /* garbage follows the last one, so it may be garbage too */
    bool repairs;      /* when false, the walk ends at the first garbled record */
    bool cut, ended, gzip_reported;
    char message[HP_MESSAGE_SIZE];
};

/* A record, a defect, or a record with a defect. */
struct hp_frame {
    bool is_record;
    bool garbled; /* its length is wrong, or it is no record at all */
    uint8_t tag;
    unsigned dump; /* of a heap record, from 1; else 0 */
    uint64_t offset, end;
    struct hprof_defect defect; /* `message` is null, or lives until the next step */
};

void hp_walk_begin(struct hp_walk *walk, const struct hprof_reader *reader);
bool hp_walk_next(struct hp_walk *walk, struct hp_frame *frame);

/* Whether the format defines `tag`, and whether a body of `length` bytes suits it. */
bool hp_tag_is_known(unsigned tag);
bool hp_length_suits_tag(unsigned tag, uint64_t length, unsigned id_size);
/* Fills `kind`, `tag`, `bytes` and `as` from a top-level record that a walk has yielded. */
void hp_frame_decode(const uint8_t *at, unsigned id_size, struct hprof_record *record);

static inline bool hp_tag_is_heap(unsigned tag)
{
    return tag == HP_TAG_SEGMENT || tag == HP_TAG_HEAP_DUMP;
}

#endif
