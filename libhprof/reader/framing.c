#include "reader/framing.h"

#include "reader/subrecord.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define RELEASE_STEP (16 << 20)
#define FAR (16 << 10)
#define MAX_UNKNOWN_IN_A_ROW 4 /* so many in a chain are no accident */
#define MAX_PADDING (16 << 20)
#define COPY_AGAIN "copy the file again if the original is whole"

HP_PRINTF(5, 6)
static void report(struct hp_walk *walk, struct hp_frame *frame, uint64_t offset,
                   enum hprof_severity severity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(walk->message, sizeof walk->message, format, arguments);
    va_end(arguments);
    frame->defect = (struct hprof_defect){offset, severity, walk->message};
}

/* Where the record at `offset` says that it ends. There is room for its header. */
static uint64_t declared_end(const struct hprof_reader *reader, uint64_t offset)
{
    return offset + HP_RECORD_HEADER + hp_load32(reader->source.bytes + offset + 5);
}

/* Whether a known tag with a length that suits it lies here, even if the file ends within it. */
static bool is_header(const struct hprof_reader *reader, uint64_t offset)
{
    const uint8_t *at = reader->source.bytes + offset;
    return offset + HP_RECORD_HEADER <= reader->source.length &&
           hp_length_suits_tag(*at, hp_load32(at + 5), reader->info.id_size);
}

/* Whether `count` whole records follow one another from here, or fewer up to the file's end. */
static bool is_chain(const struct hprof_reader *reader, uint64_t offset, unsigned count)
{
    for (; count && offset != reader->source.length; count--) {
        if (!is_header(reader, offset) || declared_end(reader, offset) > reader->source.length)
            return false;
        offset = declared_end(reader, offset);
    }
    return true;
}

/* Whether a record with a tag of its own lies here. It has to lead to another record. */
static bool is_unknown_record(const struct hprof_reader *reader, uint64_t offset)
{
    const uint8_t *bytes = reader->source.bytes;
    for (unsigned count = 0; count <= MAX_UNKNOWN_IN_A_ROW; count++) {
        if (offset == reader->source.length || is_header(reader, offset))
            return count;
        if (offset + HP_RECORD_HEADER > reader->source.length || !bytes[offset] ||
            hp_tag_is_known(bytes[offset]))
            return false;
        offset = declared_end(reader, offset);
    }
    return true;
}

/* Whether the heap's records go on here. No sub-record has the tag of one of them. */
static bool is_heap_boundary(const struct hprof_reader *reader, uint64_t offset)
{
    if (!is_header(reader, offset))
        return false;
    unsigned tag = reader->source.bytes[offset];
    return hp_tag_is_heap(tag) || tag == HP_TAG_HEAP_DUMP_END;
}

/* Random bytes pass as one header too often. Current producers write a time of 0. */
static bool is_sure_record(const struct hprof_reader *reader, uint64_t offset)
{
    if (!is_header(reader, offset))
        return false;
    const uint8_t *at = reader->source.bytes + offset;
    uint64_t body = offset + HP_RECORD_HEADER, length = reader->source.length;
    if (!hp_tag_is_heap(*at))
        return is_chain(reader, offset, 4);
    if (body == length || !hp_load32(at + 5))
        return false;
    /* A class takes long to measure, and its tag says enough. */
    if (at[HP_RECORD_HEADER] != HP_SUB_CLASS &&
        hp_subrecord_length(at + HP_RECORD_HEADER, length - body, reader->info.id_size) >
            hp_load32(at + 5))
        return false;
    uint64_t end = declared_end(reader, offset);
    if (hp_load32(at + 1))
        return is_chain(reader, offset, 3);
    return end == length || is_heap_boundary(reader, end) ||
           (end > length && end - body <= (2 << 20) && *at == HP_TAG_SEGMENT);
}

static uint64_t find_record(const struct hprof_reader *reader, uint64_t from)
{
    uint64_t released = from, length = reader->source.length;
    while (from < length && !is_sure_record(reader, from)) {
        /* A crash can leave gigabytes of zeros. */
        from += length - from >= 8 && !hp_load64(reader->source.bytes + from) ? 8 : 1;
        if (from - released > RELEASE_STEP) {
            hp_source_release(&reader->source, released, from);
            released = from;
        }
    }
    return from;
}

/* Follows sub-records until they stop, or until a record begins at or after `earliest`. */
static uint64_t follow_subrecords(struct hp_walk *walk, uint64_t from, uint64_t earliest)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t at = from, released = from;
    while (at < reader->source.length && at - from < walk->measuring_budget) {
        uint64_t room = reader->source.length - at;
        uint64_t length =
            hp_subrecord_length(reader->source.bytes + at, room, reader->info.id_size);
        if (length > room || (at >= earliest && is_chain(reader, at, 4)))
            break;
        at += length;
        if (at - released > RELEASE_STEP) {
            hp_source_release(&reader->source, released, at);
            released = at;
        }
    }
    /* A class that turns out broken may have taken long to measure. */
    uint64_t cost =
        at - from +
        (at < reader->source.length && reader->source.bytes[at] == HP_SUB_CLASS ? 1 << 20 : 0);
    walk->measuring_budget -= hp_min(cost, walk->measuring_budget);
    return at;
}

