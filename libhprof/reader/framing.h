/*
 * Steps through the top-level records, and repairs their framing where lengths are wrong or bytes
 * are garbage. Every record that a walk returns lies within the file and is long enough for
 * hp_frame_decode(). A whole walk takes linear time, whatever the file holds.
 */
#ifndef HP_READER_FRAMING_H
#define HP_READER_FRAMING_H

#include "reader/reader.h"
#include "reader/records.h"

#define HP_MESSAGE_SIZE 232

struct hp_walk {
    const struct hprof_reader *reader;
    uint64_t offset, released;
    uint64_t repair_budget; /* the bytes that repairs may still read, which keeps the walk linear */
    /* The ends of the next two segments, from reading ahead. The first is 0 if they are unknown. */
    uint64_t next_end, second_end;
    unsigned dumps;
    bool after_long_segment;
    bool in_segments;  /* a dump has begun, and its HEAP_DUMP_END has not come yet */
    bool end_in_doubt; /* garbage follows the last HEAP_DUMP_END, so that may be garbage too */
    bool repairs;      /* if false, the walk ends at the first garbled record */
    bool truncated, ended, gzip_reported;
    char message[HP_MESSAGE_SIZE];
};

/* One step of a walk: a record, a defect, or a record with a defect. */
struct hp_frame {
    bool is_record;
    bool garbled; /* its length is wrong, or it is not a record at all */
    uint8_t tag;
    unsigned dump; /* the dump that a segment belongs to, counted from 1; otherwise 0 */
    uint64_t offset, end;
    struct hprof_defect defect; /* `message` is null, or lives until the next step */
};

void hp_walk_begin(struct hp_walk *walk, const struct hprof_reader *reader);
bool hp_walk_next(struct hp_walk *walk, struct hp_frame *frame);

#endif
