#include "analysis/threads/stack_records.h"

#include "model/names.h"
#include "model/retrace.h"
#include "reader/framing.h"

/* All of the result is zero for offset 0. */
static struct hprof_record record_at(const struct hp_stack_records *records, uint64_t offset)
{
    const struct hp_file *file = &records->heap->file;
    struct hprof_record record;
    memset(&record, 0, sizeof record);
    if (offset)
        hp_frame_decode(file->bytes + offset, file->id_size, &record);
    return record;
}

static bool add_record(struct hp_stack_records *records, uint64_t offset)
{
    struct hprof_record record = record_at(records, offset);
    switch (records->heap->file.bytes[offset]) {
    case HP_TAG_FRAME:
        return hp_map_put(&records->frames, record.as.frame.id, offset);
    case HP_TAG_TRACE:
        return hp_map_put(&records->traces, record.as.trace.serial, offset);
    default:
        return hp_map_put(&records->starts, record.as.start_thread.serial, offset);
    }
}

bool hp_stack_records_open(struct hprof_heap *heap, struct hp_stack_records *records)
{
    *records = (struct hp_stack_records){.heap = heap};
    records->frames.backing = records->class_loads.backing = hp_heap_backing(heap);
    for (size_t i = 0; i < heap->file.stack_records.count; i++)
        if (!add_record(records, heap->file.stack_records.items[i]))
            return hp_no_memory(heap);
    size_t count;
    const struct hp_class_load *loads = hp_class_loads(heap, &count);
    if (!hp_map_reserve(&records->class_loads, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!hp_map_put(&records->class_loads, loads[i].serial, (uintptr_t)&loads[i]))
            return hp_no_memory(heap);
    return true;
}

void hp_stack_records_close(struct hp_stack_records *records)
{
    hp_map_free(&records->frames);
    hp_map_free(&records->traces);
    hp_map_free(&records->starts);
    hp_map_free(&records->class_loads);
}

uint32_t hp_trace_depth(const struct hp_stack_records *records, uint64_t trace)
{
    return record_at(records, trace).as.trace.count;
}

uint32_t hp_trace_thread(const struct hp_stack_records *records, uint64_t trace)
{
    return record_at(records, trace).as.trace.thread_serial;
}

static const char *text_or_null(struct hprof_heap *heap, uint64_t string_id)
{
    const char *text = hp_name(heap, string_id, "");
    return text && *text ? text : NULL;
}

static bool read_frame(const struct hp_stack_records *records, uint64_t id,
                       struct hprof_stack_frame *frame)
{
    struct hprof_heap *heap = records->heap;
    uint64_t offset = hp_map_get(&records->frames, id);
    if (!offset)
        return true;
    struct hprof_record record = record_at(records, offset);
    const struct hp_class_load *load =
        hp_map_pointer(&records->class_loads, record.as.frame.class_serial);
    frame->class_name = load ? hp_class_name(heap, load->name_id, NULL) : NULL;
    frame->method = text_or_null(heap, record.as.frame.method_id);
    frame->signature = text_or_null(heap, record.as.frame.signature_id);
    frame->file = text_or_null(heap, record.as.frame.source_id);
    frame->line = record.as.frame.line;
    return !heap->error.status;
}

bool hp_trace_inlined_frame(const struct hp_stack_records *records, uint64_t trace, uint32_t depth,
                            uint32_t level, struct hprof_stack_frame *frame, uint32_t *levels)
{
    *levels = 1;
    unsigned id_size = records->heap->file.id_size;
    struct hprof_record record = record_at(records, trace);
    if (depth >= record.as.trace.count)
        return true;
    uint64_t id = hp_load_id(record.as.trace.frames + (uint64_t)depth * id_size, id_size);
    return read_frame(records, id, frame) && hp_retrace(records->heap, level, frame, levels);
}

bool hp_trace_frame(const struct hp_stack_records *records, uint64_t trace, uint32_t depth,
                    struct hprof_stack_frame *frame)
{
    uint32_t levels;
    return hp_trace_inlined_frame(records, trace, depth, 0, frame, &levels);
}

/* HotSpot gives each frame of each thread an id of its own, so the ids cannot be compared. */
uint64_t hp_trace_hash(const struct hp_stack_records *records, uint64_t trace, uint64_t multiplier)
{
    unsigned id_size = records->heap->file.id_size;
    struct hprof_record record = record_at(records, trace);
    uint64_t hash = hp_scatter(record.as.trace.count, multiplier);
    for (uint64_t i = 0; i < record.as.trace.count; i++) {
        uint64_t id = hp_load_id(record.as.trace.frames + i * id_size, id_size);
        struct hprof_record frame = record_at(records, hp_map_get(&records->frames, id));
        hash = hp_hash_add(hash, frame.as.frame.class_serial, multiplier);
        hash = hp_hash_add(hash, frame.as.frame.method_id, multiplier);
        hash = hp_hash_add(hash, frame.as.frame.signature_id, multiplier);
        hash = hp_hash_add(hash, (uint32_t)frame.as.frame.line, multiplier);
    }
    return hash;
}

bool hp_recorded_thread_name(const struct hp_stack_records *records, uint64_t serial,
                             const char **name)
{
    uint64_t offset = hp_map_get(&records->starts, serial);
    *name = NULL;
    if (offset)
        *name = hp_name(records->heap, record_at(records, offset).as.start_thread.name_id, NULL);
    return !records->heap->error.status;
}
