/* Walks the top-level records, and finds the segments of the chosen dump. */
#include "load/stages.h"
#include "model/defects.h"
#include "model/metadata.h"
#include "model/names.h"
#include "reader/framing.h"

static bool add_class_load(struct hprof_heap *heap, const struct hprof_record *record)
{
    struct hp_class_load load = {record->as.load_class.id, record->as.load_class.name_id,
                                 record->as.load_class.serial};
    /* A dump that follows the chosen one in the file may give the id to another class. */
    bool is_late = heap->options.dump && heap->summary.dump;
    if (is_late && !hp_names_flush(heap))
        return false;
    if (is_late && hp_class_name_id(heap, load.id) != HPROF_ABSENT)
        return true;
    return hp_names_add_class(heap, load);
}

static bool add_segment(struct hprof_heap *heap, const struct hp_frame *frame)
{
    struct hp_file *file = &heap->file;
    if (frame->dump != heap->summary.dump) {
        heap->summary.dump = frame->dump;
        file->segments.count = 0;
        file->heap_bytes = 0;
    }
    uint64_t body = frame->offset + HP_RECORD_HEADER;
    file->heap_bytes += frame->end - frame->offset;
    if (file->segments.count && !frame->defect.message) {
        struct hp_span *last = &file->segments.items[file->segments.count - 1];
        if (last->end == frame->offset && frame->end - last->begin <= hp_span_bytes(file)) {
            last->end = frame->end;
            return true;
        }
    }
    return HP_PUSH(&file->segments, (struct hp_span){body, frame->end, frame->end}) ||
           hp_no_memory(heap);
}

static bool add_record(struct hprof_heap *heap, const struct hp_frame *frame)
{
    struct hp_file *file = &heap->file;
    unsigned chosen = heap->options.dump;
    struct hprof_record record = {.offset = frame->offset};
    file->tags |= frame->tag < 64 ? 1ull << frame->tag : 0;
    if (frame->tag == HP_TAG_UTF8)
        HP_PREFETCH_SCAN(heap->file.bytes + frame->offset);
    if (frame->dump)
        return (chosen && frame->dump != chosen) || add_segment(heap, frame);
    hp_frame_decode(heap->file.bytes + frame->offset, heap->file.id_size, &record);
    switch (frame->tag) {
    case HP_TAG_UTF8:
        return hp_names_add_string(heap, record.as.utf8.id, frame->offset) &&
               hp_metadata_add(heap, &record);
    case HP_TAG_LOAD_CLASS:
        return add_class_load(heap, &record);
    case HP_TAG_FRAME:
    case HP_TAG_TRACE:
    case HP_TAG_START_THREAD:
        return HP_PUSH(&file->stack_records, frame->offset) || hp_no_memory(heap);
    default:
        return true;
    }
}

static bool check_chosen_dump(struct hprof_heap *heap, const struct hp_walk *walk)
{
    unsigned long long length = heap->file.reader->source.length;
    const struct hprof_defect *gzip = &heap->file.reader->gzip_damage;
    if (!walk->dumps && gzip->message)
        return hp_fail_at(&heap->error, HPROF_ERROR_CORRUPT, gzip->offset, "at offset %llu, %s; %s",
                          (unsigned long long)gzip->offset, gzip->message, walk->message);
    if (!walk->dumps)
        return hp_fail_at(&heap->error, HPROF_ERROR_CORRUPT, length, "at offset %llu, %s", length,
                          walk->message);
    if (!heap->summary.dump)
        return hp_fail(&heap->error, HPROF_ERROR_NOT_FOUND,
                       "there is no dump %u: the file holds %u", heap->options.dump, walk->dumps);
    return walk->dumps == 1 || heap->options.dump ||
           hp_add_defect(heap, heap->file.segments.items[0].begin - HP_RECORD_HEADER,
                         HPROF_SEVERITY_WARNING,
                         "the file holds %u heap dumps, and this is the last", walk->dumps);
}

bool hp_walk_top_level(struct hprof_heap *heap)
{
    struct hp_walk walk;
    struct hp_frame frame;
    /* From here on, the arena holds tables that grow with the dump. */
    heap->arena.backing = hp_heap_backing(heap);
    for (hp_walk_begin(&walk, heap->file.reader); hp_walk_next(&walk, &frame);) {
        bool is_beyond = heap->options.dump && walk.dumps > heap->options.dump;
        if (frame.is_record && !add_record(heap, &frame))
            return false;
        if (frame.defect.message && !is_beyond &&
            !hp_add_defect(heap, frame.defect.offset, frame.defect.severity, "%s",
                           frame.defect.message))
            return false;
    }
    heap->file.reader->info.dumps = walk.dumps;
    return hp_names_flush(heap) && check_chosen_dump(heap, &walk);
}