/* A segment whose declared end is no record's beginning: its sub-records tell where it ends. */
static void mend_segment(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t body = frame->offset + HP_RECORD_HEADER, length = reader->source.length;
    uint64_t declared = frame->end;
    uint64_t stop = follow_subrecords(walk, body, declared);
    bool before_record =
        stop < length && (is_heap_boundary(reader, stop) || is_chain(reader, stop, 4));
    if (stop == declared && (declared > body || before_record || stop == length))
        return;
    if (before_record || (stop == length && body < declared && declared < length)) {
        frame->end = stop;
        frame->garbled = true;
        bool wrapped = stop > declared && (uint32_t)(stop - declared) == 0;
        report(walk, frame, frame->offset,
               stop < declared ? HPROF_SEVERITY_DAMAGE : HPROF_SEVERITY_WARNING,
               "the segment declares %llu bytes but holds %llu%s; all of those were read",
               (unsigned long long)(declared - body), (unsigned long long)(stop - body),
               wrapped ? ", as its length wrapped at 4 GiB" : "");
    } else if (declared == body || declared > length) {
        bool is_garbage =
            stop < length && hp_subrecord_length(reader->source.bytes + stop, length - stop,
                                                 reader->info.id_size) == HP_SUBRECORD_INVALID;
        frame->end = stop;
        walk->cut = !is_garbage;
        if (declared == body)
            report(
                walk, frame, stop, HPROF_SEVERITY_DAMAGE,
                "the dump is unfinished: its writer died before it set the length of the segment "
                "at offset %llu; whole records up to here were read, and the rest is lost",
                (unsigned long long)frame->offset);
        else
            report(walk, frame, stop, HPROF_SEVERITY_DAMAGE,
                   "the file is truncated: the last segment lacks %llu bytes; whole records up to "
                   "here were read, and the rest is lost; " COPY_AGAIN,
                   (unsigned long long)(declared - length));
    }
}

static void frame_segment(struct hp_walk *walk, struct hp_frame *frame)
{
    bool is_empty = frame->end == frame->offset + HP_RECORD_HEADER;
    /* Where an end is owed, a HEAP_DUMP is a segment with a damaged tag, and no new dump. */
    walk->in_segments |= walk->end_in_doubt;
    walk->end_in_doubt = false;
    frame->dump = walk->in_segments ? walk->dumps : ++walk->dumps;
    walk->in_segments |= frame->tag == HP_TAG_SEGMENT;
    if (frame->end > walk->reader->source.length ||
        !is_chain(walk->reader, frame->end, is_empty ? 4 : 2)) {
        if (walk->repairs)
            mend_segment(walk, frame);
        else
            frame->garbled = frame->end < walk->reader->source.length;
    } else if (is_empty && frame->end == walk->reader->source.length) {
        walk->cut = true;
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the dump is unfinished: the file ends with a segment that its writer never filled");
    }
}

/* Zeros from a block device or an archive, or a line that a script printed behind the dump. */
static bool is_padding(const struct hp_walk *walk, uint64_t offset)
{
    const struct hp_source *source = &walk->reader->source;
    if (!walk->dumps || walk->in_segments || source->length - offset > MAX_PADDING)
        return false;
    uint8_t first = source->bytes[offset];
    for (; offset < source->length; offset++) {
        uint8_t byte = source->bytes[offset];
        if (first ? (byte < ' ' || byte > '~') && byte != '\n' && byte != '\r' : byte)
            return false;
    }
    return true;
}

static void skip_garbage(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t length = reader->source.length;
    bool looks_cut = length - frame->offset < HP_RECORD_HEADER || is_header(reader, frame->offset);
    frame->is_record = false;
    frame->garbled = true;
    frame->end = walk->repairs ? find_record(reader, frame->offset + 1) : length;
    walk->cut = looks_cut && frame->end == length && walk->dumps;
    if (frame->end == length && is_padding(walk, frame->offset))
        report(walk, frame, frame->offset, HPROF_SEVERITY_WARNING,
               "%llu bytes of zeros or text follow the dump, and were ignored",
               (unsigned long long)(length - frame->offset));
    else if (looks_cut && frame->end == length)
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the file is truncated inside the record that begins here, and the rest is "
               "lost; " COPY_AGAIN);
    else
        report(
            walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
            "%llu bytes that are no record were skipped, and what they held is lost; " COPY_AGAIN,
            (unsigned long long)(frame->end - frame->offset));
}

/* The end of the whole, filled segment at `offset`, or 0. Leaves the mapping untouched. */
static uint64_t peek_segment(const struct hp_source *source, uint64_t offset)
{
    uint8_t header[HP_RECORD_HEADER];
    if (!offset || source->fd < 0 ||
        pread(source->fd, header, sizeof header, (off_t)offset) != sizeof header ||
        *header != HP_TAG_SEGMENT || !hp_load32(header + 5))
        return 0;
    uint64_t end = offset + sizeof header + hp_load32(header + 5);
    return end <= source->length ? end : 0;
}

