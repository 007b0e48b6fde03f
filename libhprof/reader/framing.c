#include "reader/framing.h"

#include "reader/probe.h"
#include "reader/subrecord.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LONG_SEGMENT_BYTES (16 << 10)
#define MAX_PADDING_BYTES (16 << 20)
#define SEGMENT_SUCCESSORS 2 /* the valid records after a segment that confirm its length */

/* Repairs may read each byte of the file twice, and a fixed amount more. */
#define REPAIR_PASSES 2
#define BASE_REPAIR_BUDGET (16 << 20)
#define BROKEN_CLASS_COST (1 << 20) /* about the most that measuring one CLASS_DUMP can read */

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

/* Follows sub-records until one is invalid, or until a record begins at or after `earliest`. */
static uint64_t follow_subrecords(struct hp_walk *walk, uint64_t from, uint64_t earliest)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t at = from, released = from;
    while (at < reader->source.length && at - from < walk->repair_budget) {
        uint64_t room = reader->source.length - at;
        uint64_t length =
            hp_subrecord_length(reader->source.bytes + at, room, reader->info.id_size);
        if (length > room || (at >= earliest && hp_probe_chain(reader, at, HP_CONVINCING_CHAIN)))
            break;
        at += length;
        hp_source_release_passed(&reader->source, &released, at);
    }
    uint64_t cost = at - from;
    if (at < reader->source.length && reader->source.bytes[at] == HP_SUB_CLASS)
        cost += BROKEN_CLASS_COST;
    walk->repair_budget -= hp_min(cost, walk->repair_budget);
    return at;
}

/* The segment's sub-records end at `stop`, which is not where its header says. */
static void correct_length(struct hp_walk *walk, struct hp_frame *frame, uint64_t stop)
{
    uint64_t body = frame->offset + HP_RECORD_HEADER, declared = frame->end;
    bool wrapped = stop > declared && (uint32_t)(stop - declared) == 0;
    frame->end = stop;
    frame->garbled = true;
    report(walk, frame, frame->offset,
           stop < declared ? HPROF_SEVERITY_DAMAGE : HPROF_SEVERITY_WARNING,
           "the segment declares %llu bytes but holds %llu%s; all of those were read",
           (unsigned long long)(declared - body), (unsigned long long)(stop - body),
           wrapped ? ", as its length wrapped at 4 GiB" : "");
}

/* The segment was never finished or is cut off, and its whole sub-records end at `stop`. */
static void end_incomplete_segment(struct hp_walk *walk, struct hp_frame *frame, uint64_t stop)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t declared = frame->end, length = reader->source.length;
    bool is_garbage =
        stop < length && hp_subrecord_length(reader->source.bytes + stop, length - stop,
                                             reader->info.id_size) == HP_SUBRECORD_INVALID;
    frame->end = stop;
    walk->truncated = !is_garbage;
    if (declared == frame->offset + HP_RECORD_HEADER)
        report(walk, frame, stop, HPROF_SEVERITY_DAMAGE,
               "the dump is unfinished: its writer died before it set the length of the segment "
               "at offset %llu; whole records up to here were read, and the rest is lost",
               (unsigned long long)frame->offset);
    else
        report(walk, frame, stop, HPROF_SEVERITY_DAMAGE,
               "the file is truncated, and an unknown amount is missing: the last %llu bytes of "
               "this segment, and all that followed it; whole records up to here were "
               "read; " COPY_AGAIN,
               (unsigned long long)(declared - length));
}

/* No record begins at the segment's declared end, so its sub-records must show where it ends. */
static void repair_segment(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t body = frame->offset + HP_RECORD_HEADER, length = reader->source.length;
    uint64_t declared = frame->end;
    uint64_t stop = follow_subrecords(walk, body, declared);
    bool is_empty = declared == body;
    bool at_file_end = stop == length;
    bool at_record = !at_file_end && (hp_probe_heap_boundary(reader, stop) ||
                                      hp_probe_chain(reader, stop, HP_CONVINCING_CHAIN));
    if (stop == declared && (!is_empty || at_record || at_file_end))
        return;
    if (at_record || (at_file_end && !is_empty && declared < length))
        correct_length(walk, frame, stop);
    else if (is_empty || declared > length)
        end_incomplete_segment(walk, frame, stop);
}

