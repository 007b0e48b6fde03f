#include "java/value.h"

#include "index/offsets.h"
#include "java/collection.h"
#include "model/metadata.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define ELLIPSIS "..."
#define PREVIEW_ENTRIES 3
#define PREVIEW_STEPS 4096

static void end_with_ellipsis(char *out, size_t capacity)
{
    size_t length = hp_min(strlen(out), capacity - sizeof ELLIPSIS);
    while (length && (out[length] & 0xc0) == 0x80)
        length--;
    memcpy(out + length, ELLIPSIS, sizeof ELLIPSIS);
}

void hp_append(char *out, size_t capacity, const char *format, ...)
{
    size_t length = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(out + length, capacity - length, format, arguments);
    va_end(arguments);
    if ((size_t)added >= capacity - length)
        end_with_ellipsis(out, capacity);
}

/* ---- Strings ---- */

static bool java_string_of(const struct hprof_heap *heap, const struct hp_object *object,
                           struct hp_string *string)
{
    struct hp_object array;
    if (!hp_object_follow(heap, object, "value", &array) || !array.data)
        return false;
    enum hprof_type type = array.cls->public.element_type;
    uint64_t coder = 0, offset = 0, count = UINT32_MAX;
    hp_object_field(heap, object, "coder", &coder);
    /* ART's count holds a flag too; it has no offset, and its arrays are exact. */
    if (hp_object_field(heap, object, "offset", &offset) || object->cls->depth > 1)
        hp_object_field(heap, object, "count", &count);
    unsigned width = type == HPROF_TYPE_CHAR || coder ? 2 : 1;
    uint64_t length = type == HPROF_TYPE_CHAR ? array.count : array.count / width;
    offset = hp_min(offset, length);
    *string =
        (struct hp_string){array.data + offset * width, hp_min(count, length - offset) * width,
                           type == HPROF_TYPE_CHAR ? HPROF_ENCODING_UTF16_BE
                           : coder                 ? heap->file.utf16
                                                   : HPROF_ENCODING_LATIN1};
    return type == HPROF_TYPE_CHAR || type == HPROF_TYPE_BYTE;
}

bool hp_string_of(const struct hprof_heap *heap, const struct hp_object *object,
                  struct hp_string *string)
{
    const struct hp_class *cls = object->cls;
    const struct hp_tail_data *tail = &object->extras.tails[HP_EXTRA_TEXT];
    if (heap->file.redacted)
        return false;
    if (tail->data) {
        *string = (struct hp_string){tail->data, tail->count, HPROF_ENCODING_UTF8};
        return true;
    }
    return (!strcmp(cls->public.name, "java.lang.String") ||
            hp_class_ancestor(cls->super, "java.lang.AbstractStringBuilder")) &&
           java_string_of(heap, object, string);
}

void hp_string_text(const struct hp_string *string, char *out, size_t capacity)
{
    /* Every two bytes give one at least, so the rest cannot fit. */
    size_t bytes = hp_min(string->bytes, 2 * capacity + 8);
    if (hprof_text_decode(string->data, bytes, string->encoding, out, capacity) >= capacity)
        end_with_ellipsis(out, capacity);
}

bool hp_object_text(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                    size_t capacity)
{
    struct hp_string string = {object->data, 2 * (size_t)object->count, HPROF_ENCODING_UTF16_BE};
    bool is_chars =
        object->cls->public.element_type == HPROF_TYPE_CHAR && object->data && !heap->file.redacted;
    if (!is_chars && !hp_string_of(heap, object, &string))
        return false;
    hp_string_text(&string, out, capacity);
    return true;
}

bool hp_field_text(const struct hprof_heap *heap, const struct hp_object *object, const char *name,
                   char *out, size_t capacity)
{
    struct hp_object target;
    return hp_object_follow(heap, object, name, &target) &&
           hp_object_text(heap, &target, out, capacity);
}

/* ---- Numbers ---- */

/* With the fewest digits that read back as the same number. */
static void real_text(double value, bool is_float, char out[HP_SHORT_TEXT_SIZE])
{
    if (!isfinite(value)) {
        hp_append(out, HP_SHORT_TEXT_SIZE, "%s",
                  isnan(value) ? "NaN"
                  : value < 0  ? "-Infinity"
                               : "Infinity");
        return;
    }
    for (int digits = is_float ? 6 : 15; digits <= 17; digits++) {
        snprintf(out, HP_SHORT_TEXT_SIZE, "%.*g", digits, value);
        if ((is_float ? strtof(out, NULL) : strtod(out, NULL)) == value)
            break;
    }
    if (!out[strspn(out, "-0123456789")])
        hp_append(out, HP_SHORT_TEXT_SIZE, ".0");
}

