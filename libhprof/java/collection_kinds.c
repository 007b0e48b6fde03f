#include "java/collection_kinds.h"

#include "java/java.h"

#define UTIL "java.util."
#define CONCURRENT "java.util.concurrent."
/* A collection whose unused capacity is analyzed, and which is waste when it is empty. */
#define GROWS(how) .growth = HP_GROWTH_##how, .is_plain = true

/*
 * Several rows may name one class, because its fields differ between JDKs and Android. The first
 * row whose `storage` and `size` fields exist applies.
 */
static const struct hp_collection_kind kinds[] = {
    {UTIL "ArrayList", HP_SHAPE_ARRAY, "elementData", .size = "size", GROWS(DENSE)},
    {UTIL "ArrayList", HP_SHAPE_ARRAY, "array", .size = "size", GROWS(DENSE)},
    {UTIL "Vector", HP_SHAPE_ARRAY, "elementData", .size = "elementCount", GROWS(DENSE)},
    {UTIL "Stack", HP_SHAPE_INHERITED, .is_plain = true},
    {UTIL "Arrays$ArrayList", HP_SHAPE_ARRAY, "a", .size = "a"},
    {UTIL "PriorityQueue", HP_SHAPE_ARRAY, "queue", .size = "size", GROWS(DENSE)},
    {UTIL "ArrayDeque", HP_SHAPE_SPARSE_ARRAY, "elements", "head", .tail = "tail", GROWS(RING)},
    {UTIL "LinkedList", HP_SHAPE_LIST, "first", "next", "size", GROWS(NO_ARRAY),
     .has_null_elements = true},
    {UTIL "LinkedList", HP_SHAPE_CIRCULAR_LIST, "header", "next", "size", GROWS(NO_ARRAY),
     .has_null_elements = true},
    {UTIL "LinkedHashMap", HP_SHAPE_LIST, "head", "after", "size", .is_plain = true},
    {UTIL "HashMap", HP_SHAPE_BUCKETS, "table", .size = "size", GROWS(HASHED)},
    {UTIL "Properties", HP_SHAPE_WRAPPER, .storage = "map"},
    {UTIL "Hashtable", HP_SHAPE_BUCKETS, "table", .size = "count", GROWS(HASHED)},
    {UTIL "Hashtable", HP_SHAPE_BUCKETS, "table", .size = "size", GROWS(HASHED)},
    {UTIL "WeakHashMap", HP_SHAPE_BUCKETS, "table", .size = "size", GROWS(HASHED)},
    {UTIL "IdentityHashMap", HP_SHAPE_PAIR_ARRAY, "table", .size = "size", GROWS(IDENTITY)},
    {UTIL "EnumMap", HP_SHAPE_TWO_ARRAYS, "keyUniverse", "vals", .size = "size"},
    {UTIL "TreeMap", HP_SHAPE_TREE, "root", .size = "size", GROWS(NO_ARRAY)},
    {UTIL "HashSet", HP_SHAPE_WRAPPER, "map", .is_set = true, .is_plain = true},
    {UTIL "HashSet", HP_SHAPE_WRAPPER, "backingMap", .is_set = true, .is_plain = true},
    {UTIL "LinkedHashSet", HP_SHAPE_INHERITED, .is_set = true, .is_plain = true},
    {UTIL "TreeSet", HP_SHAPE_WRAPPER, "m", .is_set = true, .is_plain = true},
    {UTIL "ImmutableCollections$List12", HP_SHAPE_FIELDS, "e0", .second = "e1"},
    {UTIL "ImmutableCollections$Set12", HP_SHAPE_FIELDS, "e0", .second = "e1"},
    {UTIL "ImmutableCollections$ListN", HP_SHAPE_ARRAY, "elements", .size = "elements"},
    {UTIL "ImmutableCollections$SetN", HP_SHAPE_SPARSE_ARRAY, "elements", .size = "size"},
    {UTIL "ImmutableCollections$Map1", HP_SHAPE_PAIR_FIELDS, "k0", .second = "v0"},
    {UTIL "ImmutableCollections$MapN", HP_SHAPE_PAIR_ARRAY, "table", .size = "size"},
    {UTIL "Collections$SingletonList", HP_SHAPE_FIELDS, .storage = "element"},
    {UTIL "Collections$SingletonSet", HP_SHAPE_FIELDS, .storage = "element"},
    {UTIL "Collections$SingletonMap", HP_SHAPE_PAIR_FIELDS, "k", .second = "v"},
    {UTIL "Collections$UnmodifiableCollection", HP_SHAPE_WRAPPER, .storage = "c"},
    {UTIL "Collections$SynchronizedCollection", HP_SHAPE_WRAPPER, .storage = "c"},
    {UTIL "Collections$UnmodifiableMap", HP_SHAPE_WRAPPER, .storage = "m"},
    {UTIL "Collections$SynchronizedMap", HP_SHAPE_WRAPPER, .storage = "m"},
    {UTIL "Collections$SetFromMap", HP_SHAPE_WRAPPER, "m", .is_set = true},
    {CONCURRENT "ConcurrentHashMap", HP_SHAPE_BUCKETS, "table", "nextTable", "baseCount",
     .cells = "counterCells", GROWS(HASHED)},
    {CONCURRENT "ConcurrentHashMap$KeySetView", HP_SHAPE_WRAPPER, "map", .is_set = true},
    {CONCURRENT "ConcurrentSkipListMap", HP_SHAPE_SKIP_LIST, .storage = "head"},
    {CONCURRENT "ConcurrentSkipListSet", HP_SHAPE_WRAPPER, "m", .is_set = true},
    {CONCURRENT "CopyOnWriteArrayList", HP_SHAPE_ARRAY, "array", .size = "array"},
    {CONCURRENT "CopyOnWriteArrayList", HP_SHAPE_ARRAY, "elements", .size = "elements"},
    {CONCURRENT "CopyOnWriteArraySet", HP_SHAPE_WRAPPER, .storage = "al"},
    {CONCURRENT "ArrayBlockingQueue", HP_SHAPE_ARRAY, "items", "takeIndex", .size = "count"},
    {CONCURRENT "PriorityBlockingQueue", HP_SHAPE_ARRAY, "queue", .size = "size"},
    {CONCURRENT "DelayQueue", HP_SHAPE_WRAPPER, .storage = "q"},
    {CONCURRENT "LinkedBlockingQueue", HP_SHAPE_LIST, "head", "next", .size = "count"},
    {CONCURRENT "LinkedBlockingDeque", HP_SHAPE_LIST, "first", "next", .size = "count"},
    {CONCURRENT "ConcurrentLinkedQueue", HP_SHAPE_LIST, "head", .second = "next"},
    {CONCURRENT "ConcurrentLinkedDeque", HP_SHAPE_LIST, "head", .second = "next"},
    {CONCURRENT "LinkedTransferQueue", HP_SHAPE_LIST, "head", .second = "next"},
};

