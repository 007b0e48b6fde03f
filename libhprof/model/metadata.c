#include "heap/scan/notes.h"

#include <ctype.h>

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

static bool file_note(struct hprof_heap *heap, const struct hp_note *note)
{
    struct hp_outline *outline = &heap->outline;
    if (!HP_PUSH(&outline->notes, *note))
        return hp_no_memory(heap);
    if (!strcmp(note->kind, "class"))
        return hp_map_put(&outline->note_of, hp_note_number(note, "id"), outline->notes.count) ||
               hp_no_memory(heap);
    const char *message = hp_note_text(note, "message");
    return strcmp(note->kind, "damage") != 0 ||
           hp_add_defect(heap, hp_note_number(note, "offset"), HPROF_SEVERITY_DAMAGE, "%s",
                         message ? message : "the original of this dump was damaged");
}

bool hp_take_note(struct hprof_heap *heap, const struct hprof_record *record)
{
    bool is_first = record->offset == heap->reader->first_record;
    if (!is_first && !heap->outline.notes.count)
        return true;
    if (!starts_with(record, is_first ? HP_METADATA_PREFIX "producer\t" : HP_METADATA_PREFIX))
        return !is_first || !starts_with(record, HP_METADATA_FAMILY) ||
               hp_add_defect(heap, record->offset, HPROF_SEVERITY_WARNING,
                             "the metadata is of an unknown version and was ignored, so sizes may "
                             "be wrong; use a newer libhprof");
    const uint8_t *text = record->as.utf8.text + strlen(HP_METADATA_PREFIX);
    size_t length = record->as.utf8.length - strlen(HP_METADATA_PREFIX);
    size_t capacity = hprof_text_decode(text, length, HPROF_ENCODING_UTF8, NULL, 0) + 1;
    char *copy = hp_keep(heap, capacity);
    if (!copy)
        return false;
    hprof_text_decode(text, length, HPROF_ENCODING_UTF8, copy, capacity);
    return file_note(heap, &(struct hp_note){copy, split_pairs(copy)});
}

const struct hp_note *hp_next_note(const struct hprof_heap *heap, const struct hp_note *after,
                                   const char *kind)
{
    const struct hp_note *notes = heap->outline.notes.items;
    for (size_t i = after ? (size_t)(after - notes) + 1 : 0; i < heap->outline.notes.count; i++)
        if (!strcmp(notes[i].kind, kind))
            return &notes[i];
    return NULL;
}

const struct hp_note *hp_class_note(const struct hprof_heap *heap, uint64_t class_id)
{
    uint64_t number = hp_map_get(&heap->outline.note_of, class_id);
    return number ? &heap->outline.notes.items[number - 1] : NULL;
}

const char *hp_note_text(const struct hp_note *note, const char *key)
{
    const char *value = note ? note->kind : NULL;
    for (size_t i = 0; note && i < note->pairs; i++) {
        const char *name = value + strlen(value) + 1;
        value = name + strlen(name) + 1;
        if (!strcmp(name, key))
            return value;
    }
    return NULL;
}

uint64_t hp_note_number(const struct hp_note *note, const char *key)
{
    const char *text = hp_note_text(note, key);
    if (!text || !isdigit((unsigned char)*text))
        return HPROF_ABSENT;
    char *end;
    uint64_t number = strtoull(text, &end, text[1] == 'x' ? 16 : 10);
    return *end ? HPROF_ABSENT : number;
}

unsigned hp_note_extras(const struct hp_note *note)
{
    const char *letters = hp_note_text(note, "extras");
    unsigned kinds = 0;
    for (unsigned extra = 0; letters && extra < HP_EXTRA_COUNT; extra++)
        kinds |= strchr(letters, HP_EXTRA_LETTERS[extra]) ? 1u << extra : 0;
    return kinds;
}
