/*
 * Makes the table of classes. It has each class that is dumped, a placeholder for each that objects
 * name but the dump omits, and those for primitive arrays and class objects, listed or not.
 */
#include "load/stages.h"
#include "model/class_table.h"
#include "model/defects.h"
#include "model/metadata.h"
#include "model/names.h"
#include "model/vm_names.h"
#include "store/sort.h"

#include <stdio.h>

#define PREFETCH_DISTANCE 8
#define FIELDS_IN_A_NAME 3
#define LONGEST_FIELD_IN_A_NAME 40

/* These replace lost names. Their addresses distinguish them from a dump's own text. */
static const char no_name[] = "unknown-class", no_field_name[] = "<unnamed>";

/* A class that has to be in the table. An offset is 0 where it has no such record. */
struct class_id {
    uint64_t id;
    uint64_t record, name_record; /* These are the offsets of its CLASS_DUMP and of its name. */
};

struct class_ids {
    struct class_id *items;
    size_t count;
    struct hp_array memory;
};

static bool add_id(struct hprof_heap *heap, struct class_ids *ids, uint64_t id, uint64_t record)
{
    return HP_BACKED_PUSH(hp_heap_backing(heap), ids, (struct class_id){id, record, 0});
}

/* The sort is stable, so the first CLASS_DUMP in the file is the one that stays. */
static bool sort_distinct(struct hprof_heap *heap, struct class_ids *ids)
{
    if (!hp_sort_by_key(hp_heap_backing(heap), ids->items, ids->count, sizeof *ids->items))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (!kept || ids->items[kept - 1].id != ids->items[i].id)
            ids->items[kept++] = ids->items[i];
    ids->count = kept;
    return true;
}

static bool add_dumped_ids(struct hprof_heap *heap, const struct hp_scan_result *scan,
                           struct class_ids *ids)
{
    const uint64_t *records = scan->class_records.data;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(scan->class_records, uint64_t); i++) {
        uint64_t id = hp_load_id(heap->file.bytes + records[i] + 1, heap->file.id_size);
        if (!add_id(heap, ids, id, records[i]))
            return false;
    }
    return sort_distinct(heap, ids);
}

static bool add_missing_ids(struct hprof_heap *heap, const struct hp_scan_result *scan,
                            struct class_ids *ids)
{
    const struct hp_class_stats *all_stats = scan->class_stats.data;
    size_t dumped = ids->count;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(scan->class_stats, struct hp_class_stats); i++) {
        uint64_t id = all_stats[i].key;
        size_t at = hp_count_below(ids->items, dumped, sizeof *ids->items, id);
        bool is_dumped = at < dumped && ids->items[at].id == id;
        if (all_stats[i].tag != HP_SUB_PRIMITIVE_ARRAY && !is_dumped && !add_id(heap, ids, id, 0))
            return false;
    }
    for (const struct hp_metadata_record *note = NULL;
         (note = hp_metadata_next(heap, note, "class"));)
        if (hp_metadata_is_stand_in(note) && !add_id(heap, ids, hp_metadata_number(note, "id"), 0))
            return false;
    return sort_distinct(heap, ids);
}

/* Each lookup misses the cache. In loops of their own, many of them are under way at once. */
static void find_name_records(const struct hprof_heap *heap, struct class_ids *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        ids->items[i].name_record = hp_class_name_id(heap, ids->items[i].id);
    for (size_t i = 0; i < ids->count; i++)
        ids->items[i].name_record = hp_string_offset(heap, ids->items[i].name_record);
}

static enum hprof_type element_type_of(const char *name)
{
    size_t length = strlen(name);
    if (length < 2 || strcmp(name + length - 2, "[]") != 0)
        return 0;
    for (enum hprof_type type = HPROF_TYPE_BOOLEAN; type <= HPROF_TYPE_LONG; type++)
        if (strlen(hprof_type_name(type)) == length - 2 &&
            !strncmp(name, hprof_type_name(type), length - 2))
            return type;
    return HPROF_TYPE_OBJECT;
}

