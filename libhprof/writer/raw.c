/* One function for each record, with every id and serial from the caller. */
#include "base/options.h"
#include "writer/declare.h"

#define WORTH_NO_COPY (64 << 10) /* from here on, a second call of the sink is the cheaper way */

void hprof_raw_load_class(struct hprof_writer *writer, uint32_t serial, uint64_t id,
                          uint32_t trace_serial, uint64_t name_id)
{
    if (!writer || !hp_begin_declaration(writer, HP_TAG_LOAD_CLASS, 8 + 2 * writer->id_size))
        return;
    hp_put_number(writer, serial, 4);
    hp_put_id(writer, id);
    hp_put_number(writer, trace_serial, 4);
    hp_put_id(writer, name_id);
}

void hprof_raw_frame(struct hprof_writer *writer, uint64_t id, uint64_t method_id,
                     uint64_t signature_id, uint64_t source_id, uint32_t class_serial, int32_t line)
{
    if (!writer || !hp_begin_declaration(writer, HP_TAG_FRAME, 8 + 4 * writer->id_size))
        return;
    hp_put_id(writer, id);
    hp_put_id(writer, method_id);
    hp_put_id(writer, signature_id);
    hp_put_id(writer, source_id);
    hp_put_number(writer, class_serial, 4);
    hp_put_number(writer, (uint32_t)line, 4);
}

void hprof_raw_trace(struct hprof_writer *writer, uint32_t serial, uint32_t thread_serial,
                     const void *frames, uint32_t count)
{
    uint64_t bytes = writer ? (uint64_t)count * writer->id_size : 0;
    if (!hp_begin_declaration(writer, HP_TAG_TRACE, 12 + bytes))
        return;
    hp_put_number(writer, serial, 4);
    hp_put_number(writer, thread_serial, 4);
    hp_put_number(writer, count, 4);
    hp_put(writer, frames, bytes);
}

void hprof_raw_record(struct hprof_writer *writer, uint8_t tag, const void *body, size_t length)
{
    if (writer && (tag == HP_TAG_UTF8 || tag == HP_TAG_HEAP_DUMP || tag == HP_TAG_SEGMENT ||
                   tag == HP_TAG_HEAP_DUMP_END))
        hp_misuse(writer, "strings and the heap's framing are no raw records", NULL);
    if (hp_begin_declaration(writer, tag, length))
        hp_put(writer, body, length);
}

static unsigned key_size(const struct hprof_writer *writer, enum hp_member_list list)
{
    return list == HP_CONSTANTS ? 2 : writer->id_size;
}

/* Returns 0, with the writer failed, for lists that the format cannot hold. */
static uint64_t class_dump_length(struct hprof_writer *writer, const size_t *counts,
                                  hp_member_fn *member, const void *context)
{
    uint64_t length = 15 + 7 * writer->id_size;
    for (enum hp_member_list list = 0; list < HP_MEMBER_LISTS; list++) {
        if (counts[list] > UINT16_MAX)
            return hp_writer_fail(writer, HPROF_ERROR_LIMIT,
                                  "a class cannot have over 65535 members of a kind", NULL);
        for (size_t i = 0; i < counts[list]; i++) {
            unsigned width = hp_type_width(member(context, list, i).type, writer->id_size);
            if (!width)
                return hp_misuse(writer, "a member's type is not of enum hprof_type", NULL);
            length += key_size(writer, list) + 1 + (list == HP_FIELDS ? 0 : width);
        }
    }
    return length;
}

void hp_write_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls,
                         hp_member_fn *member, const void *context)
{
    size_t counts[HP_MEMBER_LISTS] = {cls->constant_count, cls->static_count, cls->field_count};
    uint64_t length = class_dump_length(writer, counts, member, context);
    if (!length || !hp_begin_subrecord(writer, length))
        return;
    hp_put_number(writer, HP_SUB_CLASS, 1);
    hp_put_id(writer, cls->id);
    hp_put_number(writer, cls->trace_serial, 4);
    hp_put_id(writer, cls->super_id);
    hp_put_id(writer, cls->loader_id);
    hp_put_id(writer, cls->signers_id);
    hp_put_id(writer, cls->domain_id);
    hp_put(writer, NULL, 2 * writer->id_size); /* reserved */
    hp_put_number(writer, cls->instance_size, 4);
    for (enum hp_member_list list = 0; list < HP_MEMBER_LISTS; list++) {
        hp_put_number(writer, counts[list], 2);
        for (size_t i = 0; i < counts[list]; i++) {
            struct hprof_raw_member each = member(context, list, i);
            hp_check_ids(writer, each.name_id, writer->id_size);
            hp_put_number(writer, each.name_id, key_size(writer, list));
            hp_put_number(writer, each.type, 1);
            if (list != HP_FIELDS)
                hp_put_value(writer, each.value, each.type);
        }
    }
    hp_end_subrecord(writer);
}

