#include "java/collection.h"

#include "index/offsets.h"

#define MAX_WRAPPERS 8
#define MAX_COUNTER_CELLS 4096
#define GLANCE 256 /* steps */

struct walk {
    const struct hprof_heap *heap;
    const struct kind *kind;
    struct hp_object object; /* the collection, unwrapped */
    bool keys_only;          /* it is the map behind a set */
    uint64_t steps;          /* that are left; 0 ends the walk, be the links ever so circular */
    hp_entry_fn *visit;
    void *context;
};

/* Several rows may name one class: the first holds whose `field` this JDK has. */
struct kind {
    const char *name;
    void (*walk)(struct walk *walk); /* null for a wrapper */
    const char *field;               /* where the entries, or the wrapped collection, are */
    const char *size;
    const char *start; /* a ring's first index, a list's link, or a pair's second field */
    bool is_set;
};

static bool step(struct walk *walk)
{
    return walk->steps && walk->steps--;
}

static void emit(struct walk *walk, bool has_key, uint64_t key, uint64_t value)
{
    struct hp_entry entry = {has_key, key, value};
    if (has_key && walk->keys_only)
        entry = (struct hp_entry){.value = key};
    if (!walk->visit(walk->context, &entry))
        walk->steps = 0;
}

static uint64_t field(const struct walk *walk, const struct hp_object *object, const char *name)
{
    uint64_t value = 0;
    hp_object_field(walk->heap, object, name, &value);
    return value;
}

static bool follow(const struct walk *walk, struct hp_object *object, const char *name)
{
    struct hp_object target;
    if (!hp_object_follow(walk->heap, object, name, &target))
        return false;
    *object = target;
    return true;
}

/* Empty where the field is null or leads to no array of references. */
static struct hp_tail_data array_in(const struct walk *walk, const char *name)
{
    struct hp_object array = walk->object;
    return follow(walk, &array, name) && array.cls->public.element_type == HPROF_TYPE_OBJECT
               ? (struct hp_tail_data){array.data, array.count}
               : (struct hp_tail_data){0};
}

static uint64_t slot(const struct walk *walk, struct hp_tail_data array, uint64_t index)
{
    return hp_load_id(array.data + index * walk->heap->file.id_size, walk->heap->file.id_size);
}

static uint64_t stated_size(const struct walk *walk)
{
    const char *name = walk->kind->size;
    struct hp_object part = walk->object;
    uint64_t size;
    if (!name || !hp_object_field(walk->heap, &part, name, &size))
        return HPROF_ABSENT;
    bool is_apart = hp_class_slot(part.cls, NULL, name).type == HPROF_TYPE_OBJECT;
    if (is_apart && !follow(walk, &part, name))
        return HPROF_ABSENT;
    if (part.cls->public.element_type)
        return part.count;
    if (walk->heap->file.redacted)
        return HPROF_ABSENT;
    if (is_apart)
        return field(walk, &part, "value");
    struct hp_tail_data cells = array_in(walk, "counterCells");
    for (uint64_t i = 0; i < hp_min(cells.count, MAX_COUNTER_CELLS); i++)
        if (hp_object_with_id(walk->heap, slot(walk, cells, i), &part))
            size += field(walk, &part, "value");
    return size;
}

/* ---- In arrays ---- */

static void walk_array(struct walk *walk)
{
    struct hp_tail_data array = array_in(walk, walk->kind->field);
    uint64_t size = stated_size(walk);
    uint64_t start = walk->kind->start ? field(walk, &walk->object, walk->kind->start) : 0;
    for (uint64_t i = 0; i < hp_min(size, array.count) && step(walk); i++)
        emit(walk, false, 0, slot(walk, array, (start + i) % array.count));
}

static void walk_sparse(struct walk *walk)
{
    struct hp_tail_data array = array_in(walk, walk->kind->field);
    uint64_t start = walk->kind->start ? field(walk, &walk->object, walk->kind->start) : 0;
    for (uint64_t i = 0; i < array.count && step(walk); i++) {
        uint64_t id = slot(walk, array, (start + i) % array.count);
        if (id)
            emit(walk, false, 0, id);
    }
}

static void emit_pairs(struct walk *walk, struct hp_tail_data array)
{
    for (uint64_t i = 0; i + 1 < array.count && step(walk); i += 2)
        if (slot(walk, array, i) || slot(walk, array, i + 1))
            emit(walk, true, slot(walk, array, i), slot(walk, array, i + 1));
}

static void walk_pairs(struct walk *walk)
{
    emit_pairs(walk, array_in(walk, walk->kind->field));
}

static void walk_parallel(struct walk *walk)
{
    struct hp_tail_data keys = array_in(walk, walk->kind->field);
    struct hp_tail_data values = array_in(walk, walk->kind->start);
    for (uint64_t i = 0; i < hp_min(keys.count, values.count) && step(walk); i++)
        if (slot(walk, values, i))
            emit(walk, true, slot(walk, keys, i), slot(walk, values, i));
}