/* The names that a node's field may have, in order of preference. */
static const struct {
    const char *name, *other_name;
} node_fields[HP_NODE_FIELD_COUNT] = {
    [HP_NODE_ELEMENT] = {"item", "element"}, [HP_NODE_KEY] = {"key", "referent"},
    [HP_NODE_VALUE] = {"val", "value"},      [HP_NODE_NEXT] = {"next", NULL},
    [HP_NODE_FIRST] = {"first", "node"},     [HP_NODE_LEFT] = {"left", NULL},
    [HP_NODE_RIGHT] = {"right", NULL},       [HP_NODE_PARENT] = {"parent", NULL},
};

static bool is_list(const struct hp_collection_kind *kind)
{
    return kind->shape == HP_SHAPE_LIST || kind->shape == HP_SHAPE_CIRCULAR_LIST;
}

/* Returns the next row from `kind` on that names the class, or null. */
static const struct hp_collection_kind *find_row(const struct hp_collection_kind *kind,
                                                 const struct hp_class *cls)
{
    for (; kind < kinds + HP_COUNT(kinds); kind++)
        if (kind->name[0] == cls->public.name[0] && !strcmp(kind->name, cls->public.name))
            return kind;
    return NULL;
}

static struct hp_collection_layout resolve_row(const struct hp_class *cls,
                                               const struct hp_class *ancestor,
                                               const struct hp_collection_kind *kind)
{
    return (struct hp_collection_layout){
        .kind = kind,
        .storage = hp_inherited_slot(cls, ancestor, kind->storage),
        .second = hp_inherited_slot(cls, ancestor, is_list(kind) ? NULL : kind->second),
        .size = hp_inherited_slot(cls, ancestor, kind->size),
        .cells = hp_inherited_slot(cls, ancestor, kind->cells),
        .tail = hp_inherited_slot(cls, ancestor, kind->tail),
    };
}

static bool has_entries(const struct hp_collection_layout *layout)
{
    return layout->storage.type == HPROF_TYPE_OBJECT && (!layout->kind->size || layout->size.type);
}

static bool has_growth(const struct hp_collection_layout *layout)
{
    if (!layout->kind->growth || !(layout->size.type || layout->tail.type))
        return false;
    return layout->kind->growth == HP_GROWTH_NO_ARRAY || layout->storage.type == HPROF_TYPE_OBJECT;
}

static bool find_layout(const struct hp_class *cls,
                        bool (*applies)(const struct hp_collection_layout *layout),
                        struct hp_collection_layout *layout)
{
    for (const struct hp_class *ancestor = cls; ancestor; ancestor = ancestor->super) {
        const struct hp_collection_kind *kind = find_row(kinds, ancestor);
        for (; kind; kind = find_row(kind + 1, ancestor)) {
            *layout = resolve_row(cls, ancestor, kind);
            if (applies(layout))
                return true;
        }
    }
    return false;
}

bool hp_collection_layout(const struct hp_class *cls, struct hp_collection_layout *layout)
{
    static const struct hp_collection_kind with_tails = {.shape = HP_SHAPE_TAILS};
    if (!(cls->extras & (1u << HP_EXTRA_ITEMS | 1u << HP_EXTRA_ENTRIES)))
        return find_layout(cls, has_entries, layout);
    *layout = (struct hp_collection_layout){.kind = &with_tails};
    return true;
}

bool hp_growth_layout(const struct hp_class *cls, struct hp_collection_layout *layout)
{
    return find_layout(cls, has_growth, layout);
}

const struct hp_collection_kind *hp_collection_kind(const struct hp_class *cls)
{
    return find_row(kinds, cls);
}

/* The nearest field is the right one here: the `next` of a WeakHashMap.Entry hides Reference's. */
struct hp_slot hp_node_slot(const struct hp_collection_kind *kind,
                            const struct hp_class *node_class, enum hp_node_field role)
{
    if (role == HP_NODE_NEXT && is_list(kind))
        return hp_class_slot(node_class, NULL, kind->second);
    struct hp_slot slot = hp_class_slot(node_class, NULL, node_fields[role].name);
    if (slot.type || !node_fields[role].other_name)
        return slot;
    return hp_class_slot(node_class, NULL, node_fields[role].other_name);
}
