#include "heap/scan/names.h"

#include "reader/framing.h"

#include <stdio.h>

#define MAX_DIMENSIONS 255

static bool find_string(const struct hprof_heap *heap, uint64_t id, struct hprof_record *record)
{
    uint64_t offset = hp_map_get(&heap->outline.strings, id);
    if (offset)
        hp_frame_decode(heap->bytes + offset, heap->id_size, record);
    return offset;
}

static const char *remember(struct hprof_heap *heap, uint64_t id, const char *missing,
                            bool is_class)
{
    struct hp_map *memory = is_class ? &heap->class_names : &heap->texts;
    const char *known = hp_map_pointer(memory, id);
    struct hprof_record record;
    if (known || !find_string(heap, id, &record))
        return known ? known : missing;
    char text[HP_NAME_SIZE], spelled[HP_NAME_SIZE];
    hprof_text_decode(record.as.utf8.text, hp_min(record.as.utf8.length, 2 * sizeof text),
                      HPROF_ENCODING_UTF8, text, sizeof text - 2 * MAX_DIMENSIONS);
    if (is_class)
        hp_spell_class(text, spelled);
    known = hp_keep_text(heap, is_class ? spelled : text);
    return known && (hp_map_put(memory, id, (uintptr_t)known) || hp_no_memory(heap)) ? known : NULL;
}

const char *hp_text(struct hprof_heap *heap, uint64_t string_id, const char *missing)
{
    return remember(heap, string_id, missing, false);
}

const char *hp_class_name(struct hprof_heap *heap, uint64_t string_id, const char *missing)
{
    return remember(heap, string_id, missing, true);
}

bool hp_text_is(const struct hprof_heap *heap, uint64_t string_id, const char *text)
{
    struct hprof_record record;
    return find_string(heap, string_id, &record) && record.as.utf8.length == strlen(text) &&
           !memcmp(record.as.utf8.text, text, record.as.utf8.length);
}

bool hp_text_begins(const struct hprof_heap *heap, uint64_t string_id, const char *prefix)
{
    struct hprof_record record;
    return find_string(heap, string_id, &record) && record.as.utf8.length >= strlen(prefix) &&
           !memcmp(record.as.utf8.text, prefix, strlen(prefix));
}

uint64_t hp_class_name_id(const struct hprof_heap *heap, uint64_t class_id)
{
    uint64_t number = hp_map_get(&heap->outline.load_of, class_id);
    return number ? heap->outline.loads.items[number - 1].name_id : HPROF_ABSENT;
}

void hp_spell_class(const char *name, char out[HP_NAME_SIZE])
{
    static const char letters[] = "ZCFDBSIJ";
    size_t dimensions = strspn(name, "[");
    const char *element = name + dimensions;
    size_t length = strlen(element);
    const char *letter = dimensions && length == 1 ? strchr(letters, *element) : NULL;
    bool is_descriptor = length > 2 && *element == 'L' && element[length - 1] == ';';
    if (dimensions > MAX_DIMENSIONS || (!letter && !is_descriptor)) {
        dimensions = 0;
        element = name;
        length = strlen(name);
    } else if (letter) {
        element = hprof_type_name((enum hprof_type)(HPROF_TYPE_BOOLEAN + (letter - letters)));
        length = strlen(element);
    } else {
        element++;
        length -= 2;
    }
    length = hp_min(length, HP_NAME_SIZE - 1 - 2 * dimensions);
    for (size_t i = 0; i < length; i++)
        *out++ = (char)(element[i] == '/' ? '.' : element[i]);
    for (*out = '\0'; dimensions; dimensions--)
        out = stpcpy(out, "[]");
}