static void frame_segment(struct hp_walk *walk, struct hp_frame *frame)
{
    bool is_empty = frame->end == frame->offset + HP_RECORD_HEADER;
    /* Within an unfinished dump, a HEAP_DUMP is a segment with a damaged tag, not a new dump. */
    walk->in_segments |= walk->end_in_doubt;
    walk->end_in_doubt = false;
    frame->dump = walk->in_segments ? walk->dumps : ++walk->dumps;
    walk->in_segments |= frame->tag == HP_TAG_SEGMENT;
    if (frame->end > walk->reader->source.length ||
        !hp_probe_chain(walk->reader, frame->end,
                        is_empty ? HP_CONVINCING_CHAIN : SEGMENT_SUCCESSORS)) {
        if (walk->repairs)
            repair_segment(walk, frame);
        else
            frame->garbled = frame->end < walk->reader->source.length;
    } else if (is_empty && frame->end == walk->reader->source.length) {
        walk->truncated = true;
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the dump is unfinished: the file ends with a segment that its writer never filled");
    }
}

static bool is_text(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r';
}

/* Padding is zeros from a block device or an archive, or text that a script printed after a dump.
 */
static bool is_padding(const struct hp_walk *walk, uint64_t offset)
{
    const struct hp_source *source = &walk->reader->source;
    if (!walk->dumps || walk->in_segments || source->length - offset > MAX_PADDING_BYTES)
        return false;
    bool is_zeros = !source->bytes[offset];
    for (; offset < source->length; offset++) {
        uint8_t byte = source->bytes[offset];
        if (is_zeros ? byte != 0 : !is_text(byte))
            return false;
    }
    return true;
}

static void skip_garbage(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    uint64_t length = reader->source.length;
    bool looks_truncated =
        length - frame->offset < HP_RECORD_HEADER || hp_probe_header(reader, frame->offset);
    frame->is_record = false;
    frame->garbled = true;
    frame->end = walk->repairs ? hp_find_resync_point(reader, frame->offset + 1) : length;
    walk->truncated = looks_truncated && frame->end == length && walk->dumps;
    if (frame->end == length && is_padding(walk, frame->offset))
        report(walk, frame, frame->offset, HPROF_SEVERITY_WARNING,
               "%llu bytes of zeros or text follow the dump, and were ignored",
               (unsigned long long)(length - frame->offset));
    else if (looks_truncated && frame->end == length)
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the file is truncated inside the record that begins here, and the rest is "
               "lost; " COPY_AGAIN);
    else
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "%llu bytes that are not a record were skipped, and what they held is "
               "lost; " COPY_AGAIN,
               (unsigned long long)(frame->end - frame->offset));
}

/*
 * Returns the end of the segment at `offset`, or 0 unless it is whole and not empty. It reads from
 * the file, so that no page is mapped.
 */
static uint64_t peek_segment(const struct hp_source *source, uint64_t offset)
{
    uint8_t header[HP_RECORD_HEADER];
    if (!offset || source->fd < 0)
        return 0;
    if (pread(source->fd, header, sizeof header, (off_t)offset) != sizeof header)
        return 0;
    if (*header != HP_TAG_SEGMENT || !hp_record_body_length(header))
        return 0;
    uint64_t end = offset + sizeof header + hp_record_body_length(header);
    return end <= source->length ? end : 0;
}

/*
 * The fast path for a long segment that follows another and is followed by two more. Reading their
 * headers costs a tenth as much as mapping the pages that hold them.
 */
