#include "reader/records.h"

#include "reader/reader.h"

/* A body has `ids` ids and `bytes` other bytes. If it is a list, any number of entries follow. */
static const struct {
    const char *name;
    uint8_t ids, bytes;
    bool is_list;
} bodies[UINT8_MAX + 1] = {
    [HP_TAG_UTF8] = {"UTF8", 1, 0, true},
    [HP_TAG_LOAD_CLASS] = {"LOAD_CLASS", 2, 8, false},
    [HP_TAG_UNLOAD_CLASS] = {"UNLOAD_CLASS", 0, 4, false},
    [HP_TAG_FRAME] = {"FRAME", 4, 8, false},
    [HP_TAG_TRACE] = {"TRACE", 0, HP_TRACE_BODY, true},
    [HP_TAG_ALLOC_SITES] = {"ALLOC_SITES", 0, 34, true},
    [HP_TAG_HEAP_SUMMARY] = {"HEAP_SUMMARY", 0, 24, false},
    [HP_TAG_START_THREAD] = {"START_THREAD", 4, 8, false},
    [HP_TAG_END_THREAD] = {"END_THREAD", 0, 4, false},
    [HP_TAG_HEAP_DUMP] = {"HEAP_DUMP", 0, 0, true},
    [HP_TAG_CPU_SAMPLES] = {"CPU_SAMPLES", 0, 8, true},
    [HP_TAG_CONTROL_SETTINGS] = {"CONTROL_SETTINGS", 0, 6, false},
    [HP_TAG_SEGMENT] = {"HEAP_DUMP_SEGMENT", 0, 0, true},
    [HP_TAG_HEAP_DUMP_END] = {"HEAP_DUMP_END", 0, 0, false},
};

bool hp_tag_is_known(unsigned tag)
{
    return bodies[tag].name;
}

bool hp_length_suits_tag(unsigned tag, uint64_t length, unsigned id_size)
{
    uint64_t fixed = bodies[tag].ids * id_size + bodies[tag].bytes;
    return bodies[tag].name && (bodies[tag].is_list ? length >= fixed : length == fixed);
}

const char *hprof_record_kind_name(enum hprof_record_kind kind)
{
    switch (kind) {
    case HPROF_RECORD_CLASS_DUMP:
        return "CLASS_DUMP";
    case HPROF_RECORD_INSTANCE_DUMP:
        return "INSTANCE_DUMP";
    case HPROF_RECORD_OBJECT_ARRAY:
        return "OBJ_ARRAY_DUMP";
    case HPROF_RECORD_PRIMITIVE_ARRAY:
        return "PRIM_ARRAY_DUMP";
    case HPROF_RECORD_UNREACHABLE:
        return "UNREACHABLE";
    case HPROF_RECORD_PRIMITIVE_ARRAY_NODATA:
        return "PRIM_ARRAY_NODATA";
    case HPROF_RECORD_HEAP_INFO:
        return "HEAP_DUMP_INFO";
    case HPROF_RECORD_ROOT:
        return "ROOT";
    case HPROF_RECORD_UNKNOWN:
        return "UNKNOWN";
    case HPROF_RECORD_DEFECT:
        return "DEFECT";
    default:
        return (unsigned)kind < HP_COUNT(bodies) ? bodies[kind].name : NULL;
    }
}

struct body {
    const uint8_t *at;
    unsigned id_size;
};

static uint32_t take32(struct body *body)
{
    body->at += 4;
    return hp_load32(body->at - 4);
}

static uint64_t take_id(struct body *body)
{
    body->at += body->id_size;
    return hp_load_id(body->at - body->id_size, body->id_size);
}

void hp_frame_decode(const uint8_t *at, unsigned id_size, struct hprof_record *record)
{
    struct body body = {at + HP_RECORD_HEADER, id_size};
    uint32_t length = hp_record_body_length(at);
    record->kind = hp_tag_is_known(*at) ? *at : HPROF_RECORD_UNKNOWN;
    record->tag = *at;
    record->bytes = at;
    switch (*at) {
    case HP_TAG_UTF8:
        record->as.utf8.id = take_id(&body);
        record->as.utf8.text = body.at;
        record->as.utf8.length = length - id_size;
        break;
    case HP_TAG_LOAD_CLASS:
        record->as.load_class.serial = take32(&body);
        record->as.load_class.id = take_id(&body);
        record->as.load_class.trace_serial = take32(&body);
        record->as.load_class.name_id = take_id(&body);
        break;
    case HP_TAG_FRAME:
        record->as.frame.id = take_id(&body);
        record->as.frame.method_id = take_id(&body);
        record->as.frame.signature_id = take_id(&body);
        record->as.frame.source_id = take_id(&body);
        record->as.frame.class_serial = take32(&body);
        record->as.frame.line = (int32_t)take32(&body);
        break;
    case HP_TAG_TRACE:
        record->as.trace.serial = take32(&body);
        record->as.trace.thread_serial = take32(&body);
        record->as.trace.count =
            (uint32_t)hp_min(take32(&body), (length - HP_TRACE_BODY) / id_size);
        record->as.trace.frames = body.at;
        break;
    case HP_TAG_START_THREAD:
        record->as.start_thread.serial = take32(&body);
        record->as.start_thread.id = take_id(&body);
        record->as.start_thread.trace_serial = take32(&body);
        record->as.start_thread.name_id = take_id(&body);
        record->as.start_thread.group_id = take_id(&body);
        record->as.start_thread.parent_group_id = take_id(&body);
        break;
    case HP_TAG_UNLOAD_CLASS:
    case HP_TAG_END_THREAD:
        record->as.serial = take32(&body);
        break;
    default:
        break;
    }
}

uint64_t hprof_reader_value(const struct hprof_reader *reader, const uint8_t *data,
                            enum hprof_type type, uint64_t index)
{
    unsigned width = hp_type_width(type, reader->info.id_size);
    return width ? hp_load(data + index * width, width) : 0;
}
