/*
 * An object's *site* is the last field on its shortest path that is not the inside of a container:
 * a string in a map belongs to the field that holds the map, since that is the code to change.
 *
 * Each class has a run of site numbers: three for its instances as such, its fields, its statics.
 */
#include "analysis/waste/waste.h"

#include "index/root_edges.h"
#include "model/class_table.h"
#include "model/names.h"
#include "model/pass.h"

#include <stdio.h>

enum {
    SITE_INSTANCE,
    SITE_ROOT,
    SITE_LOCAL,
    SITE_FIELDS
};

#define NO_SITE 0
#define AS_PARENT UINT32_MAX /* held in a field that its parent inherits from a container */

static const char *const containers[] = {
    "java.util.",
    "java.lang.String",
    "java.lang.AbstractStringBuilder",
    "java.lang.ref.",
    "java.lang.ThreadLocal$",
    "java.io.",
    "java.nio.",
    "java.math.",
    "android.util.",
    "scala.collection.",
    "kotlin.collections.",
    "com.google.common.collect.",
};

struct finder {
    struct hp_waste *waste;
    uint32_t *sites;
    bool *is_container, *has_sites; /* by class index */
    struct hp_array rooted;         /* a bit for each node */
};

static bool is_container(const struct hp_class *cls)
{
    for (size_t i = 0; i < HP_COUNT(containers); i++)
        if (!strncmp(cls->public.name, containers[i], strlen(containers[i])))
            return true;
    return cls->public.element_type;
}

static bool number_sites(struct finder *finder)
{
    struct hp_waste *waste = finder->waste;
    struct hprof_heap *heap = waste->heap;
    if (!(waste->first_site = hp_per_class(waste, sizeof(uint64_t))) ||
        !(finder->is_container = hp_per_class(waste, sizeof(bool))) ||
        !(finder->has_sites = hp_per_class(waste, sizeof(bool))))
        return false;
    uint64_t next = NO_SITE + 1;
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        struct hprof_record record;
        hp_class_record(heap, &heap->classes.items[i], &record);
        waste->first_site[i] = next;
        next +=
            SITE_FIELDS + heap->classes.items[i].field_count + record.as.class_dump.statics.count;
        finder->is_container[i] = is_container(&heap->classes.items[i]);
        finder->has_sites[i] = !finder->is_container[i];
    }
    return next < AS_PARENT ||
           hp_fail(&heap->error, HPROF_ERROR_LIMIT, "the classes have over four billion fields");
}

/*
 * The shortest path to an object that is a root itself has no field, so any field will do for it:
 * the one with the lowest number, whichever thread comes first.
 */
