#include "index/inferred_edges.h"

#include "base/system.h"
#include "index/offsets.h"
#include "model/class_table.h"
#include "model/edge.h"
#include "model/pass.h"
#include "model/vm_names.h"

/* So many objects and references below a ClassValue's value are searched for its class. */
#define MAX_SEARCHED_OBJECTS 32
#define MAX_SEARCHED_EDGES 32

enum role {
    ROLE_NONE,
    ROLE_LINK, /* The object is only read on the way to an owner. */
    ROLE_SOFT_REFERENCE,
    ROLE_REFLECTION_DATA,
    ROLE_GENERIC_INFO,
    ROLE_CLASS_VALUE,
    ROLE_CLASS_VALUE_ENTRY,
    ROLE_WEAK_MAP_ENTRY,
    ROLE_LOADER,
};

static const struct {
    const char *name;
    enum role role;
    bool with_subclasses;
} roles[] = {
    {"java.lang.ref.SoftReference", ROLE_SOFT_REFERENCE, false},
    {"java.lang.Class$ReflectionData", ROLE_REFLECTION_DATA, false},
    {"java.lang.reflect.Field", ROLE_LINK, false},
    {"java.lang.reflect.Field[]", ROLE_LINK, false},
    {"java.lang.reflect.Method", ROLE_LINK, false},
    {"java.lang.reflect.Method[]", ROLE_LINK, false},
    {"java.lang.reflect.Constructor", ROLE_LINK, false},
    {"java.lang.reflect.Constructor[]", ROLE_LINK, false},
    {"sun.reflect.generics.repository.ClassRepository", ROLE_GENERIC_INFO, false},
    {"sun.reflect.generics.factory.CoreReflectionFactory", ROLE_LINK, false},
    {HP_CLASS_VALUE_CLASS, ROLE_CLASS_VALUE, true},
    {"java.lang.ClassValue$Entry", ROLE_CLASS_VALUE_ENTRY, false},
    {"java.util.WeakHashMap$Entry", ROLE_WEAK_MAP_ENTRY, false},
    {"java.lang.ClassLoader", ROLE_LOADER, true},
};

/* These fields of ReflectionData list only members that its own class declares. */
static const char *const declared_members[] = {"declaredFields",       "declaredMethods",
                                               "declaredConstructors", "publicConstructors",
                                               "declaredPublicFields", "declaredPublicMethods"};

/* The JVM never unloads what loaders with these in their names define, or not on its own. */
static const char *const permanent_loaders[] = {"jdk.internal.", "sun.misc.Launcher$",
                                                "sun.reflect.", "com.sun.tools.javac.launcher."};

struct inferred_edges {
    struct hp_array edges; /* Each is a struct hp_inferred_edge. */
};

struct location {
    uint64_t id, offset;
};

struct location_list {
    HP_LIST(struct location) list;
    char padding[64]; /* It keeps the next worker off this one's cache line. */
};

/*
 * The offsets of all objects would take a word for each, so one pass locates just those that have
 * a role.
 */
struct edge_inference {
    struct hprof_heap *heap;
    uint8_t *role; /* It has an enum role for each class index. */
    bool *has_role;
    struct location_list *found; /* There is one for each worker. The first ends up with all. */
    struct hp_map class_values;  /* It leads from the id of an Identity to that of its owner. */
    struct hp_map unloadable;    /* This is the set of loaders that the JVM may unload. */
    HP_LIST(struct hp_inferred_edge) edges;
};

/* ---- Locating ---- */