static struct hprof_raw_member listed_member(const void *context, enum hp_member_list list,
                                             size_t index)
{
    const struct hprof_raw_class *cls = context;
    const struct hprof_raw_member *lists[] = {cls->constants, cls->statics, cls->fields};
    return lists[list] ? lists[list][index] : (struct hprof_raw_member){0};
}

void hprof_raw_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls)
{
    struct hprof_raw_class ours;
    if (!hp_writer_ok(writer))
        return;
    if (cls && hp_options_copy(&ours, sizeof ours, cls))
        hp_write_class_dump(writer, &ours, listed_member, &ours);
    else
        hp_misuse(writer, HP_BAD_OPTIONS, NULL);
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

/* Other readers would lose the rest of the segment at a tag that their version does not have. */
static bool version_has(const struct hprof_writer *writer, unsigned tag)
{
    return tag < HPROF_ROOT_INTERNED_STRING || tag == HPROF_ROOT_UNKNOWN ||
           writer->dump->options.android;
}

void hprof_raw_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                    uint64_t first, uint32_t second)
{
    if (!writer)
        return;
    unsigned body = hp_root_body_size(kind, writer->id_size);
    if (!body || !version_has(writer, kind))
        hp_misuse(writer, "this version of HPROF has no such root", hprof_root_kind_name(kind));
    if (!hp_begin_subrecord(writer, 1 + body))
        return;
    hp_put_number(writer, kind, 1);
    hp_put_id(writer, id);
    if (kind == HPROF_ROOT_JNI_GLOBAL) {
        hp_put_id(writer, first);
    } else if (body > writer->id_size) {
        hp_put_number(writer, first, 4);
        if (body > writer->id_size + 4)
            hp_put_number(writer, second, 4);
    }
    hp_end_subrecord(writer);
}

/* The bytes of the sub-record at `at`, or 0 where it is cut or of a kind that is not copied. */
HP_INLINE uint64_t copied_length(const struct hprof_writer *writer, const uint8_t *at, size_t left)
{
    unsigned id_size = writer->id_size, tag = *at, count_at = 5 + id_size;
    uint64_t length = 0;
    if (tag == HP_SUB_INSTANCE) {
        if (left >= hp_instance_length(id_size, 0))
            length = hp_instance_length(id_size, hp_load32(at + count_at + id_size));
    } else if (tag == HP_SUB_OBJECT_ARRAY) {
        if (left >= count_at + 4)
            length = hp_array_length(id_size, HPROF_TYPE_OBJECT, hp_load32(at + count_at));
    } else if (!version_has(writer, tag)) {
        return 0;
    } else if (tag == HP_SUB_PRIMITIVE_ARRAY || tag == HP_SUB_PRIMITIVE_NODATA) {
        if (left > count_at + 4 && hp_type_width(at[count_at + 4], 0))
            length = hp_array_length(id_size, at[count_at + 4],
                                     tag == HP_SUB_PRIMITIVE_ARRAY ? hp_load32(at + count_at) : 0);
    } else if (tag == HP_SUB_UNREACHABLE) {
        length = 1 + id_size;
    } else if (hp_root_body_size(tag, id_size)) {
        length = 1 + hp_root_body_size(tag, id_size);
    }
    return length <= left ? length : 0;
}

/* Copies the first sub-record, and those behind it that fit the same segment. Returns the bytes. */
static size_t copy_run(struct hprof_writer *writer, const uint8_t *run, size_t left)
{
    size_t taken = (size_t)copied_length(writer, run, left), next = 0;
    if (!taken)
        return hp_misuse(writer, "the bytes to copy are not whole instances, arrays and roots",
                         NULL);
    if (!hp_begin_subrecord(writer, taken))
        return 0;
    size_t room = writer->large ? 0 : (size_t)(writer->end - writer->cursor);
    while (taken < left && (next = (size_t)copied_length(writer, run + taken, left - taken)) &&
           taken + next <= room)
        taken += next;
    if (taken >= WORTH_NO_COPY && taken < left && next)
        hp_flush_with(writer, run, taken);
    else
        hp_put(writer, run, taken);
    hp_end_subrecord(writer);
    return taken;
}

void hprof_raw_copy(struct hprof_writer *writer, const void *records, size_t length)
{
    size_t done = 0, taken = 1;
    while (writer && taken && done < length)
        done += taken = copy_run(writer, (const uint8_t *)records + done, length - done);
}

void hprof_raw_group(struct hprof_writer *writer, uint64_t length)
{
    if (writer && writer->large)
        hp_misuse(writer, "sub-records fall short of the length of their group", NULL);
    if (writer && length && hp_begin_subrecord(writer, hp_min(length, 1ull << 32)) && writer->large)
        writer->large_left = length;
}

void hprof_raw_android_heap(struct hprof_writer *writer, uint32_t heap, uint64_t name_id)
{
    if (!writer || heap == writer->android_heap)
        return;
    if (!writer->dump->options.android || writer->large)
        hp_misuse(writer, "a heap needs the android option, and cannot change in a group", NULL);
    writer->android_heap = heap;
    writer->android_heap_name = name_id;
    writer->fast_end = 0;
}
