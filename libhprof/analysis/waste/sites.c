#include "analysis/waste/sites.h"

#include "java/class_names.h"
#include "model/class_table.h"
#include "model/edge.h"
#include "model/mapping.h"
#include "model/pass.h"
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

struct site_finder {
    struct hprof_heap *heap;
    uint64_t *first_of_class;
    uint32_t *by_node;
    bool *owns_fields;     /* It is set, by class index, for all classes but the containers. */
    struct hp_array roots; /* This is the set of nodes that are roots. */
};

static bool number_sites(struct site_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    uint64_t next = NO_SITE + 1;
    HP_FOR_EACH_CLASS (cls, heap) {
        struct hprof_record record;
        hp_class_record(heap, cls, &record);
        finder->first_of_class[cls->index] = next;
        next += SITE_FIRST_FIELD + cls->field_count + record.as.class_dump.statics.count;
        finder->owns_fields[cls->index] =
            !cls->public.element_type && !hp_is_library_container(cls->public.name);
    }
    if (next >= PARENTS_SITE)
        return hp_fail(&heap->error, HPROF_ERROR_LIMIT,
                       "the classes have over four billion fields");
    return true;
}

static uint32_t first_field_site(const struct site_finder *finder, const struct hp_class *cls)
{
    return (uint32_t)finder->first_of_class[cls->index] + SITE_FIRST_FIELD;
}

/*
 * Only the edge from a node's parent gives it a site. The path to a root has no field, so any field
 * that refers to a root may. The lowest site wins, so the order of the threads does not matter.
 */
static void propose_site(const struct site_finder *finder, uint32_t source, uint64_t target_id,
                         uint32_t site)
{
    uint32_t node = hp_node(finder->heap, target_id);
    if (!node)
        return;
    bool is_from_parent = hp_parent(finder->heap, node) == source;
    if (!is_from_parent && (site == PARENTS_SITE || !hp_bit(finder->roots.data, node)))
        return;
    uint32_t current = __atomic_load_n(&finder->by_node[node], __ATOMIC_RELAXED);
    while (current == NO_SITE || site < current)
        if (__atomic_compare_exchange_n(&finder->by_node[node], &current, site, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
}

static void propose_statics(const struct site_finder *finder, uint32_t source,
                            const struct hp_object *object)
{
    uint32_t first = first_field_site(finder, object->as_class) + object->as_class->field_count;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, finder->heap, object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
        if (edge.kind == HPROF_VIA_STATIC)
            propose_site(finder, source, edge.target, first + (uint32_t)edge.index);
}

/* This runs for most objects of a heap, so it uses the inlined field walker and not the edges. */
static void propose_fields(const struct site_finder *finder, uint32_t source,
                           const struct hp_object *object)
{
    unsigned id_size = finder->heap->file.id_size;
    struct hp_field_cursor fields = hp_fields_of(object->cls);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);) {
        if (slot.offset + id_size > object->count)
            return;
        if (slot.type != HPROF_TYPE_OBJECT)
            continue;
        const struct hp_class *declarer = fields.declarer;
        uint32_t site = PARENTS_SITE;
        if (finder->owns_fields[declarer->index])
            site = first_field_site(finder, declarer) + (uint32_t)(slot.field - declarer->fields);
        propose_site(finder, source, hp_load_id(object->data + slot.offset, id_size), site);
    }
}

static bool propose_sites(void *context, const struct hp_object *object, unsigned worker,
                          struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct site_finder *finder = context;
    uint32_t node = hp_node(finder->heap, object->id);
    if (!node || !hp_has_site(finder->heap, node))
        return true;
    if (object->as_class)
        propose_statics(finder, node, object);
    else
        propose_fields(finder, node, object);
    return true;
}

/* Returns the site of a node that is in no field, or NO_SITE where it has its parent's. */
static uint32_t site_without_field(const struct site_finder *finder, uint32_t node)
{
    const struct hprof_heap *heap = finder->heap;
    uint32_t parent = hp_parent(heap, node);
    if (!parent || hp_bit(finder->roots.data, node)) {
        uint64_t first = finder->first_of_class[hp_class_of(heap, node)->index];
        return (uint32_t)first + (parent ? SITE_LOCAL : SITE_ROOT);
    }
    const struct hp_class *cls = hp_class_of(heap, parent);
    bool has_elements = cls->extras & (1u << HP_EXTRA_ITEMS | 1u << HP_EXTRA_ENTRIES);
    if (!finder->owns_fields[cls->index] || has_elements)
        return NO_SITE;
    return (uint32_t)finder->first_of_class[cls->index] + SITE_INSTANCE;
}

/* Climbs to an ancestor with a site, and copies it to the nodes passed, so none is passed twice. */
static void inherit_site(const struct site_finder *finder, uint32_t node)
{
    uint32_t *sites = finder->by_node, top = node;
    for (;; top = hp_parent(finder->heap, top)) {
        if (sites[top] == NO_SITE)
            sites[top] = site_without_field(finder, top);
        if (sites[top] != NO_SITE && sites[top] != PARENTS_SITE)
            break;
    }
    for (; node != top; node = hp_parent(finder->heap, node))
        sites[node] = sites[top];
}

static bool assign_sites(struct site_finder *finder)
{
    struct hprof_heap *heap = finder->heap;
    if (!number_sites(finder))
        return false;
    if (!hp_heap_node_set(heap, &finder->roots))
        return false;
    for (uint64_t i = 0; i < heap->summary.roots; i++)
        hp_bit_set(finder->roots.data, hp_node(heap, hp_root_at(heap, i).id));
    if (!hp_each_object(heap, "finding owners", finder->owns_fields, propose_sites, finder))
        return false;
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (hp_has_site(heap, node))
            inherit_site(finder, node);
    return true;
}

bool hp_find_sites(struct hprof_heap *heap, struct hp_sites *sites)
{
    sites->first_of_class = hp_arena_take(&sites->arena, heap->classes.count * sizeof(uint64_t));
    bool *owns_fields = hp_arena_take(&sites->arena, heap->classes.count * sizeof *owns_fields);
    if (!sites->first_of_class || !owns_fields)
        return hp_no_memory(heap);
    if (!hp_heap_array(heap, &sites->by_node, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    struct site_finder finder = {.heap = heap,
                                 .first_of_class = sites->first_of_class,
                                 .by_node = sites->by_node.data,
                                 .owns_fields = owns_fields};
    bool ok = assign_sites(&finder);
    hp_array_free(&heap->store, &finder.roots);
    return ok;
}

void hp_sites_free(struct hprof_heap *heap, struct hp_sites *sites)
{
    hp_array_free(&heap->store, &sites->by_node);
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