static void walk_tails(struct walk *walk)
{
    struct hp_tail_data items = walk->object.extras.tails[HP_EXTRA_ITEMS];
    for (uint64_t i = 0; i < items.count && step(walk); i++)
        emit(walk, false, 0, slot(walk, items, i));
    emit_pairs(walk, walk->object.extras.tails[HP_EXTRA_ENTRIES]);
}

/* ---- In fields ---- */

static void walk_one_pair(struct walk *walk)
{
    emit(walk, true, field(walk, &walk->object, walk->kind->field),
         field(walk, &walk->object, walk->kind->start));
}

/* An absent second element is null or, in later JDKs, a bare Object. */
static void walk_few(struct walk *walk)
{
    struct hp_object second = walk->object;
    emit(walk, false, 0, field(walk, &walk->object, walk->kind->field));
    if (walk->kind->start && follow(walk, &second, walk->kind->start) &&
        strcmp(second.cls->public.name, "java.lang.Object") != 0 && step(walk))
        emit(walk, false, 0, second.id);
}

/* ---- In nodes ---- */

/* Passes over nodes that only mark a place: a list's dummy head, a table's forwarding node. */
static void emit_node(struct walk *walk, const struct hp_object *node)
{
    const struct hprof_heap *heap = walk->heap;
    uint64_t key = 0, value = 0;
    if (hp_object_field(heap, node, "item", &value) ||
        hp_object_field(heap, node, "element", &value)) {
        if ((value && value != node->id) ||
            hp_class_ancestor(walk->object.cls, "java.util.LinkedList"))
            emit(walk, false, 0, value);
    } else if (hp_object_field(heap, node, "key", &key) ||
               hp_object_field(heap, node, "referent", &key)) {
        if (!hp_object_field(heap, node, "val", &value))
            value = field(walk, node, "value");
        if (key || value)
            emit(walk, true, key, value);
    }
}

/* A circular list begins with its header. */
static void walk_links(struct walk *walk)
{
    struct hp_object node = walk->object;
    if (!follow(walk, &node, walk->kind->field))
        return;
    uint64_t first = node.id;
    if (strcmp(walk->kind->field, "header") != 0)
        emit_node(walk, &node);
    while (step(walk) && follow(walk, &node, walk->kind->start) && node.id != first)
        emit_node(walk, &node);
}

static void emit_buckets(struct walk *walk, struct hp_tail_data table)
{
    struct hp_object node;
    for (uint64_t i = 0; i < table.count && step(walk); i++) {
        if (!hp_object_with_id(walk->heap, slot(walk, table, i), &node))
            continue;
        follow(walk, &node, "first"); /* of a bucket that has become a tree */
        do
            emit_node(walk, &node);
        while (step(walk) && follow(walk, &node, "next"));
    }
}

static void walk_table(struct walk *walk)
{
    emit_buckets(walk, array_in(walk, walk->kind->field));
    emit_buckets(walk, array_in(walk, "nextTable")); /* amid a resize */
}

static void walk_tree(struct walk *walk)
{
    struct hp_object node = walk->object;
    for (bool more = follow(walk, &node, walk->kind->field); more && step(walk);) {
        if (follow(walk, &node, "left"))
            continue;
        for (emit_node(walk, &node); more && !follow(walk, &node, "right");) {
            uint64_t child;
            do
                child = node.id;
            while ((more = step(walk) && follow(walk, &node, "parent")) &&
                   field(walk, &node, "right") == child);
            if (more)
                emit_node(walk, &node);
        }
    }
}

static void walk_skip_list(struct walk *walk)
{
    struct hp_object node = walk->object;
    if (follow(walk, &node, walk->kind->field) && follow(walk, &node, "node"))
        while (step(walk) && follow(walk, &node, "next"))
            emit_node(walk, &node);
}

/* ---- Which is which ---- */

#define PACKAGE "java.util."

