#include "hprof-dump/print/describe.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define ELLIPSIS "..."
#define ELEMENTS_PER_LINE 8
#define MAX_SUPERCLASSES 1024 /* In a corrupt dump, superclasses may form a cycle. */

static size_t room_in(const struct line *line)
{
    size_t end = sizeof line->text - sizeof ELLIPSIS;
    return line->length < end ? end - line->length : 0;
}

/* Advances past a piece that needed `length` bytes. A truncated line accepts nothing more. */
static void advance_line(struct line *line, size_t length)
{
    if (length < room_in(line)) {
        line->length += length;
    } else if (room_in(line)) {
        memcpy(line->text + strlen(line->text), ELLIPSIS, sizeof ELLIPSIS);
        line->length = sizeof line->text;
    }
}

PRINTF_LIKE(2) static void put(struct line *line, const char *format, ...)
{
    if (!room_in(line))
        return;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line->text + line->length, room_in(line), format, arguments);
    va_end(arguments);
    advance_line(line, (size_t)length);
}

static void put_text(struct line *line, const uint8_t *text, size_t length)
{
    length = length < 2 * sizeof line->text ? length : 2 * sizeof line->text;
    if (room_in(line))
        advance_line(line, hprof_text_decode(text, length, HPROF_ENCODING_UTF8,
                                             line->text + line->length, room_in(line)));
}

static void put_string(struct line *line, const struct names *names, const char *key, uint64_t id)
{
    const struct named_string *string = names_find_string(names, id);
    put(line, "%s", key);
    if (string)
        put_text(line, string->text, string->length);
    else
        put(line, id ? "0x%" PRIx64 " (no such string)" : "0x%" PRIx64, id);
}

static void put_class(struct line *line, const struct names *names, const char *key, uint64_t id)
{
    const struct named_class *cls = names_find_class(names, id);
    put(line, "%s0x%" PRIx64, key, id);
    if (cls && cls->has_name) {
        put_string(line, names, " (", cls->name_id);
        put(line, ")");
    }
}

/* The two low bits of a primitive type's code are the logarithm of its width. */
static unsigned primitive_width(enum hprof_type type)
{
    return 1u << (type & 3);
}

static void put_value(struct line *line, enum hprof_type type, uint64_t bits)
{
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    unsigned unused_bits = 64 - 8 * primitive_width(type);
    if (type == HPROF_TYPE_OBJECT)
        put(line, "0x%" PRIx64, bits);
    else if (type == HPROF_TYPE_DOUBLE)
        put(line, "%.17g", wide.value);
    else if (type == HPROF_TYPE_FLOAT)
        put(line, "%.9g", (double)narrow.value);
    else if (type == HPROF_TYPE_BOOLEAN || type == HPROF_TYPE_CHAR)
        put(line, "%" PRIu64, bits);
    else
        put(line, "%" PRId64, (int64_t)(bits << unused_bits) >> unused_bits);
}

uint64_t record_id(const struct hprof_record *record)
{
    switch (record->kind) {
    case HPROF_RECORD_UTF8:
        return record->as.utf8.id;
    case HPROF_RECORD_LOAD_CLASS:
        return record->as.load_class.id;
    case HPROF_RECORD_FRAME:
        return record->as.frame.id;
    case HPROF_RECORD_START_THREAD:
        return record->as.start_thread.id;
    case HPROF_RECORD_ROOT:
        return record->as.root.id;
    case HPROF_RECORD_CLASS_DUMP:
        return record->as.class_dump.id;
    case HPROF_RECORD_INSTANCE_DUMP:
    case HPROF_RECORD_OBJECT_ARRAY:
    case HPROF_RECORD_PRIMITIVE_ARRAY:
    case HPROF_RECORD_PRIMITIVE_ARRAY_NODATA:
    case HPROF_RECORD_UNREACHABLE:
        return record->as.object.id;
    default:
        return HPROF_ABSENT;
    }
}

static void describe_root(const struct hprof_root *root, struct line *line)
{
    enum hprof_root_kind kind = root->kind;
    bool has_frame = kind == HPROF_ROOT_JNI_LOCAL || kind == HPROF_ROOT_JAVA_FRAME ||
                     kind == HPROF_ROOT_JNI_MONITOR;
    put(line, "%s", hprof_root_kind_name(kind));
    if (kind == HPROF_ROOT_JNI_GLOBAL)
        put(line, " handle=0x%" PRIx64, root->handle);
    if (has_frame || kind == HPROF_ROOT_NATIVE_STACK || kind == HPROF_ROOT_THREAD_BLOCK ||
        kind == HPROF_ROOT_THREAD_OBJECT)
        put(line, " thread=%" PRIu32, root->thread_serial);
    if (has_frame)
        put(line, " frame=%" PRId32, (int32_t)root->frame);
    if (kind == HPROF_ROOT_THREAD_OBJECT)
        put(line, " trace=%" PRIu32, root->trace_serial);
}