static bool frame_long_segment(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hp_source *source = &walk->reader->source;
    if (!walk->next_end) {
        walk->next_end = peek_segment(source, frame->offset);
        walk->second_end = peek_segment(source, walk->next_end);
    }
    uint64_t third_end = peek_segment(source, walk->second_end);
    if (!third_end || walk->next_end - frame->offset < LONG_SEGMENT_BYTES) {
        walk->next_end = 0;
        return false;
    }
    *frame = (struct hp_frame){.is_record = true,
                               .tag = HP_TAG_SEGMENT,
                               .dump = walk->dumps,
                               .offset = frame->offset,
                               .end = walk->next_end};
    walk->next_end = walk->second_end;
    walk->second_end = third_end;
    return true;
}

/*
 * If no record follows this one, its length may be wrong, or it may have been cut off where a part
 * of a parallel dump was appended. In both cases the next record begins inside it.
 */
static bool overlaps_next_record(struct hp_walk *walk, const struct hp_frame *frame)
{
    const struct hprof_reader *reader = walk->reader;
    if (!walk->repairs || reader->source.length - frame->end < HP_RECORD_HEADER)
        return false;
    if (hp_probe_header(reader, frame->end) || hp_probe_unknown_record(reader, frame->end))
        return false;
    for (uint64_t at = frame->offset + 1; at < frame->end && walk->repair_budget; at++) {
        walk->repair_budget--;
        if (hp_probe_resync_point(reader, at))
            return true;
    }
    return false;
}

static void frame_dump_end(struct hp_walk *walk, const struct hp_frame *frame)
{
    walk->end_in_doubt = walk->in_segments && !hp_probe_header(walk->reader, frame->end) &&
                         !hp_probe_unknown_record(walk->reader, frame->end);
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
    frame->end = hp_declared_end(reader, frame->offset);
    if (hp_tag_is_heap(*at) && !hp_probe_false_segment(reader, frame->offset))
        frame_segment(walk, frame);
    else if (hp_probe_unknown_record(reader, frame->offset))
        report(walk, frame, frame->offset, HPROF_SEVERITY_WARNING,
               "a record with the unknown tag 0x%02x was skipped", *at);
    else if (hp_tag_is_heap(*at) || !hp_probe_chain(reader, frame->offset, 1) ||
             overlaps_next_record(walk, frame))
        skip_garbage(walk, frame);
    else if (*at == HP_TAG_HEAP_DUMP_END)
        frame_dump_end(walk, frame);
}

/* Reports the next defect of the file as a whole. Returns false if there are no more. */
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
    else if (walk->in_segments && !walk->truncated)
        report(walk, frame, frame->offset, HPROF_SEVERITY_DAMAGE,
               "the dump is unfinished or truncated: HEAP_DUMP_END is missing, so objects and "
               "roots may be lost; " COPY_AGAIN);
    return frame->defect.message;
}

void hp_walk_begin(struct hp_walk *walk, const struct hprof_reader *reader)
{
    *walk = (struct hp_walk){.reader = reader,
                             .offset = reader->first_record,
                             .repair_budget =
                                 REPAIR_PASSES * reader->source.length + BASE_REPAIR_BUDGET,
                             .repairs = true};
}

bool hp_walk_next(struct hp_walk *walk, struct hp_frame *frame)
{
    const struct hp_source *source = &walk->reader->source;
    *frame = (struct hp_frame){.offset = hp_min(walk->offset, source->length)};
    hp_source_release_passed(source, &walk->released, frame->offset);
    if (frame->offset == source->length)
        return report_ending(walk, frame);
    if (!walk->after_long_segment || !frame_long_segment(walk, frame))
        frame_record(walk, frame);
    walk->after_long_segment =
        walk->in_segments && frame->end - frame->offset >= LONG_SEGMENT_BYTES;
    walk->offset = walk->truncated ? source->length : frame->end;
    return true;
}
