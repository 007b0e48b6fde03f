#include "writer/record.h"

void hprof_raw_load_class(struct hprof_writer *writer, uint32_t serial, uint64_t id,
                          uint32_t trace_serial, uint64_t name_id)
{
    if (!writer ||
        !hp_begin_declaration(writer, HP_TAG_LOAD_CLASS, HP_LOAD_CLASS_BODY(writer->id_size)))
        return;
    hp_put_number(writer, serial, 4);
    hp_put_id(writer, id);
    hp_put_number(writer, trace_serial, 4);
    hp_put_id(writer, name_id);
}

void hprof_raw_frame(struct hprof_writer *writer, uint64_t id, uint64_t method_id,
                     uint64_t signature_id, uint64_t source_id, uint32_t class_serial, int32_t line)
{
    if (!writer || !hp_begin_declaration(writer, HP_TAG_FRAME, HP_FRAME_BODY(writer->id_size)))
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
    if (!writer)
        return;
    uint64_t bytes = (uint64_t)count * writer->id_size;
    if (!hp_begin_declaration(writer, HP_TAG_TRACE, HP_TRACE_BODY + bytes))
        return;
    hp_put_number(writer, serial, 4);
    hp_put_number(writer, thread_serial, 4);
    hp_put_number(writer, count, 4);
    hp_put(writer, frames, bytes);
}

void hprof_raw_record(struct hprof_writer *writer, uint8_t tag, const void *body, size_t length)
{
    bool frames_heap =
        tag == HP_TAG_HEAP_DUMP || tag == HP_TAG_SEGMENT || tag == HP_TAG_HEAP_DUMP_END;
    if (writer && (tag == HP_TAG_UTF8 || frames_heap))
        hp_misuse(writer,
                  "hprof_raw_record() cannot write strings or the records that frame the heap",
                  NULL);
    if (hp_begin_declaration(writer, tag, length))
        hp_put(writer, body, length);
}

static unsigned key_size(const struct hprof_writer *writer, enum hp_class_dump_list list)
{
    return list == HP_LIST_CONSTANTS ? HP_CONSTANT_INDEX_SIZE : writer->id_size;
}

/* Returns 0, with the writer failed, if the format cannot hold the lists. */
static uint64_t class_dump_length(struct hprof_writer *writer, const size_t *counts,
                                  hp_member_fn *member, const void *context)
{
    uint64_t length = HP_CLASS_DUMP_LISTS(writer->id_size) + HP_LIST_COUNT * HP_LIST_COUNT_SIZE;
    for (enum hp_class_dump_list list = 0; list < HP_LIST_COUNT; list++) {
        if (counts[list] > UINT16_MAX)
            return hp_writer_fail(writer, HPROF_ERROR_LIMIT,
                                  "a class cannot have over 65535 members of a kind", NULL);
        for (size_t i = 0; i < counts[list]; i++) {
            unsigned width = hp_type_width(member(context, list, i).type, writer->id_size);
            if (!width)
                return hp_misuse(writer, "a member's type is not a value of enum hprof_type", NULL);
            length += key_size(writer, list) + 1 + (list == HP_LIST_FIELDS ? 0 : width);
        }
    }
    return length;
}

void hp_write_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls,
                         hp_member_fn *member, const void *context)
{
    size_t counts[HP_LIST_COUNT] = {cls->constant_count, cls->static_count, cls->field_count};
    uint64_t length = class_dump_length(writer, counts, member, context);
    if (!length || !hp_make_room(writer, length))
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
    for (enum hp_class_dump_list list = 0; list < HP_LIST_COUNT; list++) {
        hp_put_number(writer, counts[list], HP_LIST_COUNT_SIZE);
        for (size_t i = 0; i < counts[list]; i++) {
            struct hprof_raw_member each = member(context, list, i);
            hp_check_ids(writer, each.name_id, writer->id_size);
            hp_put_number(writer, each.name_id, key_size(writer, list));
            hp_put_number(writer, each.type, 1);
            if (list != HP_LIST_FIELDS)
                hp_put_value(writer, each.value, each.type);
        }
    }
    hp_end_subrecord(writer);
}

struct hprof_raw_member hp_listed_member(const void *context, enum hp_class_dump_list list,
                                         size_t index)
{
    const struct hprof_raw_class *cls = context;
    const struct hprof_raw_member *lists[] = {cls->constants, cls->statics, cls->fields};
    return lists[list] ? lists[list][index] : (struct hprof_raw_member){0};
}

void hp_put_array_header(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                         enum hprof_type type, uint64_t class_id, uint64_t count)
{
    bool references = type == HPROF_TYPE_OBJECT;
    hp_put_number(writer, references ? HP_SUB_OBJECT_ARRAY : HP_SUB_PRIMITIVE_ARRAY, 1);
    hp_put_id(writer, id);
    hp_put_number(writer, (uint64_t)trace_serial << 32 | count, 8);
    if (references)
        hp_put_id(writer, class_id);
    else
        hp_put_number(writer, type, 1);
}

void hp_write_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                   uint64_t first, uint32_t second)
{
    unsigned body = hp_root_body_size(kind, writer->id_size);
    /* Other readers would lose the rest of the segment at a tag that they do not know. */
    if (!body || !hp_version_has_tag(writer, kind))
        hp_misuse(writer, "this version of HPROF has no such root", hprof_root_kind_name(kind));
    if (!hp_has_room(writer, 1 + body) && !hp_make_room(writer, 1 + body))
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