static struct hp_class *add_class(struct hprof_heap *heap, const char *name)
{
    struct hp_class *cls = &heap->classes.items[heap->classes.count];
    cls->index = heap->classes.count++;
    cls->heap = heap;
    cls->public.name = name;
    cls->public.element_type = element_type_of(name);
    hp_class_renamed(&heap->classes, cls);
    return cls;
}

static bool read_fields(struct hprof_heap *heap, struct hp_class *cls, struct hprof_members list)
{
    bool is_reference = !strcmp(cls->public.name, HP_REFERENCE_CLASS);
    unsigned synthetic = hp_popcount(cls->extras);
    if (!(cls->fields = hp_heap_alloc(heap, list.count * sizeof *cls->fields)))
        return false;
    for (struct hprof_member member; hprof_members_next(&list, &member);) {
        const char *name = hp_name(heap, member.name_id, no_field_name);
        if (!name)
            return false;
        if (synthetic)
            synthetic--;
        else
            cls->fields[cls->field_count++] = (struct hp_field){
                .public = {.name = name, .type = member.type, .declared_by = &cls->public},
                .offset = cls->own_packed,
                .is_referent = is_reference && !strcmp(name, HP_REFERENT_FIELD)};
        cls->own_packed += hp_type_width(member.type, heap->file.id_size);
    }
    return true;
}

static bool add_listed_class(struct hprof_heap *heap, struct class_id listed)
{
    const char *name = listed.name_record ? hp_class_name_at(heap, listed.name_record) : no_name;
    if (!name)
        return false;
    struct hp_class *cls = add_class(heap, name);
    struct hprof_record record;
    cls->public.id = listed.id;
    cls->record = listed.record;
    cls->metadata = hp_class_metadata(heap, listed.id);
    cls->extras = hp_metadata_extras(cls->metadata);
    hp_class_record(heap, cls, &record);
    cls->public.loader_id = record.as.class_dump.loader_id;
    cls->dumped_size = record.as.class_dump.instance_size;
    /* The place of each class in the table is known, so a superclass need not be there yet. */
    uint64_t super_id = record.as.class_dump.super_id;
    cls->super = super_id ? hp_class_in(&heap->classes.by_id, super_id) : NULL;
    cls->public.super = cls->super ? &cls->super->public : NULL;
    return read_fields(heap, cls, record.as.class_dump.fields);
}

static bool create_table(struct hprof_heap *heap, const struct class_ids *ids, size_t capacity)
{
    struct hp_class_table *classes = &heap->classes;
    classes->by_id.backing = classes->of_instances.backing = hp_heap_backing(heap);
    classes->of_arrays.backing = classes->object_sizes.backing = hp_heap_backing(heap);
    classes->items = hp_heap_alloc(heap, capacity * sizeof *classes->items);
    classes->name_hashes = hp_heap_alloc(heap, capacity * sizeof *classes->name_hashes);
    if (!classes->items || !classes->name_hashes || !hp_map_reserve(&classes->by_id, ids->count))
        return false;
    for (size_t i = 0; i < ids->count; i++)
        if (!hp_map_put(&classes->by_id, ids->items[i].id, (uintptr_t)&classes->items[i]))
            return false;
    return true;
}

static bool add_listed_classes(struct hprof_heap *heap, const struct hp_scan_result *scan,
                               struct class_ids *ids)
{
    if (!add_dumped_ids(heap, scan, ids) || !add_missing_ids(heap, scan, ids))
        return false;
    size_t array_kinds = HP_ARRAY_COUNT(scan->residues, uint32_t) / HP_MAX_ALIGNMENT;
    if (!hp_check_class_limits(ids->count, array_kinds, &heap->error))
        return false;
    /* Each kind of array may need a class of its own, and so may class objects. */
    if (!create_table(heap, ids, ids->count + array_kinds + 1))
        return false;
    find_name_records(heap, ids);
    for (size_t i = 0; i < ids->count; i++) {
        const struct class_id *ahead = &ids->items[hp_min(i + PREFETCH_DISTANCE, ids->count - 1)];
        __builtin_prefetch(heap->file.bytes + ahead->record);
        __builtin_prefetch(heap->file.bytes + ahead->name_record);
        if (!add_listed_class(heap, ids->items[i]))
            return false;
    }
    return true;
}

