/*
 * Decides whether a top-level record begins at an offset. HPROF has neither checksums nor markers
 * to synchronize on, so the evidence is a plausible header that leads to further plausible headers.
 */
#ifndef HP_READER_PROBE_H
#define HP_READER_PROBE_H

#include "reader/reader.h"
#include "reader/records.h"

/* Garbage hardly ever forms a chain of this many valid records. */
#define HP_CONVINCING_CHAIN 4

/* Returns where the record at `offset` claims to end. Its header lies within the file. */
static inline uint64_t hp_declared_end(const struct hprof_reader *reader, uint64_t offset)
{
    return offset + HP_RECORD_HEADER + hp_record_body_length(reader->source.bytes + offset);
}

/* Tests for a known tag with a valid length. The record's body may be cut off by the file's end. */
static inline bool hp_probe_header(const struct hprof_reader *reader, uint64_t offset)
{
    if (offset + HP_RECORD_HEADER > reader->source.length)
        return false;
    const uint8_t *at = reader->source.bytes + offset;
    return hp_length_suits_tag(*at, hp_record_body_length(at), reader->info.id_size);
}

/* Tests for `count` whole records in a row, or for fewer that end exactly at the file's end. */
static inline bool hp_probe_chain(const struct hprof_reader *reader, uint64_t offset,
                                  unsigned count)
{
    for (; count && offset != reader->source.length; count--) {
        if (!hp_probe_header(reader, offset))
            return false;
        offset = hp_declared_end(reader, offset);
        if (offset > reader->source.length)
            return false;
    }
    return true;
}

/* Tests for a record whose tag the format does not define, but which leads to another record. */
bool hp_probe_unknown_record(const struct hprof_reader *reader, uint64_t offset);
/* Tests for the header of a segment or of HEAP_DUMP_END. No sub-record has one of their tags. */
bool hp_probe_heap_boundary(const struct hprof_reader *reader, uint64_t offset);
/* Tests for a record that is convincing enough to resume at after garbage. */
bool hp_probe_resync_point(const struct hprof_reader *reader, uint64_t offset);
/* Tests whether the header at `offset`, which has a segment's tag, is really garbage. */
bool hp_probe_false_segment(const struct hprof_reader *reader, uint64_t offset);

/* Returns the first resync point at or after `from`, or the length of the file if there is none. */
uint64_t hp_find_resync_point(const struct hprof_reader *reader, uint64_t from);

#endif
