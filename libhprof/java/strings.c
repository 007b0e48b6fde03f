#include "java/strings.h"

#include "base/append.h"
#include "java/java.h"
#include "model/class_table.h"

#define STRING_CLASS "java.lang.String"
#define BUILDER_CLASS "java.lang.AbstractStringBuilder"
#define LITERALS_STATIC "<resolved_references>"

/* So many bytes are decoded beyond what fits, so that a cut never splits a surrogate pair. */
#define DECODE_MARGIN 8

static struct hp_string_layout layout_of(const struct hp_class *cls, const char *declared_by)
{
    return (struct hp_string_layout){
        .value = hp_class_slot(cls, declared_by, "value"),
        .coder = hp_class_slot(cls, declared_by, "coder"),
        .offset = hp_class_slot(cls, declared_by, "offset"),
        .count = hp_class_slot(cls, declared_by, "count"),
    };
}

const struct hp_class *hp_string_class(const struct hprof_heap *heap,
                                       struct hp_string_layout *layout)
{
    const struct hp_class *cls = hp_class_named(heap, STRING_CLASS);
    *layout = layout_of(cls, STRING_CLASS);
    return layout->value.type == HPROF_TYPE_OBJECT ? cls : NULL;
}

static bool read_string(const struct hprof_heap *heap, const struct hp_object *object,
                        const char *declared_by, struct hp_string *string)
{
    struct hp_string_layout layout = layout_of(object->cls, declared_by);
    struct hp_object array;
    if (!hp_object_follow_slot(heap, object, layout.value, &array) || !array.data)
        return false;
    enum hprof_type type = array.cls->public.element_type;
    if (type != HPROF_TYPE_CHAR && type != HPROF_TYPE_BYTE)
        return false;

    enum hprof_encoding encoding = HPROF_ENCODING_LATIN1;
    if (type == HPROF_TYPE_CHAR)
        encoding = HPROF_ENCODING_UTF16_BE;
    else if (hp_read_or_zero(heap, object, layout.coder))
        encoding = heap->file.utf16;
    unsigned width = encoding == HPROF_ENCODING_LATIN1 ? 1 : 2;
    uint64_t length = type == HPROF_TYPE_CHAR ? array.count : array.count / width;

    /* ART's count includes a flag and may be too high, so the array's length bounds it. */
    uint64_t offset = 0, count = UINT32_MAX;
    if (hp_object_read(heap, object, layout.offset, &offset) || object->cls->depth > 1)
        hp_object_read(heap, object, layout.count, &count);
    offset = hp_min(offset, length);
    count = hp_min(count, length - offset);
    *string = (struct hp_string){array.data + offset * width, count * width, encoding};
    return true;
}

bool hp_string_of(const struct hprof_heap *heap, const struct hp_object *object,
                  struct hp_string *string)
{
    const struct hp_tail_data *tail = &object->extras.tails[HP_EXTRA_TEXT];
    if (heap->file.redacted)
        return false;
    if (tail->data) {
        *string = (struct hp_string){tail->data, tail->count, HPROF_ENCODING_UTF8};
        return true;
    }
    if (!strcmp(object->cls->public.name, STRING_CLASS))
        return read_string(heap, object, STRING_CLASS, string);
    if (hp_class_ancestor(object->cls->super, BUILDER_CLASS))
        return read_string(heap, object, BUILDER_CLASS, string);
    return false;
}

bool hp_class_has_text(const struct hp_class *cls)
{
    return cls->extras >> HP_EXTRA_TEXT & 1 || !strcmp(cls->public.name, STRING_CLASS) ||
           hp_class_ancestor(cls->super, BUILDER_CLASS);
}

bool hp_string_array(const struct hprof_heap *heap, const struct hp_object *object,
                     struct hp_object *array)
{
    const char *declared_by =
        hp_class_ancestor(object->cls->super, BUILDER_CLASS) ? BUILDER_CLASS : STRING_CLASS;
    return hp_object_follow_slot(heap, object, layout_of(object->cls, declared_by).value, array);
}

void hp_string_text(const struct hp_string *string, char *out, size_t capacity)
{
    /* Every two bytes of input give at least one of output, so the rest cannot fit. */
    size_t bytes = hp_min(string->bytes, 2 * capacity + DECODE_MARGIN);
    if (hprof_text_decode(string->data, bytes, string->encoding, out, capacity) >= capacity)
        hp_end_with_ellipsis(out, capacity);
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

bool hp_slot_text(const struct hprof_heap *heap, const struct hp_object *object,
                  struct hp_slot slot, char *out, size_t capacity)
{
    struct hp_object target;
    if (!hp_object_follow_slot(heap, object, slot, &target))
        return false;
    return hp_object_text(heap, &target, out, capacity);
}

bool hp_field_text(const struct hprof_heap *heap, const struct hp_object *object, const char *name,
                   char *out, size_t capacity)
{
    return hp_slot_text(heap, object, hp_class_slot(object->cls, NULL, name), out, capacity);
}

bool hp_class_literals(const struct hprof_heap *heap, const struct hp_class *cls,
                       struct hp_object *array)
{
    struct hprof_member member;
    if (!hp_class_static(heap, cls, LITERALS_STATIC, &member))
        return false;
    return hp_object_with_id(heap, member.value, array) && hp_is_object_array(array);
}
