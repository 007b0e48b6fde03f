#include "reader/subrecord.h"

#define SUBRECORD_KIND_BASE (HPROF_RECORD_CLASS_DUMP - HP_SUB_CLASS)

/*
 * Measures the CLASS_DUMP at `at` by walking its three lists, and describes them in `lists`.
 * Returns its length as hp_subrecord_length() does.
 */
static uint64_t walk_class(const uint8_t *at, uint64_t room, unsigned id_size,
                           struct hprof_members lists[HP_LIST_COUNT])
{
    uint64_t length = HP_CLASS_DUMP_LISTS(id_size);
    for (enum hp_class_dump_list i = 0; i < HP_LIST_COUNT; i++) {
        if (length + HP_LIST_COUNT_SIZE > room)
            return HP_SUBRECORD_CUT;
        unsigned key_size = i == HP_LIST_CONSTANTS ? HP_CONSTANT_INDEX_SIZE : id_size;
        lists[i] = (struct hprof_members){.next = at + length + HP_LIST_COUNT_SIZE,
                                          .count = hp_load16(at + length),
                                          .key_size = (uint8_t)key_size,
                                          .id_size = (uint8_t)id_size,
                                          .has_values = i != HP_LIST_FIELDS};
        length += HP_LIST_COUNT_SIZE;
        for (uint32_t left = lists[i].count; left; left--) {
            length += lists[i].key_size + 1u;
            if (length > room)
                return HP_SUBRECORD_CUT;
            unsigned width = hp_type_width(at[length - 1], id_size);
            if (!width)
                return HP_SUBRECORD_INVALID;
            length += lists[i].has_values ? width : 0;
        }
    }
    return length;
}

uint64_t hp_rare_subrecord_length(const uint8_t *at, uint64_t room, unsigned id_size)
{
    struct hprof_members lists[HP_LIST_COUNT];
    switch (*at) {
    case HP_SUB_CLASS:
        return walk_class(at, room, id_size, lists);
    case HP_SUB_INSTANCE:
    case HP_SUB_OBJECT_ARRAY:
    case HP_SUB_PRIMITIVE_ARRAY:
        return HP_SUBRECORD_CUT;
    case HP_SUB_PRIMITIVE_NODATA:
        if (room < HP_PRIMITIVE_ARRAY_DATA(id_size))
            return HP_SUBRECORD_CUT;
        return hp_type_width(at[HP_ARRAY_CLASS(id_size)], 0) ? HP_PRIMITIVE_ARRAY_DATA(id_size)
                                                             : HP_SUBRECORD_INVALID;
    case HP_SUB_UNREACHABLE:
        return 1 + id_size;
    case HP_SUB_HEAP_INFO:
        return HP_HEAP_INFO_LENGTH(id_size);
    default: {
        unsigned body = hp_root_body_size(*at, id_size);
        return body ? 1 + body : HP_SUBRECORD_INVALID;
    }
    }
}

static void decode_class(const uint8_t *at, unsigned id_size, struct hprof_record *record)
{
    struct hprof_members lists[HP_LIST_COUNT] = {0};
    walk_class(at, HP_SUBRECORD_CUT, id_size, lists);
    const uint8_t *ids =
        at + HP_CLASS_DUMP_SUPER(id_size); /* four ids, two reserved ones, the size */
    record->as.class_dump.id = hp_load_id(at + 1, id_size);
    record->as.class_dump.trace_serial = hp_load32(at + HP_OBJECT_TRACE(id_size));
    record->as.class_dump.super_id = hp_load_id(ids, id_size);
    record->as.class_dump.loader_id = hp_load_id(ids + id_size, id_size);
    record->as.class_dump.signers_id = hp_load_id(ids + 2 * id_size, id_size);
    record->as.class_dump.domain_id = hp_load_id(ids + 3 * id_size, id_size);
    record->as.class_dump.instance_size = hp_load32(ids + 6 * id_size);
    record->as.class_dump.constants = lists[HP_LIST_CONSTANTS];
    record->as.class_dump.statics = lists[HP_LIST_STATICS];
    record->as.class_dump.fields = lists[HP_LIST_FIELDS];
}