static void describe_class(const struct names *names, const struct hprof_record *record,
                           struct line *line)
{
    const struct named_class *cls = names_find_class(names, record->as.class_dump.id);
    if (cls && cls->has_name)
        put_string(line, names, "name=", cls->name_id);
    else
        put(line, "(no LOAD_CLASS)");
    put(line, " size=%" PRIu32 " fields=%" PRIu32 " statics=%" PRIu32,
        record->as.class_dump.instance_size, record->as.class_dump.fields.count,
        record->as.class_dump.statics.count);
    put_class(line, names, " super=", record->as.class_dump.super_id);
    put(line, " loader=0x%" PRIx64, record->as.class_dump.loader_id);
    if (record->as.class_dump.signers_id)
        put(line, " signers=0x%" PRIx64, record->as.class_dump.signers_id);
    if (record->as.class_dump.domain_id)
        put(line, " domain=0x%" PRIx64, record->as.class_dump.domain_id);
}

static void describe_declaration(const struct names *names, const struct hprof_record *record,
                                 struct line *line)
{
    switch (record->kind) {
    case HPROF_RECORD_UTF8:
        put_text(line, record->as.utf8.text, record->as.utf8.length);
        break;
    case HPROF_RECORD_LOAD_CLASS:
        put(line, "serial=%" PRIu32, record->as.load_class.serial);
        put_string(line, names, " name=", record->as.load_class.name_id);
        break;
    case HPROF_RECORD_FRAME:
        put_string(line, names, "method=", record->as.frame.method_id);
        put_string(line, names, " signature=", record->as.frame.signature_id);
        put_string(line, names, " source=", record->as.frame.source_id);
        put(line, " line=%" PRId32 " class-serial=%" PRIu32, record->as.frame.line,
            record->as.frame.class_serial);
        break;
    case HPROF_RECORD_TRACE:
        put(line, "serial=%" PRIu32 " thread=%" PRIu32 " frames=%" PRIu32, record->as.trace.serial,
            record->as.trace.thread_serial, record->as.trace.count);
        break;
    case HPROF_RECORD_START_THREAD:
        put(line, "serial=%" PRIu32 " trace=%" PRIu32, record->as.start_thread.serial,
            record->as.start_thread.trace_serial);
        put_string(line, names, " name=", record->as.start_thread.name_id);
        put_string(line, names, " group=", record->as.start_thread.group_id);
        break;
    case HPROF_RECORD_UNLOAD_CLASS:
    case HPROF_RECORD_END_THREAD:
        put(line, "serial=%" PRIu32, record->as.serial);
        break;
    case HPROF_RECORD_HEAP_DUMP:
    case HPROF_RECORD_HEAP_DUMP_SEGMENT:
        put(line, "dump=%u", record->dump);
        break;
    case HPROF_RECORD_UNKNOWN:
        put(line, "tag=0x%02x", record->tag);
        break;
    default:
        break;
    }
}

static void clear(struct line *line)
{
    line->text[0] = '\0';
    line->length = 0;
}

void describe_record(const struct names *names, const struct hprof_record *record,
                     struct line *line)
{
    static const char *const severities[] = {"note", "warning", "damage"};
    clear(line);
    switch (record->kind) {
    case HPROF_RECORD_ROOT:
        describe_root(&record->as.root, line);
        break;
    case HPROF_RECORD_CLASS_DUMP:
        describe_class(names, record, line);
        break;
    case HPROF_RECORD_INSTANCE_DUMP:
    case HPROF_RECORD_OBJECT_ARRAY:
        put_class(line, names, "class=", record->as.object.class_id);
        put(line, " %s=%" PRIu32, record->kind == HPROF_RECORD_OBJECT_ARRAY ? "elements" : "bytes",
            record->as.object.count);
        break;
    case HPROF_RECORD_PRIMITIVE_ARRAY:
    case HPROF_RECORD_PRIMITIVE_ARRAY_NODATA:
        put(line, "type=%s elements=%" PRIu32, hprof_type_name(record->as.object.type),
            record->as.object.count);
        break;
    case HPROF_RECORD_HEAP_INFO:
        put(line, "heap=%" PRIu32, record->as.heap_info.heap);
        put_string(line, names, " name=", record->as.heap_info.name_id);
        break;
    case HPROF_RECORD_DEFECT:
        put(line, "%s: %s", severities[record->as.defect.severity], record->as.defect.message);
        break;
    default:
        describe_declaration(names, record, line);
    }
}

