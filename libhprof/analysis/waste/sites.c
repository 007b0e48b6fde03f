#include "analysis/waste/sites.h"

#include "java/class_names.h"
#include "model/class_table.h"
#include "model/edge.h"
#include "model/mapping.h"
#include "model/roots.h"

#include <stdio.h>

/* A class's run of sites has these three, then one for each field, and one for each static. */
enum {
    SITE_INSTANCE, /* An instance holds the object, but not in a field. */
    SITE_ROOT,
    SITE_LOCAL,
    SITE_FIRST_FIELD,
};

#define NO_SITE 0
/* The node is in a field that its parent inherits from a container, so it has the parent's site. */
#define PARENTS_SITE UINT32_MAX

static bool number_sites(struct hp_sites *sites)
{
    struct hprof_heap *heap = sites->heap;
    uint64_t next = NO_SITE + 1;
    HP_FOR_EACH_CLASS (cls, heap) {
        struct hprof_record record;
        hp_class_record(heap, cls, &record);
        sites->first_of_class[cls->index] = next;
        next += SITE_FIRST_FIELD + cls->field_count + record.as.class_dump.statics.count;
        sites->owns_fields[cls->index] =
            !cls->public.element_type && !hp_is_library_container(cls->public.name);
    }
    if (next >= PARENTS_SITE)
        return hp_fail(&heap->error, HPROF_ERROR_LIMIT,
                       "the classes have over four billion fields");
    return true;
}

static uint32_t first_field_site(const struct hp_sites *sites, const struct hp_class *cls)
{
    return (uint32_t)sites->first_of_class[cls->index] + SITE_FIRST_FIELD;
}

/*
 * Only the edge from a node's parent gives it a site. The path to a root has no field, so any field
 * that refers to a root may. The lowest site wins, so the order of the threads does not matter.
 */
static void propose_site(const struct hp_sites *sites, uint32_t source, uint64_t target_id,
                         uint32_t site)
{
    uint32_t node = hp_node(sites->heap, target_id);
    if (!node)
        return;
    bool is_from_parent = hp_parent(sites->heap, node) == source;
    uint32_t *chosen = (uint32_t *)sites->by_node.data + node;
    if (!hp_bit(sites->roots.data, node)) {
        /* One thread reads the parent, so this needs no atomic operation. */
        if (is_from_parent && (*chosen == NO_SITE || site < *chosen))
            *chosen = site;
        return;
    }
    if (!is_from_parent && site == PARENTS_SITE)
        return;
    uint32_t current = __atomic_load_n(chosen, __ATOMIC_RELAXED);
    while (current == NO_SITE || site < current)
        if (__atomic_compare_exchange_n(chosen, &current, site, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return;
}

static void propose_statics(const struct hp_sites *sites, uint32_t source,
                            const struct hp_object *object)
{
    uint32_t first = first_field_site(sites, object->as_class) + object->as_class->field_count;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, sites->heap, object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
        if (edge.kind == HPROF_VIA_STATIC)
            propose_site(sites, source, edge.target, first + (uint32_t)edge.index);
}

/* This runs for most objects of a heap, so it uses the inlined field walker and not the edges. */
static void propose_fields(const struct hp_sites *sites, uint32_t source,
                           const struct hp_object *object)
{
    unsigned id_size = sites->heap->file.id_size;
    struct hp_field_cursor fields = hp_fields_of(object->cls);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);) {
        if (slot.offset + id_size > object->count)
            return;
        if (slot.type != HPROF_TYPE_OBJECT)
            continue;
        const struct hp_class *declarer = fields.declarer;
        uint32_t site = PARENTS_SITE;
        if (sites->owns_fields[declarer->index])
            site = first_field_site(sites, declarer) + (uint32_t)(slot.field - declarer->fields);
        propose_site(sites, source, hp_load_id(object->data + slot.offset, id_size), site);
    }
}

void hp_note_sites(const struct hp_sites *sites, const struct hp_object *object, uint32_t node)
{
    if (!sites->owns_fields[object->cls->index])
        return;
    if (object->as_class)
        propose_statics(sites, node, object);
    else
        propose_fields(sites, node, object);
}

