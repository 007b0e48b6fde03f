#include "writer/metadata.h"

#include "base/options.h"

#define MAX_DIGITS 20 /* of a 64-bit number in decimal */

enum form {
    ABSENT,
    TEXT,
    DECIMAL,
    NEGATIVE,
    HEX,
    LIST
};

struct pair {
    const char *key;
    enum form form;
    const char *text;
    uint64_t number; /* for a list, its length */
    hp_list_fn *element;
    void *context;
};

/* A record's length precedes its text, so the text is formatted twice: to measure and to write. */
struct formatter {
    struct hprof_writer *writer; /* null while measuring */
    uint64_t length;
};

static struct pair text_pair(const char *key, const char *text)
{
    return (struct pair){.key = key, .form = text ? TEXT : ABSENT, .text = text};
}

static struct pair number_pair(const char *key, uint64_t number)
{
    return (struct pair){
        .key = key, .form = number == HPROF_ABSENT ? ABSENT : DECIMAL, .number = number};
}

static struct pair list_pair(const char *key, size_t count, hp_list_fn *element, void *context)
{
    return (struct pair){key, count ? LIST : ABSENT, NULL, count, element, context};
}

static void add_bytes(struct formatter *formatter, const char *bytes, size_t length)
{
    formatter->length += length;
    if (formatter->writer)
        hp_put(formatter->writer, bytes, length);
}

static void add(struct formatter *formatter, const char *text)
{
    add_bytes(formatter, text, strlen(text));
}

static void add_number(struct formatter *formatter, const char *prefix, uint64_t number,
                       unsigned base)
{
    char digits[MAX_DIGITS], *first = digits + sizeof digits;
    do
        *--first = "0123456789abcdef"[number % base];
    while (number /= base);
    add(formatter, prefix);
    add_bytes(formatter, first, (size_t)(digits + sizeof digits - first));
}

static void add_escaped(struct formatter *formatter, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "\\\t\n");
        add_bytes(formatter, text, plain);
        text += plain;
        if (*text) {
            add(formatter, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\\\");
            text++;
        }
    }
}

static void add_pair(struct formatter *formatter, const struct pair *pair)
{
    add(formatter, "\t");
    add(formatter, pair->key);
    add(formatter, "=");
    if (pair->form == TEXT)
        add_escaped(formatter, pair->text);
    else if (pair->form == HEX)
        add_number(formatter, "0x", pair->number, 16);
    else if (pair->form == LIST)
        for (size_t i = 0; i < pair->number; i++)
            add_number(formatter, i ? "," : "", pair->element(pair->context, i), 10);
    else
        add_number(formatter, pair->form == NEGATIVE ? "-" : "", pair->number, 10);
}

static void format_record(struct formatter *formatter, const char *kind, const struct pair *pairs,
                          size_t count)
{
    add(formatter, HP_METADATA_PREFIX);
    add(formatter, kind);
    for (size_t i = 0; i < count; i++)
        if (pairs[i].form != ABSENT)
            add_pair(formatter, &pairs[i]);
}

static bool begin_string(struct hprof_writer *writer, uint64_t id, uint64_t length)
{
    if (!hp_begin_declaration(writer, HP_TAG_UTF8, writer->id_size + hp_min(length, UINT32_MAX)))
        return false;
    hp_put_id(writer, id);
    return true;
}

static void write_metadata(struct hprof_writer *writer, const char *kind, const struct pair *pairs,
                           size_t count)
{
    struct formatter measure = {0};
    if (!hp_check_declaring(writer))
        return;
    format_record(&measure, kind, pairs, count);
    if (begin_string(writer, writer->dump->next_string_id++, measure.length))
        format_record(&(struct formatter){.writer = writer}, kind, pairs, count);
}

static bool starts_with(const void *text, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && !memcmp(text, prefix, strlen(prefix));
}

static bool is_kind(const char *text, size_t length, const char *kind)
{
    return starts_with(text, length, kind) &&
           (length == strlen(kind) || text[strlen(kind)] == '\t');
}

