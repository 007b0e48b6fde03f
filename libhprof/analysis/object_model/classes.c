/* Finds classes, their fields and their statics by name. */
#include "analysis/object_model/handle.h"
#include "base/append.h"
#include "base/system.h"
#include "index/statics.h"
#include "model/class_glob.h"
#include "model/class_table.h"

static enum hprof_status pick_class(const struct hprof_heap *heap, const bool *selected,
                                    const char *typed, const struct hprof_class **out,
                                    struct hprof_error *error)
{
    const struct hp_class *best = NULL;
    bool is_tied = false;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!selected[cls->index])
            continue;
        if (best && strcmp(cls->public.name, best->public.name) != 0)
            return hp_not_found(error,
                                "'%.100s' matches several classes, such as %.140s and %.140s; give "
                                "the full name",
                                typed, best->public.name, cls->public.name);
        if (best && hp_class_preference(cls) < hp_class_preference(best))
            continue;
        is_tied = best && hp_class_preference(cls) == hp_class_preference(best);
        best = cls;
    }
    if (is_tied)
        return hp_not_found(error,
                            "several class loaders define %.200s; iterate over the classes of that "
                            "name to choose one",
                            best->public.name);
    *out = &best->public;
    return HPROF_OK;
}

enum hprof_status hprof_heap_find_class(struct hprof_heap *heap, const char *name,
                                        const struct hprof_class **out, struct hprof_error *error)
{
    *out = NULL;
    bool *selected = hp_malloc(heap->classes.count * sizeof *selected);
    if (!selected)
        return hp_reject_memory(error);
    enum hprof_status status = hp_select_classes(heap, name, selected, error)
                                   ? pick_class(heap, selected, name, out, error)
                                   : HPROF_ERROR_NOT_FOUND;
    free(selected);
    return status;
}

bool hprof_class_extends(const struct hprof_class *cls, const struct hprof_class *ancestor)
{
    return hp_class_extends(hp_class_from(cls), hp_class_from(ancestor));
}

/* Whether `typed` is the field's name, alone or behind its class's name with any of the package. */
static bool names_field(const char *typed, const struct hprof_field *field)
{
    const char *dot = strrchr(typed, '.');
    if (strcmp(dot ? dot + 1 : typed, field->name) != 0)
        return !strcmp(typed, field->name);
    if (!dot)
        return true;
    const char *declarer = field->declared_by->name;
    size_t length = (size_t)(dot - typed), full_length = strlen(declarer);
    if (length > full_length)
        return false;
    const char *suffix = declarer + full_length - length;
    bool is_whole_name = suffix == declarer || suffix[-1] == '.' || suffix[-1] == '$';
    return is_whole_name && !strncmp(suffix, typed, length);
}

static enum hprof_status reject_field(const struct hprof_class *cls, const char *name,
                                      struct hprof_error *error)
{
    char list[240] = "";
    struct hp_field_cursor fields = hp_fields_of(hp_class_from(cls));
    for (struct hp_slot slot;
         error && strlen(list) + 4 < sizeof list && hp_fields_next(&fields, &slot);)
        hp_append(list, sizeof list, "%s%s", *list ? ", " : "; it has ", slot.field->public.name);
    return hp_not_found(error, "%.140s has no instance field '%.80s'%s", cls->name, name, list);
}

enum hprof_status hprof_class_find_field(const struct hprof_class *cls, const char *name,
                                         const struct hprof_field **out, struct hprof_error *error)
{
    *out = NULL;
    if (!cls)
        return hp_reject_null("class", error);
    struct hp_field_cursor fields = hp_fields_of(hp_class_from(cls));
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);) {
        if (names_field(name, &slot.field->public)) {
            *out = &slot.field->public;
            return HPROF_OK;
        }
    }
    return reject_field(cls, name, error);
}

static const struct hp_static_field *find_static(const struct hp_class *cls, const char *name)
{
    for (; cls; cls = cls->super) {
        struct hp_static_fields statics = hp_statics_of(cls->heap, cls);
        for (uint32_t i = 0; i < statics.count; i++)
            if (names_field(name, &statics.items[i].public))
                return &statics.items[i];
    }
    return NULL;
}

enum hprof_status hprof_class_static(const struct hprof_class *cls, const char *name,
                                     struct hprof_datum *out, struct hprof_error *error)
{
    *out = (struct hprof_datum){0};
    if (!cls)
        return hp_reject_null("class", error);
    struct hprof_heap *heap = hp_heap_of(cls);
    enum hprof_status status = hp_index_require_shared(heap, error, &hp_statics_part);
    if (status)
        return status;
    const struct hp_static_field *field = find_static(hp_class_from(cls), name);
    if (!field)
        return hp_not_found(error, "%.200s has no static field '%.200s'", cls->name, name);
    if (field->public.type == HPROF_TYPE_OBJECT)
        status = hp_index_require_shared(heap, error, &hp_offsets_part);
    return status ? status : hp_datum_read(heap, field->public.type, field->value, out, error);
}

enum hprof_status hprof_class_object(const struct hprof_class *cls, struct hprof_handle *out,
                                     struct hprof_error *error)
{
    *out = (struct hprof_handle){0};
    if (!cls)
        return hp_reject_null("class", error);
    if (!hp_class_from(cls)->record)
        return hp_not_found(error, "the dump has no class object for %.200s", cls->name);
    return hprof_heap_find_object(hp_heap_of(cls), cls->id, out, error);
}
