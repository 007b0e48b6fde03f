#include "model/metadata.h"

#include "model/defects.h"

#include <ctype.h>

struct hp_metadata {
    HP_LIST(struct hp_metadata_record) records; /* The first is of the kind "producer". */
    struct hp_map by_class; /* It leads from a class id to 1 + an index in `records`. */
};

bool hp_metadata_create(struct hprof_heap *heap)
{
    heap->metadata = hp_heap_alloc(heap, sizeof *heap->metadata);
    return heap->metadata;
}

void hp_metadata_free(struct hp_metadata *metadata)
{
    if (!metadata)
        return;
    free(metadata->records.items);
    hp_map_free(&metadata->by_class);
}

bool hp_has_metadata(const struct hprof_heap *heap)
{
    return heap->metadata->records.count;
}

static bool starts_with(const struct hprof_record *record, const char *prefix)
{
    return record->as.utf8.length >= strlen(prefix) &&
           !memcmp(record->as.utf8.text, prefix, strlen(prefix));
}

static char unescaped(char letter)
{
    return (char)(letter == 't' ? '\t' : letter == 'n' ? '\n' : letter);
}

/* Ends the kind and each key and value with a NUL, in place. Returns the number of pairs. */
static size_t split_pairs(char *text)
{
    size_t pairs = 0;
    char *out = text + strcspn(text, "\t");
    for (const char *in = out; *in;) {
        size_t key = strcspn(++in, "=\t");
        if (in[key] != '=') {
            in += key;
            continue;
        }
        *out++ = '\0';
        memmove(out, in, key);
        out += key;
        *out++ = '\0';
        for (in += key + 1; *in && *in != '\t'; in++)
            *out++ = (char)(*in == '\\' && in[1] ? unescaped(*++in) : *in);
        pairs++;
    }
    *out = '\0';
    return pairs;
}

static bool add_record(struct hprof_heap *heap, const struct hp_metadata_record *record)
{
    struct hp_metadata *metadata = heap->metadata;
    if (!HP_PUSH(&metadata->records, *record))
        return hp_no_memory(heap);
    if (!strcmp(record->kind, "class")) {
        uint64_t id = hp_metadata_number(record, "id");
        return hp_map_put(&metadata->by_class, id, metadata->records.count) || hp_no_memory(heap);
    }
    if (strcmp(record->kind, "damage") != 0)
        return true;
    const char *message = hp_metadata_text(record, "message");
    return hp_add_defect(heap, hp_metadata_number(record, "offset"), HPROF_SEVERITY_DAMAGE, "%s",
                         message ? message : "the original of this dump was damaged");
}

static bool parse(struct hprof_heap *heap, const struct hprof_record *utf8)
{
    const uint8_t *text = utf8->as.utf8.text + strlen(HP_METADATA_PREFIX);
    size_t length = utf8->as.utf8.length - strlen(HP_METADATA_PREFIX);
    size_t capacity = hprof_text_decode(text, length, HPROF_ENCODING_UTF8, NULL, 0) + 1;
    char *copy = hp_heap_alloc(heap, capacity);
    if (!copy)
        return false;
    hprof_text_decode(text, length, HPROF_ENCODING_UTF8, copy, capacity);
    struct hp_metadata_record record = {.kind = copy,
                                        .pairs = split_pairs(copy),
                                        .raw = (const char *)utf8->as.utf8.text,
                                        .raw_length = utf8->as.utf8.length};
    return add_record(heap, &record);
}

bool hp_is_metadata(const struct hprof_heap *heap, const struct hprof_record *utf8)
{
    return hp_has_metadata(heap) && starts_with(utf8, HP_METADATA_PREFIX);
}

bool hp_metadata_add(struct hprof_heap *heap, const struct hprof_record *utf8)
{
    if (utf8->offset != heap->file.reader->first_record)
        return !hp_is_metadata(heap, utf8) || parse(heap, utf8);
    if (starts_with(utf8, HP_METADATA_PREFIX "producer\t"))
        return parse(heap, utf8);
    if (!starts_with(utf8, HP_METADATA_FAMILY))
        return true;
    return hp_add_defect(heap, utf8->offset, HPROF_SEVERITY_WARNING,
                         "the metadata is of an unknown version and was ignored, so sizes may "
                         "be wrong; use a newer libhprof");
}

const struct hp_metadata_record *hp_metadata_next(const struct hprof_heap *heap,
                                                  const struct hp_metadata_record *after,
                                                  const char *kind)
{
    const struct hp_metadata_record *records = heap->metadata->records.items;
    size_t first = after ? (size_t)(after - records) + 1 : 0;
    for (size_t i = first; i < heap->metadata->records.count; i++)
        if (!kind || !strcmp(records[i].kind, kind))
            return &records[i];
    return NULL;
}

const struct hp_metadata_record *hp_class_metadata(const struct hprof_heap *heap, uint64_t class_id)
{
    uint64_t number = hp_map_get(&heap->metadata->by_class, class_id);
    return number ? &heap->metadata->records.items[number - 1] : NULL;
}

size_t hp_metadata_copy_without(const struct hp_metadata_record *record, const char *key, char *out)
{
    const char *end = record->raw + record->raw_length;
    size_t key_length = strlen(key), used = 0;
    /* The first piece is the prefix with the kind. Each later one is a pair with its tab. */
    for (const char *piece = record->raw, *next; piece < end; piece = next) {
        next = memchr(piece + 1, '\t', (size_t)(end - piece - 1));
        next = next ? next : end;
        size_t length = (size_t)(next - piece);
        bool has_key = *piece == '\t' && length > key_length + 1 &&
                       !memcmp(piece + 1, key, key_length) && piece[key_length + 1] == '=';
        if (has_key)
            continue;
        memcpy(out + used, piece, length);
        used += length;
    }
    return used;
}

const char *hp_metadata_text(const struct hp_metadata_record *record, const char *key)
{
    const char *value = record ? record->kind : NULL;
    for (size_t i = 0; record && i < record->pairs; i++) {
        const char *name = value + strlen(value) + 1;
        value = name + strlen(name) + 1;
        if (!strcmp(name, key))
            return value;
    }
    return NULL;
}

uint64_t hp_metadata_number(const struct hp_metadata_record *record, const char *key)
{
    const char *text = hp_metadata_text(record, key);
    if (!text || !isdigit((unsigned char)*text))
        return HPROF_ABSENT;
    char *end;
    uint64_t number = strtoull(text, &end, text[1] == 'x' ? 16 : 10);
    return *end ? HPROF_ABSENT : number;
}

unsigned hp_metadata_extras(const struct hp_metadata_record *record)
{
    const char *letters = hp_metadata_text(record, "extras");
    unsigned kinds = 0;
    for (unsigned extra = 0; letters && extra < HP_EXTRA_COUNT; extra++)
        kinds |= strchr(letters, HP_EXTRA_LETTERS[extra]) ? 1u << extra : 0;
    return kinds;
}

bool hp_take_number(const char **list, uint32_t *number)
{
    if (!*list || !isdigit((unsigned char)**list))
        return false;
    char *end;
    *number = (uint32_t)hp_min(strtoull(*list, &end, 10), UINT32_MAX);
    *list = *end == ',' ? end + 1 : NULL;
    return true;
}
