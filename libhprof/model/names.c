#include "model/names.h"

#include "reader/framing.h"

#define MAX_DIMENSIONS 255

struct hp_names {
    HP_LIST(struct hp_map_entry) pending; /* These strings are not in `offsets` yet. */
    struct hp_map offsets;                /* It leads from a string's id to its record. */
    HP_LIST(struct hp_class_load) loads;
    struct hp_map load_of; /* It leads from a class id to 1 + an index in `loads`. */
    struct hp_map decoded, decoded_as_class; /* They lead from a string's id to its C string. */
};

bool hp_names_create(struct hprof_heap *heap)
{
    heap->names = hp_heap_alloc(heap, sizeof *heap->names);
    return heap->names;
}

void hp_names_free(struct hp_names *names)
{
    if (!names)
        return;
    free(names->pending.items);
    free(names->loads.items);
    hp_map_free(&names->offsets);
    hp_map_free(&names->load_of);
    hp_map_free(&names->decoded);
    hp_map_free(&names->decoded_as_class);
}

bool hp_names_add_string(struct hprof_heap *heap, uint64_t id, uint64_t offset)
{
    return HP_PUSH(&heap->names->pending, (struct hp_map_entry){id, offset}) || hp_no_memory(heap);
}

bool hp_names_add_class(struct hprof_heap *heap, struct hp_class_load load)
{
    struct hp_names *names = heap->names;
    if (!HP_PUSH(&names->loads, load))
        return hp_no_memory(heap);
    return hp_map_put(&names->load_of, load.id, names->loads.count) || hp_no_memory(heap);
}

bool hp_names_finish(struct hprof_heap *heap)
{
    struct hp_names *names = heap->names;
    bool ok = hp_map_put_all(&names->offsets, names->pending.items, names->pending.count);
    free(names->pending.items);
    names->pending.items = NULL;
    return ok || hp_no_memory(heap);
}

uint64_t hp_string_offset(const struct hprof_heap *heap, uint64_t string_id)
{
    return hp_map_get(&heap->names->offsets, string_id);
}

static bool find_string(const struct hprof_heap *heap, uint64_t id, struct hprof_record *record)
{
    uint64_t offset = hp_string_offset(heap, id);
    if (offset)
        hp_frame_decode(heap->file.bytes + offset, heap->file.id_size, record);
    return offset;
}

static const char *decode_once(struct hprof_heap *heap, uint64_t id, const char *missing,
                               bool is_class)
{
    struct hp_map *cache = is_class ? &heap->names->decoded_as_class : &heap->names->decoded;
    const char *name = hp_map_pointer(cache, id);
    if (name)
        return name;
    struct hprof_record record;
    if (!find_string(heap, id, &record))
        return missing;
    char text[HP_NAME_SIZE], source_name[HP_NAME_SIZE];
    hprof_text_decode(record.as.utf8.text, hp_min(record.as.utf8.length, 2 * sizeof text),
                      HPROF_ENCODING_UTF8, text, sizeof text - 2 * MAX_DIMENSIONS);
    if (is_class)
        hp_class_source_name(text, source_name);
    name = hp_heap_strdup(heap, is_class ? source_name : text);
    if (!name)
        return NULL;
    return hp_map_put(cache, id, (uintptr_t)name) || hp_no_memory(heap) ? name : NULL;
}

const char *hp_name(struct hprof_heap *heap, uint64_t string_id, const char *missing)
{
    return decode_once(heap, string_id, missing, false);
}

const char *hp_class_name(struct hprof_heap *heap, uint64_t string_id, const char *missing)
{
    return decode_once(heap, string_id, missing, true);
}

bool hp_name_is(const struct hprof_heap *heap, uint64_t string_id, const char *text)
{
    struct hprof_record record;
    return find_string(heap, string_id, &record) && record.as.utf8.length == strlen(text) &&
           !memcmp(record.as.utf8.text, text, record.as.utf8.length);
}

bool hp_name_begins(const struct hprof_heap *heap, uint64_t string_id, const char *prefix)
{
    struct hprof_record record;
    return find_string(heap, string_id, &record) && record.as.utf8.length >= strlen(prefix) &&
           !memcmp(record.as.utf8.text, prefix, strlen(prefix));
}

uint64_t hp_class_name_id(const struct hprof_heap *heap, uint64_t class_id)
{
    uint64_t number = hp_map_get(&heap->names->load_of, class_id);
    return number ? heap->names->loads.items[number - 1].name_id : HPROF_ABSENT;
}

const struct hp_class_load *hp_class_loads(const struct hprof_heap *heap, size_t *count)
{
    *count = heap->names->loads.count;
    return heap->names->loads.items;
}

void hp_class_source_name(const char *name, char out[HP_NAME_SIZE])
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