void hprof_raw_utf8(struct hprof_writer *writer, uint64_t id, const void *text, size_t length)
{
    if (!hp_check_declaring(writer) || !begin_string(writer, id, length))
        return;
    if (!starts_with(text, length, HP_METADATA_FAMILY)) {
        hp_put(writer, text, length);
        return;
    }
    size_t family = strlen(HP_METADATA_FAMILY);
    hp_put(writer, text, family - 1);
    hp_put(writer, ";", 1);
    hp_put(writer, (const char *)text + family, length - family);
}

uint64_t hp_write_string(struct hprof_writer *writer, const char *text)
{
    uint64_t id = writer->dump->next_string_id++;
    hprof_raw_utf8(writer, id, text, strlen(text));
    return id;
}

uint32_t hp_load_class(struct hprof_writer *writer, uint64_t id, const char *name)
{
    uint32_t serial = ++writer->dump->class_count;
    hprof_raw_load_class(writer, serial, id, HP_EMPTY_TRACE, hp_write_string(writer, name));
    return serial;
}

void hprof_raw_metadata(struct hprof_writer *writer, const void *text, size_t length)
{
    if (!hp_check_declaring(writer))
        return;
    if (!starts_with(text, length, HP_METADATA_FAMILY) ||
        is_kind(text, length, HP_METADATA_PREFIX "producer") ||
        is_kind(text, length, HP_METADATA_PREFIX "layout"))
        hp_misuse(writer, "metadata lacks its prefix, or is of a kind that comes from the options",
                  NULL);
    else if (begin_string(writer, writer->dump->next_string_id++, length))
        hp_put(writer, text, length);
}

void hp_write_producer(struct hprof_writer *writer)
{
    const struct hprof_writer_options *options = &writer->dump->options;
    struct pair pairs[] = {text_pair("name", options->producer ? options->producer : "libhprof"),
                           text_pair("sizes", options->classic_sizes ? "classic" : NULL),
                           text_pair("origin", options->origin)};
    write_metadata(writer, "producer", pairs, HP_COUNT(pairs));
}

static uint32_t array_base(void *vm, size_t index)
{
    size_t type = index ? HPROF_TYPE_BOOLEAN + index - 1 : HPROF_TYPE_OBJECT;
    return ((const struct hprof_vm_layout *)vm)->array_base[type];
}

void hp_write_layout(struct hprof_writer *writer)
{
    struct hprof_vm_layout *vm = &writer->dump->vm;
    struct pair pairs[] = {
        number_pair("header", vm->header),
        number_pair("reference", vm->reference),
        number_pair("alignment", vm->alignment),
        number_pair("padding", vm->contended_padding),
        text_pair("rules", hprof_field_rules_name(vm->field_rules)),
        list_pair("bases", 1 + HPROF_TYPE_LIMIT - HPROF_TYPE_BOOLEAN, array_base, vm)};
    write_metadata(writer, "layout", pairs, HP_COUNT(pairs));
}

void hp_write_class_metadata(struct hprof_writer *writer, const struct hprof_class_note *metadata,
                             hp_list_fn *offset, void *context)
{
    char letters[HP_EXTRA_COUNT + 1] = "";
    for (unsigned extra = 0, count = 0; extra < HP_EXTRA_COUNT; extra++)
        if (metadata->extras >> extra & 1)
            letters[count++] = HP_EXTRA_LETTERS[extra];
    bool has_size =
        (writer->dump->options.classic_sizes || metadata->stand_in) && metadata->instance_size;
    struct pair pairs[] = {
        {.key = "id", .form = HEX, .number = metadata->id},
        text_pair("source", metadata->source ? hprof_size_source_name(metadata->source) : NULL),
        number_pair("size", has_size ? metadata->instance_size : HPROF_ABSENT),
        number_pair("mirror", metadata->mirror_size ? metadata->mirror_size : HPROF_ABSENT),
        text_pair("extras", *letters ? letters : NULL),
        list_pair("offsets", metadata->offset_count, offset, context),
        text_pair("helper", metadata->helper ? "1" : NULL),
        text_pair("standin", metadata->stand_in ? "1" : NULL)};
    /* The record is left out if it would hold nothing but the id. */
    for (size_t i = 1; i < HP_COUNT(pairs); i++) {
        if (pairs[i].form != ABSENT) {
            write_metadata(writer, "class", pairs, HP_COUNT(pairs));
            return;
        }
    }
}

