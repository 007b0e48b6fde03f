#include "reader/probe.h"

#include "reader/subrecord.h"

#define MAX_UNKNOWN_IN_A_ROW 4 /* a longer chain of unknown records is accepted as it is */
#define TIMED_SEGMENT_CHAIN 3  /* the records needed to accept a segment whose time is not 0 */
#define MAX_CUT_SEGMENT_BYTES (2 << 20) /* HotSpot's segments are about half of this */

bool hp_probe_unknown_record(const struct hprof_reader *reader, uint64_t offset)
{
    for (unsigned count = 0; count <= MAX_UNKNOWN_IN_A_ROW; count++) {
        if (offset == reader->source.length || hp_probe_header(reader, offset))
            return count > 0;
        if (offset + HP_RECORD_HEADER > reader->source.length)
            return false;
        unsigned tag = reader->source.bytes[offset];
        if (!tag || hp_tag_is_known(tag))
            return false;
        offset = hp_declared_end(reader, offset);
    }
    return true;
}

bool hp_probe_heap_boundary(const struct hprof_reader *reader, uint64_t offset)
{
    if (!hp_probe_header(reader, offset))
        return false;
    unsigned tag = reader->source.bytes[offset];
    return hp_tag_is_heap(tag) || tag == HP_TAG_HEAP_DUMP_END;
}

/* A CLASS_DUMP is slow to measure, so its tag alone is accepted. `body` lies within the file. */
static bool first_subrecord_fits(const struct hprof_reader *reader, uint64_t body, uint64_t limit)
{
    const uint8_t *at = reader->source.bytes + body;
    if (*at == HP_SUB_CLASS)
        return true;
    return hp_subrecord_length(at, reader->source.length - body, reader->info.id_size) <= limit;
}

/*
 * Random bytes look like a single header too often, so more evidence is needed. Current producers
 * write a time of 0, which counts as evidence for a segment.
 */
bool hp_probe_resync_point(const struct hprof_reader *reader, uint64_t offset)
{
    if (!hp_probe_header(reader, offset))
        return false;
    const uint8_t *at = reader->source.bytes + offset;
    if (!hp_tag_is_heap(*at))
        return hp_probe_chain(reader, offset, HP_CONVINCING_CHAIN);

    uint64_t body = offset + HP_RECORD_HEADER, body_length = hp_record_body_length(at);
    if (body == reader->source.length || !body_length)
        return false;
    if (!first_subrecord_fits(reader, body, body_length))
        return false;
    if (hp_record_time(at))
        return hp_probe_chain(reader, offset, TIMED_SEGMENT_CHAIN);
    uint64_t end = body + body_length;
    if (end > reader->source.length)
        return *at == HP_TAG_SEGMENT && body_length <= MAX_CUT_SEGMENT_BYTES;
    return end == reader->source.length || hp_probe_heap_boundary(reader, end);
}

/* Garbage sometimes has a segment's tag, but rarely a time of 0, a successor or valid contents. */
bool hp_probe_false_segment(const struct hprof_reader *reader, uint64_t offset)
{
    uint64_t body = offset + HP_RECORD_HEADER, room = reader->source.length - body;
    if (!hp_record_time(reader->source.bytes + offset) || !room)
        return false;
    if (hp_probe_chain(reader, hp_declared_end(reader, offset), 1))
        return false;
    return !first_subrecord_fits(reader, body, room);
}

uint64_t hp_find_resync_point(const struct hprof_reader *reader, uint64_t from)
{
    const struct hp_source *source = &reader->source;
    uint64_t released = from;
    while (from < source->length && !hp_probe_resync_point(reader, from)) {
        /* A crash can leave gigabytes of zeros, so those are skipped a word at a time. */
        bool is_zero_word =
            source->length - from >= sizeof(uint64_t) && !hp_load64(source->bytes + from);
        from += is_zero_word ? sizeof(uint64_t) : 1;
        hp_source_release_passed(source, &released, from);
    }
    return from;
}