static const struct kind kinds[] = {
    {"ArrayList", walk_array, "elementData", .size = "size"},
    {"ArrayList", walk_array, "array", .size = "size"},
    {"Vector", walk_array, "elementData", .size = "elementCount"},
    {"Arrays$ArrayList", walk_array, "a", .size = "a"},
    {"PriorityQueue", walk_array, "queue", .size = "size"},
    {"ArrayDeque", walk_sparse, "elements", .start = "head"},
    {"LinkedList", walk_links, "first", "size", .start = "next"},
    {"LinkedList", walk_links, "header", "size", .start = "next"},
    {"LinkedHashMap", walk_links, "head", "size", .start = "after"},
    {"HashMap", walk_table, "table", .size = "size"},
    {"Properties", .field = "map"},
    {"Hashtable", walk_table, "table", .size = "count"},
    {"Hashtable", walk_table, "table", .size = "size"},
    {"WeakHashMap", walk_table, "table", .size = "size"},
    {"IdentityHashMap", walk_pairs, "table", .size = "size"},
    {"EnumMap", walk_parallel, "keyUniverse", "size", .start = "vals"},
    {"TreeMap", walk_tree, "root", .size = "size"},
    {"HashSet", .field = "map", .is_set = true},
    {"HashSet", .field = "backingMap", .is_set = true},
    {"TreeSet", .field = "m", .is_set = true},
    {"ImmutableCollections$List12", walk_few, "e0", .start = "e1"},
    {"ImmutableCollections$Set12", walk_few, "e0", .start = "e1"},
    {"ImmutableCollections$ListN", walk_array, "elements", .size = "elements"},
    {"ImmutableCollections$SetN", walk_sparse, "elements", .size = "size"},
    {"ImmutableCollections$Map1", walk_one_pair, "k0", .start = "v0"},
    {"ImmutableCollections$MapN", walk_pairs, "table", .size = "size"},
    {"Collections$SingletonList", walk_few, .field = "element"},
    {"Collections$SingletonSet", walk_few, .field = "element"},
    {"Collections$SingletonMap", walk_one_pair, "k", .start = "v"},
    {"Collections$UnmodifiableCollection", .field = "c"},
    {"Collections$SynchronizedCollection", .field = "c"},
    {"Collections$UnmodifiableMap", .field = "m"},
    {"Collections$SynchronizedMap", .field = "m"},
    {"Collections$SetFromMap", .field = "m", .is_set = true},
    {"concurrent.ConcurrentHashMap", walk_table, "table", .size = "baseCount"},
    {"concurrent.ConcurrentHashMap$KeySetView", .field = "map", .is_set = true},
    {"concurrent.ConcurrentSkipListMap", walk_skip_list, .field = "head"},
    {"concurrent.ConcurrentSkipListSet", .field = "m", .is_set = true},
    {"concurrent.CopyOnWriteArrayList", walk_array, "array", .size = "array"},
    {"concurrent.CopyOnWriteArrayList", walk_array, "elements", .size = "elements"},
    {"concurrent.CopyOnWriteArraySet", .field = "al"},
    {"concurrent.ArrayBlockingQueue", walk_array, "items", "count", .start = "takeIndex"},
    {"concurrent.PriorityBlockingQueue", walk_array, "queue", .size = "size"},
    {"concurrent.DelayQueue", .field = "q"},
    {"concurrent.LinkedBlockingQueue", walk_links, "head", "count", .start = "next"},
    {"concurrent.LinkedBlockingDeque", walk_links, "first", "count", .start = "next"},
    {"concurrent.ConcurrentLinkedQueue", walk_links, "head", .start = "next"},
    {"concurrent.ConcurrentLinkedDeque", walk_links, "head", .start = "next"},
    {"concurrent.LinkedTransferQueue", walk_links, "head", .start = "next"},
};

static const struct kind *kind_of(const struct hp_class *cls)
{
    static const struct kind with_tails = {.walk = walk_tails};
    if (cls->extras & (1 << HP_EXTRA_ITEMS | 1 << HP_EXTRA_ENTRIES))
        return &with_tails;
    for (; cls; cls = cls->super) {
        if (strncmp(cls->public.name, PACKAGE, strlen(PACKAGE)) != 0)
            continue;
        for (const struct kind *kind = kinds; kind < kinds + HP_COUNT(kinds); kind++)
            if (!strcmp(cls->public.name + strlen(PACKAGE), kind->name) &&
                hp_class_slot(cls, NULL, kind->field).type == HPROF_TYPE_OBJECT &&
                (!kind->size || hp_class_slot(cls, NULL, kind->size).type))
                return kind;
    }
    return NULL;
}

bool hp_is_collection(const struct hp_class *cls)
{
    return kind_of(cls);
}

static bool unwrap(struct walk *walk)
{
    for (unsigned i = 0; i < MAX_WRAPPERS && (walk->kind = kind_of(walk->object.cls)); i++) {
        if (walk->kind->walk)
            return true;
        walk->keys_only |= walk->kind->is_set;
        if (!follow(walk, &walk->object, walk->kind->field))
            break;
    }
    return false;
}

static bool count_entry(void *context, const struct hp_entry *entry)
{
    (void)entry;
    ++*(uint64_t *)context;
    return true;
}

uint64_t hp_collection_size(const struct hprof_heap *heap, const struct hp_object *object)
{
    uint64_t count = 0;
    struct walk walk = {heap, .object = *object, .steps = GLANCE, count_entry, &count};
    if (!unwrap(&walk))
        return HPROF_ABSENT;
    const struct hp_tail_data *tails = walk.object.extras.tails;
    if (walk.kind->walk == walk_tails)
        return tails[HP_EXTRA_ITEMS].data || tails[HP_EXTRA_ENTRIES].data
                   ? tails[HP_EXTRA_ITEMS].count + tails[HP_EXTRA_ENTRIES].count / 2ull
                   : HPROF_ABSENT;
    if (walk.kind->size)
        return stated_size(&walk);
    walk.kind->walk(&walk);
    return walk.steps ? count : HPROF_ABSENT;
}

bool hp_each_entry(const struct hprof_heap *heap, const struct hp_object *object, uint64_t steps,
                   hp_entry_fn *visit, void *context)
{
    /* No honest collection has more slots and links than the dump has room for ids. */
    steps = hp_min(steps, heap->file.heap_bytes / heap->file.id_size);
    struct walk walk = {heap, .object = *object, .steps = steps, visit, context};
    if (!unwrap(&walk))
        return false;
    walk.kind->walk(&walk);
    return true;
}
