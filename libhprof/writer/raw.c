/* The sub-records of a dump that is being rewritten, with every id and serial from the caller. */
#include "base/options.h"
#include "writer/heap.h"

/* For a run of at least this length, a second call of the sink is cheaper than copying the run. */
#define MIN_ZERO_COPY_BYTES (64 << 10)
#define OVERLONG_GROUP (1ull << 32) /* any longer group fails in the same way */

void hprof_raw_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls)
{
    struct hprof_raw_class ours;
    if (!hp_writer_ok(writer))
        return;
    if (!cls || !hp_options_copy(&ours, sizeof ours, cls))
        hp_misuse(writer, HP_BAD_OPTIONS, NULL);
    else if (hp_enter_heap(writer))
        hp_write_class_dump(writer, &ours, hp_listed_member, &ours);
}

void hprof_raw_instance(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                        uint64_t class_id, const void *packed, size_t length)
{
    if (!writer || !hp_begin_subrecord(
                       writer, hp_instance_length(writer->id_size, hp_min(length, UINT32_MAX))))
        return;
    hp_put_number(writer, HP_SUB_INSTANCE, 1);
    hp_put_id(writer, id);
    hp_put_number(writer, trace_serial, 4);
    hp_put_id(writer, class_id);
    hp_put_number(writer, length, 4);
    hp_put(writer, packed, length);
    hp_end_subrecord(writer);
}

void hprof_raw_array(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                     enum hprof_type type, uint64_t class_id, const void *elements, uint64_t count)
{
    if (!hp_begin_array(writer, type, count))
        return;
    hp_put_array_header(writer, id, trace_serial, type, class_id, count);
    hp_put(writer, elements, count * hp_type_width(type, writer->id_size));
    hp_end_subrecord(writer);
}

/* Returns the length of the sub-record at `at`, or 0 if it is incomplete or cannot be copied. */
HP_INLINE uint64_t copied_length(const struct hprof_writer *writer, const uint8_t *at, size_t left)
{
    unsigned id_size = writer->id_size, tag = *at;
    uint64_t length = 0;
    if (tag == HP_SUB_INSTANCE) {
        if (left >= HP_INSTANCE_DATA(id_size))
            length = hp_instance_length(id_size, hp_load32(at + HP_INSTANCE_LENGTH(id_size)));
    } else if (tag == HP_SUB_OBJECT_ARRAY) {
        if (left >= HP_OBJECT_ARRAY_DATA(id_size))
            length = hp_array_length(id_size, HPROF_TYPE_OBJECT,
                                     hp_load32(at + HP_ARRAY_LENGTH(id_size)));
    } else if (!hp_version_has_tag(writer, tag)) {
        return 0;
    } else if (tag == HP_SUB_PRIMITIVE_ARRAY || tag == HP_SUB_PRIMITIVE_NODATA) {
        if (left < HP_PRIMITIVE_ARRAY_DATA(id_size) ||
            !hp_type_width(at[HP_ARRAY_CLASS(id_size)], 0))
            return 0;
        uint32_t count =
            tag == HP_SUB_PRIMITIVE_ARRAY ? hp_load32(at + HP_ARRAY_LENGTH(id_size)) : 0;
        length = hp_array_length(id_size, at[HP_ARRAY_CLASS(id_size)], count);
    } else if (tag == HP_SUB_UNREACHABLE) {
        length = 1 + id_size;
    } else if (hp_root_body_size(tag, id_size)) {
        length = 1 + hp_root_body_size(tag, id_size);
    }
    return length <= left ? length : 0;
}

/* Copies the first sub-record and those after it that fit the same segment. Returns their length.
 */
static size_t copy_run(struct hprof_writer *writer, const uint8_t *run, size_t left)
{
    size_t taken = (size_t)copied_length(writer, run, left), next = 0;
    if (!taken)
        return hp_misuse(writer, "the bytes to copy are not whole instances, arrays and roots",
                         NULL);
    if (!hp_begin_subrecord(writer, taken))
        return 0;
    size_t room = writer->streaming ? 0 : (size_t)(writer->end - writer->cursor);
    for (; taken < left; taken += next) {
        next = (size_t)copied_length(writer, run + taken, left - taken);
        if (!next || taken + next > room)
            break;
    }
    bool segment_is_full = taken < left && next;
    if (segment_is_full && taken >= MIN_ZERO_COPY_BYTES)
        hp_flush_with(writer, run, taken);
    else
        hp_put(writer, run, taken);
    hp_end_subrecord(writer);
    return taken;
}

void hprof_raw_copy(struct hprof_writer *writer, const void *records, size_t length)
{
    if (!writer)
        return;
    for (size_t done = 0; done < length;) {
        size_t taken = copy_run(writer, (const uint8_t *)records + done, length - done);
        if (!taken)
            return;
        done += taken;
    }
}

void hprof_raw_group(struct hprof_writer *writer, uint64_t length)
{
    if (!writer)
        return;
    if (writer->streaming)
        hp_misuse(writer, "sub-records fall short of the length of their group", NULL);
    if (!length || !hp_begin_subrecord(writer, hp_min(length, OVERLONG_GROUP)))
        return;
    if (writer->streaming)
        writer->streamed_left = length;
}

void hprof_raw_android_heap(struct hprof_writer *writer, uint32_t heap, uint64_t name_id)
{
    if (!writer || heap == writer->android_heap)
        return;
    if (!writer->dump->options.android || writer->streaming)
        hp_misuse(writer,
                  "an Android heap needs the android option, and cannot change within a group",
                  NULL);
    writer->android_heap = heap;
    writer->android_heap_name = name_id;
    writer->fast_end = 0;
}
