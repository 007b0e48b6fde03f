#include "java/label.h"

#include "index/offsets.h"
#include "java/collection.h"
#include "java/values/heap_buffers.h"
#include "java/values/values.h"
#include "model/vm_names.h"

#include <inttypes.h>

#define PREVIEW_ENTRIES 3
#define PREVIEW_STEPS 4096
#define PREVIEW_TEXT_BYTES 128
#define PREVIEW_HEX_BYTES 16

/* An instance of one of these classes is labelled with the text in a field. */
static const struct {
    const char *declared_by, *field;
} named_classes[] = {
    {HP_THREAD_CLASS, "name"},
    {"java.lang.ClassLoader", "name"},
};

/* Other runtimes write their numbers as text tails too, and those are not quoted. */
static bool is_number(const struct hp_object *object, const char *text)
{
    if (!object->extras.tails[HP_EXTRA_TEXT].data || strcasestr(object->cls->public.name, "str"))
        return false;
    char *end;
    (void)strtod(text, &end);
    return end > text && !*end;
}

bool hp_scalar_text(const struct hprof_heap *heap, const struct hp_object *object,
                    char out[HP_SHORT_TEXT_SIZE])
{
    char text[HP_SHORT_TEXT_SIZE - 2]; /* This leaves room for the quotes. */
    enum hprof_type type;
    uint64_t bits;
    *out = '\0';
    if (object->as_class)
        hp_append(out, HP_SHORT_TEXT_SIZE, "class %s", object->as_class->public.name);
    else if (hp_object_text(heap, object, text, sizeof text))
        hp_append(out, HP_SHORT_TEXT_SIZE, is_number(object, text) ? "%s" : "\"%s\"", text);
    else if (hp_unbox(heap, object, &type, &bits))
        hp_primitive_text(type, bits, out);
    else
        return hp_enum_name(heap, object, out, HP_SHORT_TEXT_SIZE);
    return true;
}

/* A byte[] is left out, because telling whether all of it is text takes a pass over it. */
static bool label_value(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                        size_t capacity)
{
    struct hp_text text = {.out = out, .capacity = capacity};
    if (object->cls->public.element_type || !hp_value_text(heap, object, &text))
        return false;
    if (hp_text_is_cut(&text))
        hp_end_with_ellipsis(out, capacity);
    return true;
}

/* Appends the first bytes, as text in quotes or else in hex. */
static void preview_bytes(const uint8_t *bytes, size_t count, char out[HP_LABEL_SIZE])
{
    if (!count)
        return;
    char preview[HP_SHORT_TEXT_SIZE];
    struct hp_string string;
    size_t examined = hp_min(count, PREVIEW_TEXT_BYTES);
    if (hp_bytes_as_string(bytes, examined, examined < count, &string)) {
        hp_string_text(&string, preview, sizeof preview);
        hp_append(out, HP_LABEL_SIZE, " \"%s\"", preview);
        return;
    }
    struct hp_text text = {.out = preview, .capacity = sizeof preview};
    hp_text_hex(&text, bytes, hp_min(count, PREVIEW_HEX_BYTES));
    hp_append(out, HP_LABEL_SIZE, " %s%s", preview, count > PREVIEW_HEX_BYTES ? HP_ELLIPSIS : "");
}

static bool value_or_null(const struct hprof_heap *heap, uint64_t id, char out[HP_SHORT_TEXT_SIZE])
{
    struct hp_object object;
    if (!id) {
        hp_primitive_text(HPROF_TYPE_OBJECT, 0, out);
        return true;
    }
    if (!hp_object_with_id(heap, id, &object))
        return false;
    return hp_scalar_text(heap, &object, out) ||
           label_value(heap, &object, out, HP_SHORT_TEXT_SIZE);
}

/* Lists the first entries, up to one that is not a value. Returns how many it listed. */
static uint64_t preview_entries(const struct hprof_heap *heap, struct hp_entry_cursor *entries,
                                char out[HP_LABEL_SIZE])
{
    uint64_t shown = 0;
    *out = '\0';
    for (struct hp_entry entry; shown < PREVIEW_ENTRIES && hp_entries_next(entries, &entry);) {
        char key[HP_SHORT_TEXT_SIZE] = "", value[HP_SHORT_TEXT_SIZE];
        if (entry.has_key && !value_or_null(heap, entry.key, key))
            break;
        if (!value_or_null(heap, entry.value, value))
            break;
        hp_append(out, HP_LABEL_SIZE, "%s%s%s%s", shown ? ", " : "", key, entry.has_key ? "=" : "",
                  value);
        shown++;
    }
    return shown;
}

static bool label_collection(const struct hprof_heap *heap, const struct hp_object *object,
                             char out[HP_LABEL_SIZE])
{
    struct hp_entry_cursor entries;
    if (!hp_entries_begin(&entries, heap, object, PREVIEW_STEPS))
        return false;
    char preview[HP_LABEL_SIZE];
    uint64_t shown = preview_entries(heap, &entries, preview);
    uint64_t size = hp_collection_size(heap, object);
    if (size != HPROF_ABSENT)
        hp_append(out, HP_LABEL_SIZE, "size %" PRIu64 "%s", size, shown ? " " : "");
    if (shown)
        hp_append(out, HP_LABEL_SIZE, "{%s%s}", preview, size > shown ? ", " HP_ELLIPSIS : "");
    return *out;
}

static bool label_by_name(const struct hprof_heap *heap, const struct hp_object *object,
                          char out[HP_LABEL_SIZE])
{
    char name[HP_SHORT_TEXT_SIZE];
    for (size_t i = 0; i < HP_COUNT(named_classes); i++) {
        struct hp_slot slot =
            hp_class_slot(object->cls, named_classes[i].declared_by, named_classes[i].field);
        if (hp_slot_text(heap, object, slot, name, sizeof name)) {
            hp_append(out, HP_LABEL_SIZE, "\"%s\"", name);
            return true;
        }
    }
    return false;
}

bool hp_label(const struct hprof_heap *heap, const struct hp_object *object,
              char out[HP_LABEL_SIZE])
{
    *out = '\0';
    if (object->as_class)
        return false;
    if (hp_scalar_text(heap, object, out))
        return true;
    if (object->cls->public.element_type) {
        hp_append(out, HP_LABEL_SIZE, "length %" PRIu32, object->count);
        bool has_bytes = object->data && !heap->file.redacted;
        if (has_bytes && object->cls->public.element_type == HPROF_TYPE_BYTE)
            preview_bytes(object->data, object->count, out);
        return true;
    }
    if (label_value(heap, object, out, HP_LABEL_SIZE)) {
        const uint8_t *bytes;
        size_t count;
        if (hp_buffer_bytes(object, &bytes, &count))
            preview_bytes(bytes, count, out);
        return true;
    }
    return label_by_name(heap, object, out) || label_collection(heap, object, out);
}
