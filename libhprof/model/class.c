#include "model/class.h"

#include "model/vm_names.h"

#include <xxhash.h>

uint32_t hp_class_name_hash(const char *name)
{
    return (uint32_t)XXH3_64bits(name, strlen(name));
}

void hp_class_renamed(struct hp_class_table *classes, const struct hp_class *cls)
{
    classes->name_hashes[cls->index] = hp_class_name_hash(cls->public.name);
}

const struct hp_class *hp_class_ancestor(const struct hp_class *cls, const char *name)
{
    while (cls && strcmp(cls->public.name, name) != 0)
        cls = cls->super;
    return cls;
}

bool hp_class_extends(const struct hp_class *cls, const struct hp_class *ancestor)
{
    while (cls && cls != ancestor)
        cls = cls->super;
    return cls;
}

int hp_compare_classes(const struct hp_class *a, const struct hp_class *b)
{
    int order = hp_order(b->public.shallow, a->public.shallow);
    order = order ? order : strcmp(a->public.name, b->public.name);
    return order ? order : hp_order(a->index, b->index);
}

struct hp_slot hp_class_slot(const struct hp_class *cls, const char *declared_by, const char *name)
{
    const struct hp_class *first = declared_by ? hp_class_ancestor(cls, declared_by) : cls;
    struct hp_field_cursor fields = hp_fields_of(first);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);) {
        if (declared_by && fields.declarer != first)
            break;
        if (!strcmp(slot.field->public.name, name))
            return hp_field_slot(cls, slot.field);
    }
    return (struct hp_slot){0};
}

struct hp_slot hp_class_referent(const struct hp_class *cls)
{
    return hp_class_slot(cls, HP_REFERENCE_CLASS, HP_REFERENT_FIELD);
}
