#include "java/key_text.h"

#include "java/holding.h"
#include "java/java.h"
#include "java/label.h"
#include "java/values/values.h"
#include "model/vm_names.h"

#define MAX_KEY_FIELDS 6
#define RECORD_CLASS "java.lang.Record"

static const char *const changing_prefixes[] = {"java.util.concurrent.atomic.", "java.nio.Heap",
                                                "java.lang.StringBu"};

bool hp_lasting_value_text(const struct hprof_heap *heap, const struct hp_object *object,
                           char text[HP_SHORT_TEXT_SIZE])
{
    for (size_t i = 0; i < HP_COUNT(changing_prefixes); i++)
        if (!strncmp(object->cls->public.name, changing_prefixes[i], strlen(changing_prefixes[i])))
            return false;
    if (hp_scalar_text(heap, object, text))
        return true;
    struct hp_text value = {.out = text, .capacity = HP_SHORT_TEXT_SIZE};
    if (object->cls->public.element_type || !hp_value_text(heap, object, &value))
        return false;
    if (hp_text_is_cut(&value))
        hp_end_with_ellipsis(text, HP_SHORT_TEXT_SIZE);
    return true;
}

/* The primitives in any class but a record may be counters or timestamps, and are left out. */
static bool field_text(const struct hprof_heap *heap, const struct hp_object *key,
                       const struct hp_field *field, char text[HP_SHORT_TEXT_SIZE])
{
    struct hp_slot slot = hp_field_slot(key->cls, field);
    struct hp_object target;
    if (slot.type == HPROF_TYPE_OBJECT)
        return hp_object_follow_slot(heap, key, slot, &target) &&
               hp_lasting_value_text(heap, &target, text);
    uint64_t bits;
    if (!hp_class_ancestor(key->cls, RECORD_CLASS) || !hp_object_read(heap, key, slot, &bits))
        return false;
    hp_primitive_text(slot.type, bits, text);
    return true;
}

bool hp_key_text(const struct hprof_heap *heap, const struct hp_object *key,
                 char text[HP_KEY_TEXT_SIZE])
{
    if (hp_lasting_value_text(heap, key, text))
        return true;
    const struct hp_class *cls = key->cls;
    if (hp_is_of_jdk(cls->public.name) || hp_is_storage_class(cls))
        return false;
    hp_source_name(cls, true, text, HP_KEY_TEXT_SIZE);
    unsigned shown = 0;
    for (uint32_t i = 0; i < hp_min(cls->field_count, MAX_KEY_FIELDS); i++) {
        const struct hp_field *field = &cls->fields[i];
        char value[HP_SHORT_TEXT_SIZE];
        if (field_text(heap, key, field, value))
            hp_append(text, HP_KEY_TEXT_SIZE, "%s%s=%s", shown++ ? ", " : "{", field->public.name,
                      value);
    }
    hp_append(text, HP_KEY_TEXT_SIZE, "}");
    return shown;
}