/* Returns whether the dump has any object that an edge may be inferred to. */
static bool assign_roles(const struct edge_inference *job)
{
    const struct hprof_heap *heap = job->heap;
    bool has_targets = false;
    for (size_t i = 0; i < HP_COUNT(roles); i++) {
        const struct hp_class *named = hp_class_named(heap, roles[i].name);
        if (!named)
            continue;
        enum role role = roles[i].role;
        HP_FOR_EACH_CLASS (cls, heap) {
            if (cls != named && !(roles[i].with_subclasses && hp_class_extends(cls, named)))
                continue;
            job->role[cls->index] = (uint8_t)role;
            job->has_role[cls->index] = true;
        }
        has_targets |=
            named->objects && (role == ROLE_REFLECTION_DATA || role == ROLE_GENERIC_INFO ||
                               role == ROLE_CLASS_VALUE_ENTRY);
    }
    return has_targets;
}

static bool locate(void *context, const struct hp_object *object, unsigned worker,
                   struct hprof_error *error)
{
    const struct edge_inference *job = context;
    return HP_PUSH(&job->found[worker].list, (struct location){object->id, object->offset}) ||
           hp_fail_memory(error);
}

static int compare_locations(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    return a->id != b->id ? hp_order(a->id, b->id) : hp_order(a->offset, b->offset);
}

static bool locate_all(struct edge_inference *job)
{
    if (!hp_each_object(job->heap, "inferring edges", job->has_role, locate, job))
        return false;
    for (unsigned i = 1; i < job->heap->work.threads; i++)
        if (!HP_APPEND(&job->found->list, job->found[i].list.items, job->found[i].list.count))
            return hp_no_memory(job->heap);
    HP_SORT(&job->found->list, compare_locations);
    return true;
}

/* Finds an object that has a role. */
static bool find(const struct edge_inference *job, uint64_t id, struct hp_object *object)
{
    const struct location *items = job->found->list.items;
    size_t at = hp_count_below(items, job->found->list.count, sizeof *items, id);
    return id && at < job->found->list.count && items[at].id == id &&
           hp_object_at(job->heap, items[at].offset, object);
}

static uint64_t reference(const struct edge_inference *job, const struct hp_object *object,
                          const char *declared_by, const char *name)
{
    struct hp_slot slot = hp_class_slot(object->cls, declared_by, name);
    uint64_t id;
    return slot.type == HPROF_TYPE_OBJECT && hp_object_read(job->heap, object, slot, &id) ? id : 0;
}

static bool add_edge(struct edge_inference *job, uint64_t source, uint64_t target,
                     enum hp_inference inference)
{
    if (!hp_node(job->heap, source) || !hp_node(job->heap, target))
        return true;
    return HP_PUSH(&job->edges, (struct hp_inferred_edge){source, target, inference}) ||
           hp_no_memory(job->heap);
}

/* ---- Reflection ---- */

static uint64_t class_or_zero(const struct edge_inference *job, uint64_t id)
{
    return hp_class_in(&job->heap->classes.by_id, id) ? id : 0;
}

/* Returns the id of the class that declares the listed members, or 0 where none is listed. */
static uint64_t reflected_class(const struct edge_inference *job, const struct hp_object *data)
{
    for (size_t i = 0; i < HP_COUNT(declared_members); i++) {
        struct hp_object array, member;
        if (!find(job, reference(job, data, NULL, declared_members[i]), &array))
            continue;
        if (array.cls->public.element_type != HPROF_TYPE_OBJECT || !array.count)
            continue;
        if (find(job, hp_array_element(job->heap, &array, 0), &member))
            return class_or_zero(job, reference(job, &member, NULL, "clazz"));
    }
    return 0;
}

/*
 * Data that does not name its class hangs from java.lang.Class. It is behind a soft reference, so
 * the edge cannot become the holder of anything that is strongly reachable.
 */
static bool infer_reflection_data(struct edge_inference *job, const struct hp_object *soft)
{
    struct hp_object data;
    if (!find(job, reference(job, soft, HP_REFERENCE_CLASS, HP_REFERENT_FIELD), &data) ||
        job->role[data.cls->index] != ROLE_REFLECTION_DATA)
        return true;
    uint64_t owner = reflected_class(job, &data);
    return add_edge(job, owner ? owner : job->heap->classes.mirror->public.id, soft->id,
                    HP_INFERRED_REFLECTION_DATA);
}