/*
 * Frames a segment behind a long one, if two more follow it. Reading their headers costs a tenth of
 * mapping the pages that they lie in.
 */
static bool frame_far_segment(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hp_source *source = &walk->reader->source;
    uint64_t *ends = walk->far_ends;
    if (!ends[0]) {
        ends[0] = peek_segment(source, frame->offset);
        ends[1] = peek_segment(source, ends[0]);
    }
    uint64_t third = peek_segment(source, ends[1]);
    if (!third || ends[0] - frame->offset < FAR) {
        ends[0] = 0;
        return false;
    }
    *frame = (struct hp_frame){true, .tag = HP_TAG_SEGMENT, .dump = walk->dumps,
                               .offset = frame->offset, .end = ends[0]};
    ends[0] = ends[1];
    ends[1] = third;
    return true;
}

/* Garbage has the tag of a segment now and then, but hardly a time of 0 or a record behind it. */
static bool is_false_segment(const struct hprof_reader *reader, const struct hp_frame *frame)
{
    const uint8_t *at = reader->source.bytes + frame->offset;
    uint64_t room = reader->source.length - frame->offset - HP_RECORD_HEADER;
    return hp_load32(at + 1) && room && !is_chain(reader, frame->end, 1) &&
           (at[HP_RECORD_HEADER] != HP_SUB_CLASS &&
            hp_subrecord_length(at + HP_RECORD_HEADER, room, reader->info.id_size) > room);
}

/*
 * A record that leads to no other may have a wrong length, or have been cut off where a part of a
 * parallel dump was appended. Either way the next record begins within it.
 */
static bool runs_over(struct hp_walk *walk, const struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    if (!walk->repairs || reader->source.length - frame->end < HP_RECORD_HEADER ||
        is_header(reader, frame->end) || is_unknown_record(reader, frame->end))
        return false;
    for (uint64_t at = frame->offset + 1; at < frame->end && walk->measuring_budget; at++) {
        walk->measuring_budget--;
        if (is_sure_record(reader, at))
            return true;
    }
    return false;
}

static void frame_end(struct hp_walk *walk, const struct hp_frame *frame)
{
    walk->end_in_doubt = walk->in_segments && !is_header(walk->reader, frame->end) &&
                         !is_unknown_record(walk->reader, frame->end);
    walk->in_segments = false;
}

static void frame_record(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    const uint8_t *at = reader->source.bytes + frame->offset;
    if (reader->source.length - frame->offset < HP_RECORD_HEADER) {
        skip_garbage(walk, frame);
        return;
    }
    frame->is_record = true;
    frame->tag = *at;
    frame->end = declared_end(reader, frame->offset);
    if (hp_tag_is_heap(*at) && !is_false_segment(reader, frame))
        frame_segment(walk, frame);
    else if (is_unknown_record(reader, frame->offset))
        report(walk, frame, frame->offset, HPROF_SEVERITY_WARNING,
               "a record with the unknown tag 0x%02x was skipped", *at);
    else if (hp_tag_is_heap(*at) || !is_chain(reader, frame->offset, 1) || runs_over(walk, frame))
        skip_garbage(walk, frame);
    else if (*at == HP_TAG_HEAP_DUMP_END)
        frame_end(walk, frame);
}

/* What is wrong with the file as a whole. */
static bool report_ending(struct hp_walk *walk, struct hp_frame *frame)
{
    if (walk->reader->gzip_damage.message && !walk->gzip_reported) {
        walk->gzip_reported = true;
        frame->defect = walk->reader->gzip_damage;
        return true;
    }
    if (walk->ended)
        return false;
    walk->ended = true;
    if (!walk->dumps)
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the file ends before any heap data; copy or take the dump again, or if FILE.p0, "
               "FILE.p1, ... lie beside it, join them with cat FILE FILE.p* > whole.hprof");
    else if (walk->in_segments && !walk->cut)
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the dump is unfinished or truncated: HEAP_DUMP_END is missing, so objects and "
               "roots may be lost; " COPY_AGAIN);
    return frame->defect.message;
}

void hp_walk_begin(struct hp_walk *walk, const struct hprof_reader *reader)
{
    *walk = (struct hp_walk){.reader = reader,
                             .offset = reader->first_record,
                             .measuring_budget = 2 * reader->source.length + (16 << 20),
                             .repairs = true};
}

bool hp_walk_next(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hp_source *source = &walk->reader->source;
    *frame = (struct hp_frame){.offset = hp_min(walk->offset, source->length)};
    if (frame->offset - walk->released > RELEASE_STEP) {
        hp_source_release(source, walk->released, frame->offset);
        walk->released = frame->offset;
    }
    if (frame->offset == source->length)
        return report_ending(walk, frame);
    if (!walk->is_far || !frame_far_segment(walk, frame))
        frame_record(walk, frame);
    walk->is_far = walk->in_segments && frame->end - frame->offset >= FAR;
    walk->offset = walk->cut ? source->length : frame->end;
    return true;
}