static void decode_object(const uint8_t *at, unsigned id_size, struct hprof_record *record)
{
    record->as.object.id = hp_load_id(at + 1, id_size);
    if (*at == HP_SUB_UNREACHABLE)
        return;
    record->as.object.trace_serial = hp_load32(at + HP_OBJECT_TRACE(id_size));
    if (*at == HP_SUB_INSTANCE) {
        record->as.object.class_id = hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size);
        record->as.object.count = hp_load32(at + HP_INSTANCE_LENGTH(id_size));
        record->as.object.data = at + HP_INSTANCE_DATA(id_size);
        return;
    }
    record->as.object.count = hp_load32(at + HP_ARRAY_LENGTH(id_size));
    if (*at == HP_SUB_OBJECT_ARRAY) {
        record->as.object.class_id = hp_load_id(at + HP_ARRAY_CLASS(id_size), id_size);
        record->as.object.type = HPROF_TYPE_OBJECT;
        record->as.object.data = at + HP_OBJECT_ARRAY_DATA(id_size);
        return;
    }
    record->as.object.type = at[HP_ARRAY_CLASS(id_size)];
    if (*at == HP_SUB_PRIMITIVE_ARRAY)
        record->as.object.data = at + HP_PRIMITIVE_ARRAY_DATA(id_size);
}

static struct hprof_root decode_root(const uint8_t *at, unsigned id_size)
{
    struct hprof_root root = {.kind = *at, .id = hp_load_id(at + 1, id_size), .frame = UINT32_MAX};
    const uint8_t *rest = at + 1 + id_size;
    unsigned rest_size = hp_root_body_size(*at, id_size) - id_size;
    if (root.kind == HPROF_ROOT_JNI_GLOBAL) {
        root.handle = hp_load_id(rest, id_size);
        return root;
    }
    if (rest_size >= 4)
        root.thread_serial = hp_load32(rest);
    if (root.kind == HPROF_ROOT_THREAD_OBJECT)
        root.trace_serial = hp_load32(rest + 4);
    else if (rest_size == 8)
        root.frame = hp_load32(rest + 4);
    return root;
}

void hp_subrecord_decode(const uint8_t *at, unsigned id_size, struct hprof_record *record)
{
    record->kind = SUBRECORD_KIND_BASE + *at;
    record->tag = *at;
    record->bytes = at;
    memset(&record->as.object, 0, sizeof record->as.object);
    switch (*at) {
    case HP_SUB_CLASS:
        decode_class(at, id_size, record);
        break;
    case HP_SUB_INSTANCE:
    case HP_SUB_OBJECT_ARRAY:
    case HP_SUB_PRIMITIVE_ARRAY:
    case HP_SUB_PRIMITIVE_NODATA:
    case HP_SUB_UNREACHABLE:
        decode_object(at, id_size, record);
        break;
    case HP_SUB_HEAP_INFO:
        record->as.heap_info.heap = hp_load32(at + 1);
        record->as.heap_info.name_id = hp_load_id(at + HP_HEAP_INFO_NAME, id_size);
        break;
    default:
        record->kind = HPROF_RECORD_ROOT;
        record->as.root = decode_root(at, id_size);
    }
}

bool hprof_members_next(struct hprof_members *members, struct hprof_member *member)
{
    if (!members->count)
        return false;
    members->count--;
    member->name_id = hp_load(members->next, members->key_size);
    member->type = members->next[members->key_size];
    members->next += members->key_size + 1;
    unsigned width = members->has_values ? hp_type_width(member->type, members->id_size) : 0;
    member->value = width ? hp_load(members->next, width) : 0;
    members->next += width;
    return true;
}
