#include "writer/heap.h"

#include "writer/class.h"
#include "writer/frame_strings.h"
#include "writer/java.h"
#include "writer/thread.h"

/* The declarations owe the heap a CLASS_DUMP for each class and a root for each thread. */
static void begin_heap(struct hprof_writer *writer)
{
    hp_drop_frame_strings(writer);
    hp_declare_java_classes(writer);
    hp_flush(writer);
    writer->phase = HP_IN_HEAP;
    writer->cursor += HP_RECORD_HEADER;
    hp_dump_java_classes(writer);
    hp_dump_classes(writer);
    hp_write_thread_roots(writer);
}

bool hp_enter_heap(struct hprof_writer *writer)
{
    if (!hp_writer_ok(writer))
        return false;
    if (writer->phase == HP_FINISHED)
        return hp_misuse(writer, "the writer is already finished", NULL);
    if (writer->elements_left)
        return hp_misuse(writer, "an array or tail got fewer elements than its length", NULL);
    if (writer->phase == HP_DECLARING)
        begin_heap(writer);
    return hp_writer_ok(writer);
}

bool hp_begin_subrecord_slow(struct hprof_writer *writer, uint64_t length)
{
    return hp_enter_heap(writer) && hp_make_room(writer, length);
}

bool hp_begin_array(struct hprof_writer *writer, enum hprof_type type, uint64_t count)
{
    if (!writer)
        return false;
    if (!hp_type_width(type, writer->id_size))
        return hp_misuse(writer, "an array's element type is not a value of enum hprof_type", NULL);
    return hp_begin_subrecord(writer,
                              hp_array_length(writer->id_size, type, hp_min(count, UINT32_MAX)));
}
