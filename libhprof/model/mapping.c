#include "model/mapping.h"

#include "base/append.h"
#include "model/names.h"

#define LAMBDA_SUFFIX "$$Lambda"

/* ---- Lookups ---- */

static int compare_obfuscated(const void *name, const void *cls)
{
    return strcmp(name, ((const struct hp_mapped_class *)cls)->obfuscated);
}

static int compare_original(const void *name, const void *cls)
{
    return strcmp(name, ((const struct hp_mapped_class *)cls)->original);
}

const struct hp_mapped_class *hp_mapped_class(const struct hp_mapping *mapping,
                                              const char *obfuscated)
{
    return bsearch(obfuscated, mapping->classes.items, mapping->classes.count,
                   sizeof(struct hp_mapped_class), compare_obfuscated);
}

const struct hp_mapped_class *hp_mapped_original(const struct hp_mapping *mapping,
                                                 const char *original)
{
    return bsearch(original, mapping->by_original, mapping->classes.count,
                   sizeof(struct hp_mapped_class), compare_original);
}

static int compare_member(const struct hp_mapped_member *member, const char *name, bool is_method)
{
    int order = strcmp(member->obfuscated, name);
    return order ? order : hp_order(member->arguments != NULL, is_method);
}

struct hp_mapped_members hp_mapped_members(const struct hp_mapping *mapping,
                                           const struct hp_mapped_class *cls,
                                           const char *obfuscated, bool methods)
{
    if (!cls->member_count)
        return (struct hp_mapped_members){0};
    struct hp_mapped_member *members = mapping->members.items + cls->first_member;
    size_t low = 0, high = cls->member_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_member(&members[middle], obfuscated, methods) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < cls->member_count && !compare_member(&members[high], obfuscated, methods))
        high++;
    return (struct hp_mapped_members){members + low, high - low};
}

/* ---- Classes ---- */

void hp_append_original_class(const struct hp_mapping *mapping, const char *name, char *out,
                              size_t capacity)
{
    char base[HP_NAME_SIZE] = "";
    hp_append(base, sizeof base, "%.*s", (int)strcspn(name, "["), name);
    const struct hp_mapped_class *cls = hp_mapped_class(mapping, base);
    char *lambda = cls ? NULL : strstr(base, LAMBDA_SUFFIX);
    if (lambda) {
        *lambda = '\0';
        cls = hp_mapped_class(mapping, base);
    }
    hp_append(out, capacity, "%s%s", cls ? cls->original : "", name + (cls ? strlen(base) : 0));
}

const char *hp_original_class(struct hprof_heap *heap, const char *name)
{
    if (!heap->mapping)
        return name;
    const struct hp_mapped_class *cls = hp_mapped_class(heap->mapping, name);
    if (cls)
        return cls->original;
    char original[HP_NAME_SIZE] = "";
    hp_append_original_class(heap->mapping, name, original, sizeof original);
    return strcmp(original, name) ? hp_heap_strdup(heap, original) : name;
}

/* ---- Fields ---- */

static enum hprof_type type_named(const char *name)
{
    for (enum hprof_type type = HPROF_TYPE_BOOLEAN; type <= HPROF_TYPE_LONG; type++)
        if (!strcmp(name, hprof_type_name(type)))
            return type;
    return HPROF_TYPE_OBJECT;
}

/*
 * Fields of different types may share an obfuscated name. A dump does not say what type a reference
 * has, so where several fields fit, the name lists them all, as in "cart|user". Type 0 fits all.
 */
static const char *field_name(struct hprof_heap *heap, struct hp_mapped_members fields,
                              enum hprof_type type, const char *obfuscated)
{
    char names[HP_NAME_SIZE] = "";
    const char *only = obfuscated;
    size_t fitting = 0;
    for (size_t i = 0; i < fields.count; i++) {
        if (type && type_named(fields.items[i].type) != type)
            continue;
        only = fields.items[i].original;
        hp_append(names, sizeof names, "%s%s", fitting++ ? "|" : "", only);
    }
    return fitting > 1 ? hp_heap_strdup(heap, names) : only;
}

static const struct hp_mapped_class *entry_of(const struct hprof_heap *heap,
                                              const struct hp_class *cls)
{
    const struct hp_mapping *mapping = heap->mapping;
    return mapping && mapping->is_applied && cls ? mapping->of_class[cls->index] : NULL;
}

const char *hp_static_name(struct hprof_heap *heap, const struct hp_class *cls, uint64_t name_id,
                           const char *missing)
{
    const char *name = hp_name(heap, name_id, missing);
    const struct hp_mapped_class *entry = entry_of(heap, cls);
    if (!name || !entry)
        return name;
    struct hp_mapped_members fields = hp_mapped_members(heap->mapping, entry, name, false);
    if (!fields.count)
        return name;
    if (!fields.items->homonyms)
        fields.items->homonyms = field_name(heap, fields, 0, name);
    return fields.items->homonyms;
}

const char *hp_obfuscated_field(const struct hprof_heap *heap, const struct hp_class *cls,
                                const char *original)
{
    const struct hp_mapped_class *entry = entry_of(heap, cls);
    for (size_t i = 0; entry && i < entry->member_count; i++) {
        const struct hp_mapped_member *member =
            &heap->mapping->members.items[entry->first_member + i];
        if (!member->arguments && !strcmp(member->original, original))
            return member->obfuscated;
    }
    return original;
}

/* ---- Renaming the model ---- */

static bool plan_renaming(struct hprof_heap *heap, const char **name, const char *original)
{
    if (!original)
        return false;
    if (original == *name)
        return true;
    return HP_PUSH(&heap->mapping->renamings, (struct hp_renaming){name, original}) ||
           hp_no_memory(heap);
}

static bool plan_class(struct hprof_heap *heap, struct hp_class *cls)
{
    struct hp_mapping *mapping = heap->mapping;
    const struct hp_mapped_class *entry = hp_mapped_class(mapping, cls->public.name);
    mapping->of_class[cls->index] = entry;
    for (uint32_t i = 0; entry && i < cls->field_count; i++) {
        struct hprof_field *field = &cls->fields[i].public;
        struct hp_mapped_members fields = hp_mapped_members(mapping, entry, field->name, false);
        if (!plan_renaming(heap, &field->name, field_name(heap, fields, field->type, field->name)))
            return false;
    }
    return plan_renaming(heap, &cls->public.name, hp_original_class(heap, cls->public.name));
}

bool hp_mapping_apply(struct hprof_heap *heap)
{
    struct hp_mapping *mapping = heap->mapping;
    if (!mapping)
        return true;
    mapping->of_class = hp_heap_alloc(heap, heap->classes.count * sizeof(void *));
    if (!mapping->of_class)
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        if (!plan_class(heap, cls))
            return false;
    hp_mapping_toggle(heap);
    return true;
}

void hp_mapping_toggle(struct hprof_heap *heap)
{
    struct hp_mapping *mapping = heap->mapping;
    if (!mapping)
        return;
    for (size_t i = 0; i < mapping->renamings.count; i++) {
        struct hp_renaming *renaming = &mapping->renamings.items[i];
        const char *current = *renaming->name;
        *renaming->name = renaming->other;
        renaming->other = current;
    }
    HP_FOR_EACH_CLASS (cls, heap)
        hp_class_renamed(&heap->classes, cls);
    mapping->is_applied = !mapping->is_applied;
}

void hp_mapping_free(struct hp_mapping *mapping)
{
    if (!mapping)
        return;
    free(mapping->text);
    free(mapping->classes.items);
    free(mapping->members.items);
    free(mapping->renamings.items);
}