void hp_primitive_text(enum hprof_type type, uint64_t bits, char out[HP_SHORT_TEXT_SIZE])
{
    *out = '\0';
    if (type == HPROF_TYPE_OBJECT && bits) {
        hp_append(out, HP_SHORT_TEXT_SIZE, "0x%" PRIx64, bits);
    } else if (type == HPROF_TYPE_OBJECT) {
        hp_append(out, HP_SHORT_TEXT_SIZE, "null");
    } else if (type == HPROF_TYPE_BOOLEAN) {
        hp_append(out, HP_SHORT_TEXT_SIZE, bits ? "true" : "false");
    } else if (type == HPROF_TYPE_CHAR) {
        uint8_t unit[2];
        hp_store16(unit, (uint16_t)bits);
        hprof_text_decode(unit, sizeof unit, HPROF_ENCODING_UTF16_BE, out, HP_SHORT_TEXT_SIZE);
    } else if (type == HPROF_TYPE_FLOAT) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        real_text(value, true, out);
    } else if (type == HPROF_TYPE_DOUBLE) {
        double value;
        memcpy(&value, &bits, sizeof value);
        real_text(value, false, out);
    } else {
        uint64_t sign = 1ull << (8 * hp_type_width(type, 8) - 1) % 64;
        hp_append(out, HP_SHORT_TEXT_SIZE, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    }
}

bool hp_unbox(const struct hprof_heap *heap, const struct hp_object *object, enum hprof_type *type,
              uint64_t *bits)
{
    const struct hp_class *cls = object->cls;
    if (strcmp(cls->public.name, "java.lang.Boolean") != 0 &&
        strcmp(cls->public.name, "java.lang.Character") != 0 &&
        !(cls->field_count == 1 && hp_class_ancestor(cls, "java.lang.Number")))
        return false;
    struct hp_slot slot = hp_class_slot(cls, cls->public.name, "value");
    *type = slot.type;
    return slot.type != HPROF_TYPE_OBJECT && !heap->file.redacted &&
           hp_object_read(heap, object, slot, bits);
}

/* ---- Labels ---- */

/* A subclass may have a field of the same name. */
static bool name_of(const struct hprof_heap *heap, const struct hp_object *object,
                    const char *declared_by, char *out, size_t capacity)
{
    struct hp_slot slot = hp_class_slot(object->cls, declared_by, "name");
    struct hp_object name;
    uint64_t id;
    return slot.type == HPROF_TYPE_OBJECT && hp_object_read(heap, object, slot, &id) &&
           hp_object_with_id(heap, id, &name) && hp_object_text(heap, &name, out, capacity);
}

/* Other runtimes give their numbers as text too. */
static bool is_number(const struct hp_object *object, const char *text)
{
    char *end = NULL;
    if (object->extras.tails[HP_EXTRA_TEXT].data && !strcasestr(object->cls->public.name, "str"))
        (void)strtod(text, &end);
    return end && end > text && !*end;
}

bool hp_scalar_text(const struct hprof_heap *heap, const struct hp_object *object,
                    char out[HP_SHORT_TEXT_SIZE])
{
    char text[HP_SHORT_TEXT_SIZE - 2];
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
        return name_of(heap, object, "java.lang.Enum", out, HP_SHORT_TEXT_SIZE);
    return true;
}

struct preview {
    const struct hprof_heap *heap;
    char text[HP_LABEL_SIZE];
    uint64_t shown;
};

static bool brief_text(const struct hprof_heap *heap, uint64_t id, char out[HP_SHORT_TEXT_SIZE])
{
    struct hp_object object;
    hp_primitive_text(HPROF_TYPE_OBJECT, 0, out);
    return !id || (hp_object_with_id(heap, id, &object) && hp_scalar_text(heap, &object, out));
}

/* Stops at the first entry that has no value to show. */
static bool preview_entry(void *context, const struct hp_entry *entry)
{
    struct preview *preview = context;
    char key[HP_SHORT_TEXT_SIZE] = "", value[HP_SHORT_TEXT_SIZE];
    if ((entry->has_key && !brief_text(preview->heap, entry->key, key)) ||
        !brief_text(preview->heap, entry->value, value))
        return false;
    hp_append(preview->text, sizeof preview->text, "%s%s%s%s", preview->shown ? ", " : "", key,
              entry->has_key ? "=" : "", value);
    return ++preview->shown < PREVIEW_ENTRIES;
}

static bool collection_label(const struct hprof_heap *heap, const struct hp_object *object,
                             char out[HP_LABEL_SIZE])
{
    struct preview preview = {.heap = heap};
    uint64_t size = hp_collection_size(heap, object);
    if (!hp_each_entry(heap, object, PREVIEW_STEPS, preview_entry, &preview))
        return false;
    if (size != HPROF_ABSENT)
        hp_append(out, HP_LABEL_SIZE, "size %" PRIu64 "%s", size, preview.shown ? " " : "");
    if (preview.shown)
        hp_append(out, HP_LABEL_SIZE, "{%s%s}", preview.text,
                  size > preview.shown ? ", " ELLIPSIS : "");
    return *out;
}

bool hp_label(const struct hprof_heap *heap, const struct hp_object *object,
              char out[HP_LABEL_SIZE])
{
    char name[HP_SHORT_TEXT_SIZE];
    *out = '\0';
    if (object->as_class)
        return false;
    if (hp_scalar_text(heap, object, out))
        return true;
    if (object->cls->public.element_type)
        hp_append(out, HP_LABEL_SIZE, "length %" PRIu32, object->count);
    else if (name_of(heap, object, "java.lang.Thread", name, sizeof name) ||
             name_of(heap, object, "java.lang.ClassLoader", name, sizeof name))
        hp_append(out, HP_LABEL_SIZE, "\"%s\"", name);
    return *out || collection_label(heap, object, out);
}
