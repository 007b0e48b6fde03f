#include "model/names.h"

#include "reader/framing.h"

#define MAX_DIMENSIONS 255
#define BATCH_ENTRIES 512
/* A name of at most this length takes less memory than the rest of its class. */
#define MAX_UNSHARED_NAME 256

/* A map that is filled in batches, so that the misses of a batch overlap. */
struct batched_map {
    struct hp_map map;
    size_t pending_count;
    struct hp_map_entry pending[BATCH_ENTRIES];
};

struct hp_names {
    struct hp_backing backing;
    struct batched_map offsets; /* It leads from a string's id to its record. */
    HP_BACKED_LIST(struct hp_class_load) loads;
    struct batched_map load_of; /* It leads from a class id to 1 + an index in `loads`. */
    struct hp_map decoded, decoded_as_class; /* They lead from a string's id to its C string. */
};

bool hp_names_create(struct hprof_heap *heap)
{
    struct hp_names *names = heap->names = hp_heap_alloc(heap, sizeof *names);
    if (!names)
        return false;
    names->backing = hp_heap_backing(heap);
    names->offsets.map.backing = names->load_of.map.backing = names->backing;
    names->decoded.backing = names->decoded_as_class.backing = names->backing;
    return true;
}

void hp_names_free(struct hp_names *names)
{
    if (!names)
        return;
    hp_array_free(names->backing.store, &names->loads.memory);
    hp_map_free(&names->offsets.map);
    hp_map_free(&names->load_of.map);
    hp_map_free(&names->decoded);
    hp_map_free(&names->decoded_as_class);
}

static bool flush(struct hprof_heap *heap, struct batched_map *batch)
{
    size_t count = batch->pending_count;
    batch->pending_count = 0;
    return hp_map_put_all(&batch->map, batch->pending, count) || hp_no_memory(heap);
}

static bool put(struct hprof_heap *heap, struct batched_map *batch, uint64_t key, uint64_t value)
{
    batch->pending[batch->pending_count++] = (struct hp_map_entry){key, value};
    return batch->pending_count < BATCH_ENTRIES || flush(heap, batch);
}

bool hp_names_add_string(struct hprof_heap *heap, uint64_t id, uint64_t offset)
{
    return put(heap, &heap->names->offsets, id, offset);
}

bool hp_names_add_class(struct hprof_heap *heap, struct hp_class_load load)
{
    struct hp_names *names = heap->names;
    if (!HP_BACKED_PUSH(names->backing, &names->loads, load))
        return false;
    return put(heap, &names->load_of, load.id, names->loads.count);
}

bool hp_names_flush(struct hprof_heap *heap)
{
    return flush(heap, &heap->names->offsets) && flush(heap, &heap->names->load_of);
}

uint64_t hp_string_offset(const struct hprof_heap *heap, uint64_t string_id)
{
    return hp_map_get(&heap->names->offsets.map, string_id);
}

static bool find_string(const struct hprof_heap *heap, uint64_t id, struct hprof_record *record)
{
    uint64_t offset = hp_string_offset(heap, id);
    if (offset)
        hp_frame_decode(heap->file.bytes + offset, heap->file.id_size, record);
    return offset;
}

static const char *decode(struct hprof_heap *heap, const struct hprof_record *record, bool is_class)
{
    char text[HP_NAME_SIZE], source_name[HP_NAME_SIZE];
    hprof_text_decode(record->as.utf8.text, hp_min(record->as.utf8.length, 2 * sizeof text),
                      HPROF_ENCODING_UTF8, text, sizeof text - 2 * MAX_DIMENSIONS);
    if (is_class)
        hp_class_source_name(text, source_name);
    return hp_heap_strdup(heap, is_class ? source_name : text);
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
    name = decode(heap, &record, is_class);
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

const char *hp_class_name_at(struct hprof_heap *heap, uint64_t offset)
{
    struct hprof_record record;
    hp_frame_decode(heap->file.bytes + offset, heap->file.id_size, &record);
    if (record.as.utf8.length > MAX_UNSHARED_NAME)
        return hp_class_name(heap, record.as.utf8.id, "");
    return decode(heap, &record, true);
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
    uint64_t number = hp_map_get(&heap->names->load_of.map, class_id);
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
