#include "java/label.h"

#include "index/offsets.h"
#include "java/collection.h"
#include "model/vm_names.h"

#include <inttypes.h>

#define PREVIEW_ENTRIES 3
#define PREVIEW_STEPS 4096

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

static bool scalar_or_null(const struct hprof_heap *heap, uint64_t id, char out[HP_SHORT_TEXT_SIZE])
{
    struct hp_object object;
    if (id)
        return hp_object_with_id(heap, id, &object) && hp_scalar_text(heap, &object, out);
    hp_primitive_text(HPROF_TYPE_OBJECT, 0, out);
    return true;
}

/* Lists the first entries, up to one that is not a scalar. Returns how many it listed. */
static uint64_t preview_entries(const struct hprof_heap *heap, struct hp_entry_cursor *entries,
                                char out[HP_LABEL_SIZE])
{
    uint64_t shown = 0;
    *out = '\0';
    for (struct hp_entry entry; shown < PREVIEW_ENTRIES && hp_entries_next(entries, &entry);) {
        char key[HP_SHORT_TEXT_SIZE] = "", value[HP_SHORT_TEXT_SIZE];
        if (entry.has_key && !scalar_or_null(heap, entry.key, key))
            break;
        if (!scalar_or_null(heap, entry.value, value))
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
        return true;
    }
    return label_by_name(heap, object, out) || label_collection(heap, object, out);
}
