#include "java/collection_kinds.h"

#include "java/java.h"
#include "model/vm_names.h"

#define UTIL "java.util."
#define CONCURRENT "java.util.concurrent."
#define COLLECT HP_GUAVA "collect."
#define CLOJURE "clojure.lang."
#define KOTLIN "kotlin.collections."
#define IMMUTABLE "scala.collection.immutable."
#define MUTABLE "scala.collection.mutable."
/* These describe a collection that shows all entries of another, its keys, or its values. */
#define WRAPS(field) HP_SHAPE_WRAPPER, .storage = (field)
#define KEYS_OF(field) WRAPS(field), .is_set = true
#define VALUES_OF(field) WRAPS(field), .is_values = true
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
    {UTIL "LinkedHashMap", HP_SHAPE_LIST, "head", "after", "size", .is_plain = true,
     .has_null_elements = true},
    {UTIL "HashMap", HP_SHAPE_BUCKETS, "table", "entryForNullKey", .size = "size", GROWS(HASHED),
     .has_null_elements = true},
    {UTIL "Properties", HP_SHAPE_WRAPPER, .storage = "map"},
    /* JDK 5 dumps some keys and values as null, although a Hashtable cannot hold one. */
    {UTIL "Hashtable", HP_SHAPE_BUCKETS, "table", .size = "count", GROWS(HASHED),
     .has_null_elements = true},
    {UTIL "Hashtable", HP_SHAPE_BUCKETS, "table", .size = "size", GROWS(HASHED)},
    {UTIL "WeakHashMap", HP_SHAPE_BUCKETS, "table", .size = "size", GROWS(HASHED),
     .has_null_elements = true},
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
    {CONCURRENT "ConcurrentHashMap", HP_SHAPE_SEGMENTS, .storage = "segments"},
    {CONCURRENT "ScheduledThreadPoolExecutor$DelayedWorkQueue", HP_SHAPE_ARRAY, "queue",
     .size = "size"},
    {CONCURRENT "ScheduledThreadPoolExecutor$DelayedWorkQueue", WRAPS("dq")},
    {CONCURRENT "atomic.AtomicReferenceArray", HP_SHAPE_ARRAY, "array", .size = "array"},
    {UTIL "RegularEnumSet", HP_SHAPE_BIT_SET, "universe", .second = "elements"},
    {UTIL "JumboEnumSet", HP_SHAPE_BIT_SET, "universe", .second = "elements"},
    {UTIL "Collections$EmptyList", .shape = HP_SHAPE_EMPTY},
    {UTIL "Collections$EmptySet", .shape = HP_SHAPE_EMPTY},
    {UTIL "Collections$EmptyMap", .shape = HP_SHAPE_EMPTY},

    /* These are Android's own, and its forms of the JDK's from Apache Harmony. */
    {"android.util.ArrayMap", HP_SHAPE_PAIR_ARRAY, "mArray", .size = "mSize"},
    {"android.util.ArraySet", HP_SHAPE_ARRAY, "mArray", .size = "mSize"},
    {UTIL "WeakHashMap", HP_SHAPE_BUCKETS, "elementData", .size = "elementCount",
     .has_null_elements = true},
    {UTIL "TreeSet", KEYS_OF("backingMap")},

    /* These are views of other collections. */
    {UTIL "Collections$CheckedCollection", WRAPS("c")},
    {UTIL "Collections$CheckedMap", WRAPS("m")},
    {UTIL "Collections$AsLIFOQueue", WRAPS("q")},
    {UTIL "HashMap$KeySet", KEYS_OF("this$0")},
    {UTIL "HashMap$Values", VALUES_OF("this$0")},
    {UTIL "HashMap$EntrySet", WRAPS("this$0")},
    {UTIL "LinkedHashMap$LinkedKeySet", KEYS_OF("this$0")},
    {UTIL "LinkedHashMap$LinkedValues", VALUES_OF("this$0")},
    {UTIL "LinkedHashMap$LinkedEntrySet", WRAPS("this$0")},
    {UTIL "Hashtable$KeySet", KEYS_OF("this$0")},
    {UTIL "Hashtable$ValueCollection", VALUES_OF("this$0")},
    {UTIL "WeakHashMap$KeySet", KEYS_OF("this$0")},
    {UTIL "WeakHashMap$Values", VALUES_OF("this$0")},
    {UTIL "IdentityHashMap$KeySet", KEYS_OF("this$0")},
    {UTIL "IdentityHashMap$Values", VALUES_OF("this$0")},
    {UTIL "EnumMap$KeySet", KEYS_OF("this$0")},
    {UTIL "EnumMap$Values", VALUES_OF("this$0")},
    {UTIL "TreeMap$Values", VALUES_OF("this$0")},
    {UTIL "TreeMap$EntrySet", WRAPS("this$0")},
    {UTIL "TreeMap$KeySet", KEYS_OF("m")},
    {CONCURRENT "ConcurrentHashMap$ValuesView", VALUES_OF("map")},
    {CONCURRENT "ConcurrentHashMap$EntrySetView", WRAPS("map")},
    {CONCURRENT "ConcurrentHashMap$KeySet", KEYS_OF("this$0")},
    {CONCURRENT "ConcurrentHashMap$Values", VALUES_OF("this$0")},
    {CONCURRENT "ConcurrentSkipListMap$KeySet", KEYS_OF("m")},
    {CONCURRENT "ConcurrentSkipListMap$Values", VALUES_OF("m")},

    {HP_CAFFEINE "BoundedLocalCache", WRAPS("data"), .has_entry_objects = true},
    {HP_CAFFEINE "UnboundedLocalCache", WRAPS("data")},
    {HP_CAFFEINE "BoundedLocalCache$BoundedLocalManualCache", WRAPS("cache")},
    {HP_CAFFEINE "BoundedLocalCache$BoundedLocalAsyncLoadingCache", WRAPS("cache")},
    {HP_CAFFEINE "UnboundedLocalCache$UnboundedLocalManualCache", WRAPS("cache")},
    {HP_CAFFEINE "UnboundedLocalCache$UnboundedLocalAsyncLoadingCache", WRAPS("cache")},
    {HP_GUAVA "cache.LocalCache", HP_SHAPE_SEGMENTS, .storage = "segments"},
    {HP_GUAVA "cache.LocalCache$LocalManualCache", WRAPS("localCache")},
    {COLLECT "MapMakerInternalMap", HP_SHAPE_SEGMENTS, .storage = "segments"},
    {COLLECT "EvictingQueue", WRAPS("delegate")},
    {COLLECT "RegularImmutableList", HP_SHAPE_ARRAY, "array", "offset", .size = "size"},
    {COLLECT "RegularImmutableList", HP_SHAPE_ARRAY, "array", .size = "array"},
    {COLLECT "RegularImmutableSet", HP_SHAPE_ARRAY, "elements", .size = "size"},
    {COLLECT "RegularImmutableSet", HP_SHAPE_ARRAY, "elements", .size = "elements"},
    {COLLECT "RegularImmutableMap", HP_SHAPE_ARRAY, "entries", .size = "entries",
     .has_entry_objects = true},
    {COLLECT "RegularImmutableBiMap", HP_SHAPE_ARRAY, "entries", .size = "entries",
     .has_entry_objects = true},
    {COLLECT "RegularImmutableMap$KeySet", KEYS_OF("map")},
    {COLLECT "RegularImmutableMap$Values", VALUES_OF("map")},
    {COLLECT "RegularImmutableSortedSet", WRAPS("elements")},
    {COLLECT "RegularImmutableAsList", WRAPS("delegateList")},
    {COLLECT "SingletonImmutableList", HP_SHAPE_FIELDS, .storage = "element"},
    {COLLECT "SingletonImmutableSet", HP_SHAPE_FIELDS, .storage = "element"},
    {COLLECT "SingletonImmutableBiMap", HP_SHAPE_PAIR_FIELDS, "singleKey", .second = "singleValue"},
    {COLLECT "JdkBackedImmutableSet", WRAPS("delegateList")},
    {COLLECT "JdkBackedImmutableMap", WRAPS("entries"), .has_entry_objects = true},
    {COLLECT "JdkBackedImmutableBiMap", WRAPS("entries"), .has_entry_objects = true},
    {COLLECT "ImmutableSortedMap", HP_SHAPE_TWO_LISTS, "keySet", .second = "valueList"},
    {COLLECT "ImmutableMapKeySet", KEYS_OF("map")},
    {COLLECT "ImmutableMapValues", VALUES_OF("map")},
    {COLLECT "ImmutableEnumSet", WRAPS("delegate")},
    {COLLECT "ImmutableEnumMap", WRAPS("delegate")},

    {CLOJURE "PersistentVector", HP_SHAPE_CLOJURE_VECTOR, "root", "tail", .size = "cnt"},
    {CLOJURE "PersistentList", HP_SHAPE_CONS, "_first", "_rest", "_count",
     .has_null_elements = true},
    {CLOJURE "PersistentList$EmptyList", .shape = HP_SHAPE_EMPTY},
    {CLOJURE "PersistentArrayMap", HP_SHAPE_PAIR_ARRAY, .storage = "array"},
    {CLOJURE "PersistentHashMap", HP_SHAPE_HASH_TRIE, "root", "nullValue", .size = "count"},
    {CLOJURE "PersistentHashSet", KEYS_OF("impl")},

    {IMMUTABLE "$colon$colon", HP_SHAPE_CONS, "head", "tl", .has_null_elements = true},
    {IMMUTABLE "$colon$colon", HP_SHAPE_CONS, "head", "next", .has_null_elements = true},
    {IMMUTABLE "Vector", HP_SHAPE_SCALA_VECTOR, "display0", "startIndex", .tail = "endIndex"},
    {IMMUTABLE "HashMap$HashTrieMap", HP_SHAPE_HASH_TRIE, "elems", .size = "size0"},
    {IMMUTABLE "HashSet$HashTrieSet", HP_SHAPE_HASH_TRIE, "elems", .size = "size0"},
    {IMMUTABLE "Nil$", .shape = HP_SHAPE_EMPTY},
    {IMMUTABLE "Map$EmptyMap$", .shape = HP_SHAPE_EMPTY},
    {IMMUTABLE "Set$EmptySet$", .shape = HP_SHAPE_EMPTY},
    {IMMUTABLE "Map$Map1", HP_SHAPE_NUMBERED_FIELDS, "key1", .second = "value1"},
    {IMMUTABLE "Map$Map2", HP_SHAPE_NUMBERED_FIELDS, "key1", .second = "value1"},
    {IMMUTABLE "Map$Map3", HP_SHAPE_NUMBERED_FIELDS, "key1", .second = "value1"},
    {IMMUTABLE "Map$Map4", HP_SHAPE_NUMBERED_FIELDS, "key1", .second = "value1"},
    {IMMUTABLE "Set$Set1", HP_SHAPE_NUMBERED_FIELDS, .storage = "elem1"},
    {IMMUTABLE "Set$Set2", HP_SHAPE_NUMBERED_FIELDS, .storage = "elem1"},
    {IMMUTABLE "Set$Set3", HP_SHAPE_NUMBERED_FIELDS, .storage = "elem1"},
    {IMMUTABLE "Set$Set4", HP_SHAPE_NUMBERED_FIELDS, .storage = "elem1"},
    {MUTABLE "ArrayBuffer", HP_SHAPE_ARRAY, "array", .size = "size0"},
    {MUTABLE "ListBuffer", WRAPS("scala$collection$mutable$ListBuffer$$start")},
    {MUTABLE "HashMap", HP_SHAPE_BUCKETS, "table", .size = "tableSize"},
    {MUTABLE "HashSet", HP_SHAPE_SPARSE_ARRAY, "table", .size = "tableSize"},
    {MUTABLE "LinkedHashMap", HP_SHAPE_LIST, "firstEntry", "later", .size = "tableSize"},

    /* Kotlin's other lists, sets and maps are those of the JDK. */
    {KOTLIN "EmptyList", .shape = HP_SHAPE_EMPTY},
    {KOTLIN "EmptySet", .shape = HP_SHAPE_EMPTY},
    {KOTLIN "EmptyMap", .shape = HP_SHAPE_EMPTY},
    {KOTLIN "ArrayAsCollection", HP_SHAPE_ARRAY, "values", .size = "values"},
    {KOTLIN "MapWithDefaultImpl", WRAPS("map")},
    {KOTLIN "MutableMapWithDefaultImpl", WRAPS("map")},
};