static uint32_t listed_offset(void *metadata, size_t index)
{
    return ((const struct hprof_class_note *)metadata)->offsets[index];
}

void hprof_raw_class_note(struct hprof_writer *writer, const struct hprof_class_note *metadata)
{
    struct hprof_class_note ours;
    if (!hp_check_declaring(writer))
        return;
    if (!metadata || !hp_options_copy(&ours, sizeof ours, metadata)) {
        hp_misuse(writer, HP_BAD_OPTIONS, NULL);
    } else if (!hprof_size_source_name(ours.source) || ours.extras >> HP_EXTRA_COUNT) {
        hp_misuse(writer, "a class's metadata has an unknown size source or extra", NULL);
    } else {
        ours.offset_count = ours.offsets ? ours.offset_count : 0;
        hp_write_class_metadata(writer, &ours, listed_offset, &ours);
    }
}

static bool check_name(struct hprof_writer *writer, const char *name)
{
    if (!hp_check_declaring(writer))
        return false;
    if (!name)
        return hp_misuse(writer, "a category or counter needs a name", NULL);
    return true;
}

void hprof_raw_damage(struct hprof_writer *writer, uint64_t offset, const char *message)
{
    struct pair pairs[] = {number_pair("offset", offset),
                           text_pair("message", message ? message : "")};
    write_metadata(writer, "damage", pairs, HP_COUNT(pairs));
}

void hprof_write_native(struct hprof_writer *writer, const char *category, uint64_t reserved,
                        uint64_t committed, uint64_t peak)
{
    struct pair pairs[] = {text_pair("category", category), number_pair("reserved", reserved),
                           number_pair("committed", committed), number_pair("peak", peak)};
    if (check_name(writer, category))
        write_metadata(writer, "native", pairs, HP_COUNT(pairs));
}

void hprof_write_counter(struct hprof_writer *writer, const char *name, int64_t value,
                         const char *unit, const char *group)
{
    struct pair pairs[] = {text_pair("name", name),
                           {.key = "value",
                            .form = value < 0 ? NEGATIVE : DECIMAL,
                            .number = value < 0 ? -(uint64_t)value : (uint64_t)value},
                           text_pair("unit", unit),
                           text_pair("group", group)};
    if (check_name(writer, name))
        write_metadata(writer, "counter", pairs, HP_COUNT(pairs));
}

void hprof_write_references(struct hprof_writer *writer, enum hprof_processed_kind kind,
                            uint64_t processed, uint64_t nanoseconds)
{
    static const char *const kinds[] = {"soft", "weak", "final", "phantom"};
    if (!hp_check_declaring(writer))
        return;
    if ((unsigned)kind >= HP_COUNT(kinds)) {
        hp_misuse(writer, "the kind of reference is not a value of enum hprof_processed_kind",
                  NULL);
        return;
    }
    struct pair pairs[] = {text_pair("kind", kinds[kind]), number_pair("processed", processed),
                           number_pair("nanoseconds", nanoseconds)};
    write_metadata(writer, "references", pairs, HP_COUNT(pairs));
}

void hprof_write_process(struct hprof_writer *writer, uint64_t resident, uint64_t limit,
                         const char *command, enum hprof_tracking tracking)
{
    struct pair pairs[] = {number_pair("resident", resident), number_pair("limit", limit),
                           text_pair("command", command),
                           text_pair("tracking", tracking == HPROF_TRACKING_ON    ? "on"
                                                 : tracking == HPROF_TRACKING_OFF ? "off"
                                                                                  : NULL)};
    write_metadata(writer, "process", pairs, HP_COUNT(pairs));
}