static bool infer_generic_info(struct edge_inference *job, const struct hp_object *repository)
{
    struct hp_object factory;
    if (!find(job, reference(job, repository, NULL, "factory"), &factory))
        return true;
    return add_edge(job, class_or_zero(job, reference(job, &factory, NULL, "decl")), repository->id,
                    HP_INFERRED_GENERIC_INFO);
}

/* ---- ClassValue ---- */

static bool note_class_value(struct edge_inference *job, const struct hp_object *object)
{
    uint64_t identity = reference(job, object, HP_CLASS_VALUE_CLASS, "identity");
    return !identity || hp_map_put(&job->class_values, identity, object->id) ||
           hp_no_memory(job->heap);
}

static bool note_loader(struct edge_inference *job, const struct hp_object *loader)
{
    for (size_t i = 0; i < HP_COUNT(permanent_loaders); i++)
        if (!strncmp(loader->cls->public.name, permanent_loaders[i], strlen(permanent_loaders[i])))
            return true;
    return !loader->id || hp_map_put(&job->unloadable, loader->id, true) || hp_no_memory(job->heap);
}

/*
 * Searches the objects nearest to a value for a class that may be unloaded, of another loader than
 * `own_loader`. Returns its id, or 0. This needs hp_offsets_part.
 */
static uint64_t find_unloadable_class(const struct edge_inference *job, uint64_t value,
                                      uint64_t own_loader)
{
    uint64_t queue[MAX_SEARCHED_OBJECTS] = {value};
    for (size_t head = 0, tail = 1; head < tail; head++) {
        struct hp_object object;
        if (!hp_object_with_id(job->heap, queue[head], &object))
            continue;
        const struct hp_class *cls = object.as_class ? object.as_class : object.cls;
        uint64_t loader = cls->public.loader_id;
        if (loader != own_loader && hp_map_get(&job->unloadable, loader))
            return cls->public.id;
        if (object.as_class || job->role[cls->index] == ROLE_LOADER)
            continue;
        /* The cursor skips any number of nulls in one step, so it sees only an array's start. */
        if (cls->public.element_type)
            object.count = (uint32_t)hp_min(object.count, MAX_SEARCHED_EDGES);
        struct hp_edge_cursor edges;
        hp_edges_begin(&edges, job->heap, &object);
        for (struct hp_edge edge; tail < MAX_SEARCHED_OBJECTS && hp_edges_next(&edges, &edge);)
            if (edge.kind != HPROF_VIA_CLASS)
                queue[tail++] = edge.target;
    }
    return 0;
}

/*
 * Each class has a WeakHashMap from the identity of a ClassValue to an entry with the value, which
 * is freed with either the class or the ClassValue. The dump does not say which class that is. The
 * entry therefore hangs from the ClassValue, unless its value is about a class that may be unloaded
 * first: a cache of reflection results must not seem to hold that class's loader. The entry of a
 * collected ClassValue stays until its map is next used, and hangs from java.lang.Class.
 */
static bool infer_class_value(struct edge_inference *job, const struct hp_object *map_entry)
{
    struct hp_object entry, class_value;
    if (!find(job, reference(job, map_entry, NULL, "value"), &entry) ||
        job->role[entry.cls->index] != ROLE_CLASS_VALUE_ENTRY)
        return true;
    uint64_t identity = reference(job, map_entry, HP_REFERENCE_CLASS, HP_REFERENT_FIELD);
    if (!find(job, hp_map_get(&job->class_values, identity), &class_value))
        return add_edge(job, job->heap->classes.mirror->public.id, entry.id,
                        HP_INFERRED_CLASS_VALUE);
    if (!job->unloadable.count)
        return add_edge(job, class_value.id, entry.id, HP_INFERRED_CLASS_VALUE);
    if (!hp_index_require(job->heap, &hp_offsets_part))
        return false;
    uint64_t cls = find_unloadable_class(job, reference(job, &entry, NULL, "value"),
                                         class_value.cls->public.loader_id);
    return add_edge(job, cls ? cls : class_value.id, entry.id, HP_INFERRED_CLASS_VALUE);
}