struct values {
    const struct names *names;
    value_fn *visit;
    void *context;
    struct line line;
};

static unsigned width_of(const struct values *values, enum hprof_type type)
{
    return type == HPROF_TYPE_OBJECT ? hprof_reader_info(values->names->reader)->id_size
                                     : primitive_width(type);
}

static bool emit(struct values *values, const char *role, const uint8_t *at)
{
    bool more = values->visit(values->context, role, at, values->line.text);
    clear(&values->line);
    return more;
}

static bool list_members(struct values *values, const char *role, struct hprof_members members)
{
    struct hprof_member member;
    for (const uint8_t *at = members.next; hprof_members_next(&members, &member);
         at = members.next) {
        put(&values->line, "%s", hprof_type_name(member.type));
        /* The key of a constant pool entry is its index, and not the id of a name. */
        if (members.key_size == 2)
            put(&values->line, " #%" PRIu64, member.name_id);
        else
            put_string(&values->line, values->names, " ", member.name_id);
        if (members.has_values) {
            put(&values->line, " = ");
            put_value(&values->line, member.type, member.value);
        }
        if (!emit(values, role, at))
            return false;
    }
    return true;
}

static bool list_elements(struct values *values, const char *role, enum hprof_type type,
                          const uint8_t *data, uint64_t count)
{
    for (uint64_t first = 0; first < count; first += ELEMENTS_PER_LINE) {
        put(&values->line, "[%" PRIu64 "]", first);
        for (uint64_t i = first; i < count && i < first + ELEMENTS_PER_LINE; i++) {
            put(&values->line, " ");
            put_value(&values->line, type,
                      hprof_reader_value(values->names->reader, data, type, i));
        }
        if (!emit(values, role, data + first * width_of(values, type)))
            return false;
    }
    return true;
}

/* Bytes that no field of a known class accounts for are listed as they are. */
static bool list_fields(struct values *values, const struct hprof_record *record)
{
    const struct names *names = values->names;
    const uint8_t *at = record->as.object.data, *end = at + record->as.object.count;
    const struct named_class *cls = names_find_class(names, record->as.object.class_id);
    for (unsigned depth = 0; cls && cls->has_fields && at < end && depth < MAX_SUPERCLASSES;
         depth++) {
        struct hprof_members fields = cls->fields;
        for (struct hprof_member field; hprof_members_next(&fields, &field);) {
            if ((size_t)(end - at) < width_of(values, field.type))
                return list_elements(values, "bytes", HPROF_TYPE_BYTE, at, (uint64_t)(end - at));
            put(&values->line, "%s", hprof_type_name(field.type));
            put_string(&values->line, names, " ", field.name_id);
            put(&values->line, " = ");
            put_value(&values->line, field.type,
                      hprof_reader_value(names->reader, at, field.type, 0));
            if (!emit(values, "value", at))
                return false;
            at += width_of(values, field.type);
        }
        cls = names_find_class(names, cls->super_id);
    }
    return list_elements(values, "bytes", HPROF_TYPE_BYTE, at, (uint64_t)(end - at));
}

bool describe_values(const struct names *names, const struct hprof_record *record, value_fn *visit,
                     void *context)
{
    struct values values = {.names = names, .visit = visit, .context = context};
    switch (record->kind) {
    case HPROF_RECORD_CLASS_DUMP:
        if (!list_members(&values, "constant", record->as.class_dump.constants))
            return false;
        if (!list_members(&values, "static", record->as.class_dump.statics))
            return false;
        return list_members(&values, "field", record->as.class_dump.fields);
    case HPROF_RECORD_INSTANCE_DUMP:
        return list_fields(&values, record);
    case HPROF_RECORD_OBJECT_ARRAY:
    case HPROF_RECORD_PRIMITIVE_ARRAY:
        return list_elements(&values, "elements", record->as.object.type, record->as.object.data,
                             record->as.object.count);
    case HPROF_RECORD_TRACE:
        return list_elements(&values, "frames", HPROF_TYPE_OBJECT, record->as.trace.frames,
                             record->as.trace.count);
    default:
        return true;
    }
}
