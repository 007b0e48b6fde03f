/* The public cursor: top-level records, each segment's sub-records, and defects, in file order. */
#include "base/system.h"
#include "reader/explain.h"
#include "reader/framing.h"
#include "reader/resume.h"
#include "reader/subrecord.h"

#define PREFETCH_DISTANCE 2048

struct hprof_cursor {
    struct hp_walk walk;
    struct hp_frame frame; /* if it has a defect, that has not been returned yet */
    uint64_t at, end;      /* the unread part of the current segment */
    uint64_t released;
    struct hprof_record record;
    char message[HP_MESSAGE_SIZE];
};

struct hprof_cursor *hprof_cursor_open(const struct hprof_reader *reader)
{
    struct hprof_cursor *cursor = hp_calloc(1, sizeof *cursor);
    if (cursor)
        hp_walk_begin(&cursor->walk, reader);
    return cursor;
}

void hprof_cursor_close(struct hprof_cursor *cursor)
{
    free(cursor);
}

void hprof_cursor_skip_segment(struct hprof_cursor *cursor)
{
    cursor->at = cursor->end;
}

uint64_t hprof_cursor_skip_objects(struct hprof_cursor *cursor, uint64_t enough)
{
    const struct hprof_reader *reader = cursor->walk.reader;
    const uint8_t *bytes = reader->source.bytes;
    unsigned id_size = reader->info.id_size;
    uint64_t begin = cursor->at, at = begin, end = cursor->end;
    uint64_t stop = begin + hp_min(enough, end - begin);
    while (at < stop && bytes[at] >= HP_SUB_INSTANCE && bytes[at] <= HP_SUB_PRIMITIVE_ARRAY) {
        uint64_t length = hp_subrecord_length(bytes + at, end - at, id_size);
        if (length > end - at)
            break;
        __builtin_prefetch(bytes + hp_min(at + PREFETCH_DISTANCE, end));
        at += length;
    }
    cursor->at = at;
    return at - begin;
}

static const struct hprof_record *yield_defect(struct hprof_cursor *cursor,
                                               struct hprof_defect defect)
{
    cursor->record = (struct hprof_record){.kind = HPROF_RECORD_DEFECT,
                                           .dump = cursor->frame.dump,
                                           .offset = defect.offset,
                                           .as.defect = defect};
    return &cursor->record;
}

static const struct hprof_record *next_subrecord(struct hprof_cursor *cursor)
{
    const struct hprof_reader *reader = cursor->walk.reader;
    unsigned id_size = reader->info.id_size;
    uint64_t offset = cursor->at, room = cursor->end - offset;
    const uint8_t *at = reader->source.bytes + offset;
    uint64_t length = hp_subrecord_length(at, room, id_size);
    if (length > room) {
        cursor->at += hp_bytes_to_resume(at, room, id_size);
        hp_subrecord_explain(at, room, id_size, cursor->message, sizeof cursor->message);
        return yield_defect(cursor,
                            (struct hprof_defect){offset, HPROF_SEVERITY_DAMAGE, cursor->message});
    }
    hp_source_release_passed(&reader->source, &cursor->released, offset);
    cursor->at += length;
    cursor->record.offset = offset;
    cursor->record.length = length;
    hp_subrecord_decode(at, id_size, &cursor->record);
    return &cursor->record;
}

const struct hprof_record *hprof_cursor_next(struct hprof_cursor *cursor)
{
    const struct hprof_reader *reader = cursor->walk.reader;
    struct hp_frame *frame = &cursor->frame;
    if (cursor->at < cursor->end)
        return next_subrecord(cursor);
    if (!frame->defect.message) {
        if (!hp_walk_next(&cursor->walk, frame))
            return NULL;
        if (frame->is_record) {
            cursor->record = (struct hprof_record){
                .dump = frame->dump, .offset = frame->offset, .length = frame->end - frame->offset};
            hp_frame_decode(reader->source.bytes + frame->offset, reader->info.id_size,
                            &cursor->record);
            cursor->released = frame->offset;
            cursor->end = frame->end;
            cursor->at = frame->dump ? frame->offset + HP_RECORD_HEADER : frame->end;
            return &cursor->record;
        }
    }
    struct hprof_defect defect = frame->defect;
    frame->defect.message = NULL;
    return yield_defect(cursor, defect);
}
