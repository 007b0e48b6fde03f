#include "java/values/fields.h"

#include "java/java.h"

static struct hp_slot slot_of(const struct hp_instance *instance, const char *name)
{
    return hp_inherited_slot(instance->object.cls, instance->seen_as, name);
}

bool hp_instance_long(const struct hp_instance *instance, const char *name, int64_t *out)
{
    struct hp_slot slot = slot_of(instance, name);
    if (slot.type == HPROF_TYPE_OBJECT || slot.type == HPROF_TYPE_FLOAT ||
        slot.type == HPROF_TYPE_DOUBLE)
        return false;
    uint64_t bits;
    if (!hp_object_read(instance->seen_as->heap, &instance->object, slot, &bits))
        return false;
    *out = hp_integer_value(slot.type, bits);
    return true;
}

bool hp_instance_int(const struct hp_instance *instance, const char *name, int32_t *out)
{
    int64_t wide;
    if (!hp_instance_long(instance, name, &wide) || wide < INT32_MIN || wide > INT32_MAX)
        return false;
    *out = (int32_t)wide;
    return true;
}

bool hp_instance_is_null(const struct hp_instance *instance, const char *name)
{
    struct hp_slot slot = slot_of(instance, name);
    uint64_t id;
    if (slot.type != HPROF_TYPE_OBJECT)
        return false;
    return hp_object_read(instance->seen_as->heap, &instance->object, slot, &id) && !id;
}

bool hp_instance_follow(const struct hp_instance *instance, const char *name,
                        struct hp_instance *target)
{
    struct hp_object object;
    if (!hp_object_follow_slot(instance->seen_as->heap, &instance->object, slot_of(instance, name),
                               &object))
        return false;
    *target = (struct hp_instance){object, object.cls};
    return true;
}

bool hp_instance_array(const struct hp_instance *instance, const char *name, enum hprof_type type,
                       struct hp_object *array)
{
    if (!hp_object_follow_slot(instance->seen_as->heap, &instance->object, slot_of(instance, name),
                               array))
        return false;
    return array->cls->public.element_type == type && array->data;
}

bool hp_print_string_field(struct hp_text *text, const struct hp_instance *instance,
                           const char *before, const char *name, const char *after)
{
    struct hp_instance target;
    struct hp_string string;
    if (!hp_instance_follow(instance, name, &target))
        return false;
    if (!hp_string_of(instance->seen_as->heap, &target.object, &string))
        return false;
    hp_text_ascii(text, before, strlen(before));
    hp_text_string(text, string);
    hp_text_ascii(text, after, strlen(after));
    return true;
}

bool hp_print_field(struct hp_text *text, const struct hp_instance *instance, const char *name,
                    hp_print_fn *print)
{
    struct hp_instance target;
    return hp_instance_follow(instance, name, &target) && print(text, &target);
}