/* ---- The part ---- */

typedef bool role_fn(struct edge_inference *job, const struct hp_object *object);

static bool each_with_role(struct edge_inference *job, enum role role, role_fn *visit)
{
    for (size_t i = 0; i < job->found->list.count; i++) {
        struct hp_object object;
        if (hp_object_at(job->heap, job->found->list.items[i].offset, &object) &&
            job->role[object.cls->index] == role && !visit(job, &object))
            return false;
    }
    return true;
}

static int compare_edges(const void *left, const void *right)
{
    const struct hp_inferred_edge *a = left, *b = right;
    return a->source != b->source ? hp_order(a->source, b->source) : hp_order(a->target, b->target);
}

static bool infer_edges(struct edge_inference *job)
{
    static const struct {
        enum role role;
        role_fn *visit;
    } steps[] = {
        {ROLE_SOFT_REFERENCE, infer_reflection_data}, {ROLE_GENERIC_INFO, infer_generic_info},
        {ROLE_CLASS_VALUE, note_class_value},         {ROLE_LOADER, note_loader},
        {ROLE_WEAK_MAP_ENTRY, infer_class_value},
    };
    if (!job->role || !job->has_role || !job->found)
        return hp_no_memory(job->heap);
    if (!assign_roles(job))
        return true;
    if (!locate_all(job))
        return false;
    for (size_t i = 0; i < HP_COUNT(steps); i++)
        if (!each_with_role(job, steps[i].role, steps[i].visit))
            return false;
    HP_SORT(&job->edges, compare_edges);
    return true;
}

static bool build_inferred_edges(struct hprof_heap *heap, void *self)
{
    bool lacks_class_fields =
        heap->dialect == HP_DIALECT_HOTSPOT || heap->dialect == HP_DIALECT_SERVICEABILITY;
    if (heap->options.edges != HPROF_EDGES_GC || !lacks_class_fields || !heap->classes.mirror)
        return true;
    struct edge_inference job = {heap, .role = hp_calloc(heap->classes.count, sizeof *job.role),
                                 .has_role = hp_calloc(heap->classes.count, sizeof *job.has_role),
                                 .found = hp_calloc(heap->work.threads, sizeof *job.found)};
    bool ok = infer_edges(&job);
    ((struct inferred_edges *)self)->edges = HP_ARRAY_FROM_LIST(job.edges);
    for (unsigned i = 0; job.found && i < heap->work.threads; i++)
        free(job.found[i].list.items);
    free(job.found);
    free(job.has_role);
    free(job.role);
    hp_map_free(&job.class_values);
    hp_map_free(&job.unloadable);
    return ok;
}

static const void *open_inferred_edges(struct hprof_heap *heap, void *self)
{
    const struct hp_array *edges = &((struct inferred_edges *)self)->edges;
    heap->inferred =
        (struct hp_inferred_edges){edges->data, HP_ARRAY_COUNT(*edges, struct hp_inferred_edge)};
    const struct hp_class *class_value = hp_class_named(heap, HP_CLASS_VALUE_CLASS);
    HP_FOR_EACH_CLASS (cls, heap)
        cls->has_inferred_edges = class_value && hp_class_extends(cls, class_value);
    return self;
}

const struct hp_part hp_inferred_edges_part = {.id = HP_PART_INFERRED_EDGES,
                                               .version = 1,
                                               .saving = HP_SAVE_WITH_OTHERS,
                                               .size = sizeof(struct inferred_edges),
                                               .columns = HP_COLUMNS(struct inferred_edges),
                                               .build = build_inferred_edges,
                                               .open = open_inferred_edges};