static void offer(const struct finder *finder, uint32_t holder, uint64_t id, uint32_t site)
{
    const struct hprof_heap *heap = finder->waste->heap;
    uint32_t node = hp_node(heap, id);
    if (!node || (hp_parent(heap, node) != holder &&
                  (site == AS_PARENT || !hp_bit(finder->rooted.data, node))))
        return;
    uint32_t seen = __atomic_load_n(&finder->sites[node], __ATOMIC_RELAXED);
    while ((seen == NO_SITE || site < seen) &&
           !__atomic_compare_exchange_n(&finder->sites[node], &seen, site, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
        continue;
}

static void offer_statics(const struct finder *finder, uint32_t holder, const struct hp_class *cls)
{
    struct hprof_record record;
    struct hprof_member member;
    hp_class_record(finder->waste->heap, cls, &record);
    uint32_t site =
        (uint32_t)finder->waste->first_site[cls->index] + SITE_FIELDS + cls->field_count;
    for (; hprof_members_next(&record.as.class_dump.statics, &member); site++)
        if (member.type == HPROF_TYPE_OBJECT)
            offer(finder, holder, member.value, site);
}

static void offer_fields(const struct finder *finder, uint32_t holder,
                         const struct hp_object *object)
{
    unsigned id_size = finder->waste->heap->file.id_size;
    uint64_t base = 0;
    for (const struct hp_class *cls = object->cls; cls && base < object->count;
         base += cls->own_packed, cls = cls->super) {
        uint32_t first = (uint32_t)finder->waste->first_site[cls->index] + SITE_FIELDS;
        for (uint32_t i = 0; i < cls->field_count; i++) {
            uint64_t offset = base + cls->fields[i].offset;
            if (offset + id_size > object->count)
                break;
            if (cls->fields[i].public.type == HPROF_TYPE_OBJECT)
                offer(finder, holder, hp_load_id(object->data + offset, id_size),
                      finder->is_container[cls->index] ? AS_PARENT : first + i);
        }
    }
}

static bool offer_object(void *context, const struct hp_object *object, unsigned worker,
                         struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct finder *finder = context;
    uint32_t node = hp_node(finder->waste->heap, object->id);
    if (!node || !hp_is_reached(finder->waste->heap, node))
        return true;
    if (object->as_class)
        offer_statics(finder, node, object->as_class);
    else
        offer_fields(finder, node, object);
    return true;
}

/* The site of a node that no field named, or NO_SITE where it has its parent's. */
static uint32_t unnamed_site(const struct finder *finder, uint32_t node)
{
    const struct hprof_heap *heap = finder->waste->heap;
    const uint64_t *first_site = finder->waste->first_site;
    uint32_t parent = hp_parent(heap, node);
    if (!parent || hp_bit(finder->rooted.data, node))
        return (uint32_t)first_site[hp_class_of(heap, node)->index] +
               (parent ? SITE_LOCAL : SITE_ROOT);
    const struct hp_class *cls = hp_class_of(heap, parent);
    bool has_elements = cls->extras & (1u << HP_EXTRA_ITEMS | 1u << HP_EXTRA_ENTRIES);
    return finder->is_container[cls->index] || has_elements
               ? NO_SITE
               : (uint32_t)first_site[cls->index] + SITE_INSTANCE;
}

/* Climbs to a known site, then hands that down the same way, so no node is climbed twice. */
static void settle(const struct finder *finder, uint32_t node)
{
    const struct hprof_heap *heap = finder->waste->heap;
    uint32_t *sites = finder->sites, top = node;
    for (;; top = hp_parent(heap, top)) {
        if (sites[top] == NO_SITE)
            sites[top] = unnamed_site(finder, top);
        if (sites[top] != NO_SITE && sites[top] != AS_PARENT)
            break;
    }
    for (; node != top; node = hp_parent(heap, node))
        sites[node] = sites[top];
}

static bool find_sites(struct finder *finder)
{
    struct hprof_heap *heap = finder->waste->heap;
    if (!number_sites(finder) ||
        !hp_heap_array(heap, &finder->rooted, hp_bits_bytes(heap->ids.nodes), 1) ||
        !hp_heap_array(heap, &finder->waste->sites, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    finder->sites = finder->waste->sites.data;
    for (uint64_t i = 0; i < heap->summary.roots; i++)
        hp_bit_set(finder->rooted.data, hp_node(heap, hp_root_at(heap, i).id));
    if (!hp_each_object(heap, "finding owners", finder->has_sites, offer_object, finder))
        return false;
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (hp_is_reached(heap, node))
            settle(finder, node);
    return true;
}

bool hp_find_sites(struct hp_waste *waste)
{
    struct finder finder = {.waste = waste};
    bool ok = find_sites(&finder);
    hp_array_free(&waste->heap->store, &finder.rooted);
    return ok;
}

static const char *static_name(struct hprof_heap *heap, const struct hp_class *cls, uint64_t index)
{
    struct hprof_record record;
    struct hprof_member member = {0};
    hp_class_record(heap, cls, &record);
    while (hprof_members_next(&record.as.class_dump.statics, &member) && index--)
        continue;
    return hp_name(heap, member.name_id, "?");
}

/* A VM describes its own bookkeeping in statics that no program declares or can change. */
static bool is_synthetic(const char *name)
{
    return name[0] == '<' || !strncmp(name, "$class", strlen("$class")) ||
           !strcmp(name, "$staticOverhead");
}

bool hp_name_site(struct hp_waste *waste, uint32_t site, struct hprof_waste_row *row)
{
    static const char *const roles[SITE_FIELDS] = {"", " (root)", " (local variable)"};
    struct hprof_heap *heap = waste->heap;
    size_t index =
        hp_count_below(waste->first_site, heap->classes.count, sizeof(uint64_t), site + 1ull) - 1;
    const struct hp_class *cls = &heap->classes.items[index];
    uint64_t number = site - waste->first_site[index], field = number - SITE_FIELDS;
    const char *name = number < SITE_FIELDS ? roles[number]
                       : field < cls->field_count
                           ? cls->fields[field].public.name
                           : static_name(heap, cls, field - cls->field_count);
    size_t size = name ? strlen(cls->public.name) + strlen(name) + 2 : 0;
    char *where = name ? hp_arena_take(&waste->arena, size) : NULL;
    if (!where)
        return hp_no_memory(heap);
    snprintf(where, size, "%s%s%s", cls->public.name, number < SITE_FIELDS ? "" : ".", name);
    row->where = where;
    row->owner = &cls->public;
    if (number >= SITE_FIELDS + cls->field_count && is_synthetic(name))
        row->count = 0;
    return true;
}