/* The names that a node's field may have, in order of preference. */
static const struct {
    const char *name, *other_name;
} node_fields[HP_NODE_FIELD_COUNT] = {
    [HP_NODE_ELEMENT] = {"item", "element"},
    [HP_NODE_KEY] = {"key", "referent"},
    [HP_NODE_VALUE] = {"val", "value"},
    [HP_NODE_NEXT] = {"next", NULL},
    [HP_NODE_FIRST] = {"first", "node"},
    [HP_NODE_LEFT] = {"left", NULL},
    [HP_NODE_RIGHT] = {"right", NULL},
    [HP_NODE_PARENT] = {"parent", NULL},
    [HP_NODE_VALUE_REFERENCE] = {"valueReference", NULL},
};

static bool is_list(const struct hp_collection_kind *kind)
{
    return kind->shape == HP_SHAPE_LIST || kind->shape == HP_SHAPE_CIRCULAR_LIST ||
           kind->shape == HP_SHAPE_CONS;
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
    if (layout->kind->shape == HP_SHAPE_EMPTY)
        return true;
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
        if (!strcmp(ancestor->public.name, HP_OBJECT_CLASS))
            break;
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
    if (role == HP_NODE_ELEMENT && kind->shape == HP_SHAPE_CONS)
        return hp_class_slot(node_class, NULL, kind->storage);
    struct hp_slot slot = hp_class_slot(node_class, NULL, node_fields[role].name);
    if (slot.type || !node_fields[role].other_name)
        return slot;
    return hp_class_slot(node_class, NULL, node_fields[role].other_name);
}