static struct hp_class *class_for_primitives(struct hprof_heap *heap, enum hprof_type type)
{
    char name[16];
    snprintf(name, sizeof name, "%s[]", hprof_type_name(type));
    struct hp_class *cls = hp_class_named(heap, name);
    if (!cls || cls->objects) {
        const char *kept = hp_heap_strdup(heap, name);
        cls = kept ? add_class(heap, kept) : NULL;
    }
    return heap->classes.of_primitives[type] = cls;
}

/* What its objects are decides whether a class is an array class, whatever its name says. */
static struct hp_class *class_for(struct hprof_heap *heap, const struct hp_class_stats *stats)
{
    if (stats->tag == HP_SUB_PRIMITIVE_ARRAY)
        return class_for_primitives(heap, (enum hprof_type)stats->key);
    bool is_array = stats->tag == HP_SUB_OBJECT_ARRAY;
    struct hp_class *cls = hp_class_in(&heap->classes.by_id, stats->key);
    if (cls->objects)
        cls = add_class(heap, cls->public.name);
    cls->public.element_type = is_array ? HPROF_TYPE_OBJECT : 0;
    struct hp_map *map = is_array ? &heap->classes.of_arrays : &heap->classes.of_instances;
    return hp_map_put(map, stats->key, (uintptr_t)cls) || hp_no_memory(heap) ? cls : NULL;
}

static bool attach_stats(struct hprof_heap *heap, const struct hp_scan_result *scan)
{
    const struct hp_class_stats *all_stats = scan->class_stats.data;
    const uint32_t *residues = scan->residues.data;
    const struct hp_sample *samples = scan->samples.data;
    size_t count = HP_ARRAY_COUNT(scan->class_stats, struct hp_class_stats);
    if (!hp_map_reserve(&heap->classes.of_instances, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct hp_class_stats *stats = &all_stats[i];
        struct hp_class *cls = class_for(heap, stats);
        if (!cls)
            return false;
        cls->objects = stats->count;
        cls->regions |= stats->regions;
        cls->elements = stats->elements;
        cls->own_bytes = stats->own_bytes;
        cls->shortest = stats->shortest;
        cls->longest = stats->longest;
        cls->samples = samples;
        cls->sample_count = stats->sample_count;
        samples += stats->sample_count;
        if (stats->tag != HP_SUB_INSTANCE) {
            cls->residues = residues;
            residues += HP_MAX_ALIGNMENT;
        }
    }
    return true;
}

/* Works from the top down, so that each class is visited once. */
static bool measure_depth(struct hprof_heap *heap, struct hp_class *cls)
{
    struct hp_class *chain[HP_MAX_DEPTH];
    size_t count = 0;
    struct hp_class *ancestor = cls;
    for (; ancestor && !ancestor->depth && count < HP_MAX_DEPTH; ancestor = ancestor->super)
        chain[count++] = ancestor;
    if (ancestor && (!ancestor->depth || ancestor->depth + count > HP_MAX_DEPTH))
        return hp_fail_at(&heap->error, HPROF_ERROR_LIMIT, cls->record,
                          "the superclasses of the class at offset %llu form a cycle, or exceed "
                          "the limit of %d; the dump is likely corrupt, so copy or take it again",
                          (unsigned long long)cls->record, HP_MAX_DEPTH);
    while (count) {
        struct hp_class *subclass = chain[--count];
        subclass->depth = ancestor ? ancestor->depth + 1 : 1;
        subclass->packed = (ancestor ? ancestor->packed : 0) + subclass->own_packed;
        ancestor = subclass;
    }
    return true;
}

static bool measure_depths(struct hprof_heap *heap)
{
    for (uint32_t i = 0; i < heap->classes.count; i++)
        if (!measure_depth(heap, &heap->classes.items[i]))
            return false;
    return true;
}

/* Someone who knows the program can often recognize a class by its fields. */
static bool make_up_name(struct hprof_heap *heap, struct hp_class *cls)
{
    char name[48 + FIELDS_IN_A_NAME * (LONGEST_FIELD_IN_A_NAME + 1)];
    char *out = name + sprintf(name, "%s-0x%llx", no_name, (unsigned long long)cls->public.id);
    unsigned shown = 0;
    for (uint32_t i = 0; i < cls->field_count && shown < FIELDS_IN_A_NAME; i++)
        if (cls->fields[i].public.name != no_field_name &&
            strlen(cls->fields[i].public.name) <= LONGEST_FIELD_IN_A_NAME)
            out += sprintf(out, "%c%s", shown++ ? ',' : '{', cls->fields[i].public.name);
    sprintf(out, "%s%s", shown ? "}" : "", cls->public.element_type ? "[]" : "");
    if (!(cls->public.name = hp_heap_strdup(heap, name)))
        return false;
    hp_class_renamed(&heap->classes, cls);
    return true;
}

static bool name_the_unnamed(struct hprof_heap *heap)
{
    uint64_t dumped = 0, first = HPROF_ABSENT;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (cls->public.name != no_name)
            continue;
        if (!make_up_name(heap, cls))
            return false;
        dumped += !!cls->record;
        first = hp_min(first, cls->record ? cls->record : first);
    }
    return !dumped || hp_add_defect(heap, first, HPROF_SEVERITY_WARNING,
                                    "classes whose names are lost: %llu; each is shown as %s, "
                                    "with its id and its first fields",
                                    (unsigned long long)dumped, no_name);
}