/* Returns the site of a node that is in no field, or NO_SITE where it has its parent's. */
static uint32_t site_without_field(const struct hp_sites *sites, uint32_t node)
{
    const struct hprof_heap *heap = sites->heap;
    uint32_t parent = hp_parent(heap, node);
    if (!parent || hp_bit(sites->roots.data, node)) {
        uint64_t first = sites->first_of_class[hp_class_of(heap, node)->index];
        return (uint32_t)first + (parent ? SITE_LOCAL : SITE_ROOT);
    }
    const struct hp_class *cls = hp_class_of(heap, parent);
    bool has_elements = cls->extras & (1u << HP_EXTRA_ITEMS | 1u << HP_EXTRA_ENTRIES);
    if (!sites->owns_fields[cls->index] || has_elements)
        return NO_SITE;
    return (uint32_t)sites->first_of_class[cls->index] + SITE_INSTANCE;
}

/* Climbs to an ancestor with a site, and copies it to the nodes passed, so none is passed twice. */
static void inherit_site(const struct hp_sites *sites, uint32_t node)
{
    uint32_t *by_node = sites->by_node.data, top = node;
    for (;; top = hp_parent(sites->heap, top)) {
        if (by_node[top] == NO_SITE)
            by_node[top] = site_without_field(sites, top);
        if (by_node[top] != NO_SITE && by_node[top] != PARENTS_SITE)
            break;
    }
    for (; node != top; node = hp_parent(sites->heap, node))
        by_node[node] = by_node[top];
}

void hp_sites_finish(const struct hp_sites *sites)
{
    for (uint32_t node = 1; node < sites->heap->ids.nodes; node++)
        if (hp_has_site(sites->heap, node))
            inherit_site(sites, node);
}

bool hp_sites_begin(struct hprof_heap *heap, struct hp_sites *sites)
{
    sites->heap = heap;
    sites->arena.backing = hp_heap_backing(heap);
    sites->first_of_class = hp_arena_take(&sites->arena, heap->classes.count * sizeof(uint64_t));
    sites->owns_fields = hp_arena_take(&sites->arena, heap->classes.count * sizeof(bool));
    if (!sites->first_of_class || !sites->owns_fields || !number_sites(sites))
        return false;
    if (!hp_heap_node_set(heap, &sites->roots))
        return false;
    for (uint64_t i = 0; i < heap->summary.roots; i++)
        hp_bit_set(sites->roots.data, hp_node(heap, hp_root_at(heap, i).id));
    return hp_heap_array(heap, &sites->by_node, heap->ids.nodes, sizeof(uint32_t));
}

void hp_sites_free(struct hprof_heap *heap, struct hp_sites *sites)
{
    hp_array_free(&heap->store, &sites->by_node);
    hp_array_free(&heap->store, &sites->roots);
    hp_arena_free(&sites->arena);
}

/* ---- Names ---- */

/* Returns null when out of memory. */
static const char *static_name(struct hprof_heap *heap, const struct hp_class *cls, uint64_t index)
{
    struct hprof_record record;
    struct hprof_member member = {0};
    hp_class_record(heap, cls, &record);
    for (uint64_t i = 0; i <= index; i++)
        hprof_members_next(&record.as.class_dump.statics, &member);
    return hp_static_name(heap, cls, member.name_id, "?");
}

static bool join_name(struct hprof_heap *heap, struct hp_sites *sites, const char *separator,
                      const char *suffix, struct hp_site_description *description)
{
    const char *class_name = description->owner->public.name;
    size_t size = strlen(class_name) + strlen(separator) + strlen(suffix) + 1;
    char *name = hp_arena_take(&sites->arena, size);
    if (!name)
        return hp_no_memory(heap);
    snprintf(name, size, "%s%s%s", class_name, separator, suffix);
    description->name = name;
    return true;
}

bool hp_describe_site(struct hprof_heap *heap, struct hp_sites *sites, uint32_t site,
                      struct hp_site_description *description)
{
    static const char *const suffixes[SITE_FIRST_FIELD] = {
        [SITE_INSTANCE] = "", [SITE_ROOT] = " (root)", [SITE_LOCAL] = " (local variable)"};
    size_t index =
        hp_count_below(sites->first_of_class, heap->classes.count, sizeof(uint64_t), site + 1ull) -
        1;
    const struct hp_class *cls = &heap->classes.items[index];
    *description = (struct hp_site_description){.owner = cls};
    uint64_t number = site - sites->first_of_class[index];
    if (number < SITE_FIRST_FIELD)
        return join_name(heap, sites, "", suffixes[number], description);
    uint64_t field = number - SITE_FIRST_FIELD;
    if (field < cls->field_count)
        return join_name(heap, sites, ".", cls->fields[field].public.name, description);
    const char *name = static_name(heap, cls, field - cls->field_count);
    if (!name)
        return hp_no_memory(heap);
    description->is_synthetic = hp_is_synthetic_static(name);
    return join_name(heap, sites, ".", name, description);
}