static uint64_t first_sampled(const struct hp_class *cls)
{
    uint64_t offset = HPROF_ABSENT;
    for (uint32_t i = 0; i < cls->sample_count; i++)
        offset = hp_min(offset, cls->samples[i].offset);
    return offset;
}

static bool check_instances(struct hprof_heap *heap, const struct hp_class *cls)
{
    if (!cls->objects || cls->public.element_type)
        return true;
    if (!cls->record)
        return hp_add_defect(heap, first_sampled(cls),
                             hp_metadata_is_stand_in(cls->metadata) ? HPROF_SEVERITY_NOTE
                                                                    : HPROF_SEVERITY_WARNING,
                             "%.200s has instances but no CLASS_DUMP, so what they refer to is "
                             "not known",
                             cls->public.name);
    return (cls->shortest == cls->packed && cls->longest == cls->packed) ||
           hp_add_defect(
               heap, cls->record,
               cls->shortest < cls->packed ? HPROF_SEVERITY_DAMAGE : HPROF_SEVERITY_WARNING,
               "the fields of %.200s take %llu bytes, but its instances hold %u to %u; "
               "the fields that are whole were read",
               cls->public.name, (unsigned long long)cls->packed, cls->shortest, cls->longest);
}

bool hp_build_classes(struct hprof_heap *heap, const struct hp_scan_result *scan)
{
    struct class_ids ids = {0};
    bool added = add_listed_classes(heap, scan, &ids);
    hp_array_free(&heap->store, &ids.memory);
    if (!added || !attach_stats(heap, scan) || !name_the_unnamed(heap))
        return false;
    heap->classes.mirror = hp_class_named(heap, HP_MIRROR_CLASS);
    if (!heap->classes.mirror || heap->classes.mirror->public.element_type)
        heap->classes.mirror = add_class(heap, HP_MIRROR_CLASS);
    if (!measure_depths(heap))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        if (!check_instances(heap, cls))
            return false;
    return true;
}
