/* The table of collection classes. Each row says how one class stores its entries. */
#ifndef HP_JAVA_COLLECTION_KINDS_H
#define HP_JAVA_COLLECTION_KINDS_H

#include "model/class.h"

#define HP_CAFFEINE "com.github.benmanes.caffeine.cache."
#define HP_GUAVA "com.google.common."

/* Each comment says what the `storage` and `second` fields of a row mean for that shape. */
enum hp_collection_shape {
    HP_SHAPE_INHERITED,     /* The row of a superclass describes the storage. */
    HP_SHAPE_WRAPPER,       /* `storage` is another collection. */
    HP_SHAPE_ARRAY,         /* `storage` has `size` elements, from the index in `second` on. */
    HP_SHAPE_SPARSE_ARRAY,  /* Likewise, but every slot that is not null is an element. */
    HP_SHAPE_PAIR_ARRAY,    /* Keys and values alternate in `storage`. */
    HP_SHAPE_TWO_ARRAYS,    /* `storage` has the keys and `second` has the values. */
    HP_SHAPE_FIELDS,        /* `storage` is an element, and `second` may be another. */
    HP_SHAPE_PAIR_FIELDS,   /* `storage` is the only key and `second` is its value. */
    HP_SHAPE_LIST,          /* `storage` is the first node. Nodes are linked by `second`. */
    HP_SHAPE_CIRCULAR_LIST, /* Likewise, but `storage` is a header without an element. */
    HP_SHAPE_SKIP_LIST,     /* `storage` is the top index, whose node is the list's header. */
    HP_SHAPE_BUCKETS,       /* `storage` is a hash table, and `second` its successor or a node. */
    HP_SHAPE_TREE,          /* `storage` is the root of a binary search tree. */
    HP_SHAPE_SEGMENTS,      /* `storage` is an array of segments, each with a table and a count. */
    HP_SHAPE_TWO_LISTS,     /* `storage` is a list of the keys, and `second` one of the values. */
    HP_SHAPE_NUMBERED_FIELDS, /* `storage` is the first element or key, and `second` its value. */
    HP_SHAPE_BIT_SET,        /* `storage` has all possible elements, and `second` a bit for each. */
    HP_SHAPE_CONS,           /* The object is the first node. `storage` is its element. */
    HP_SHAPE_HASH_TRIE,      /* The root is the object, or `storage` if `second` is null's value. */
    HP_SHAPE_CLOJURE_VECTOR, /* `storage` is the root of a trie, and `second` is its last block. */
    HP_SHAPE_SCALA_VECTOR,   /* `storage` is a block of a trie, and `second` is the first index. */
    HP_SHAPE_EMPTY,          /* The class has no entries, and no field matters. */
    HP_SHAPE_TAILS,          /* The object has tails (model/extras.h), and no field matters. */
};

/* How many array slots a collection needs for its entries. */
enum hp_growth {
    HP_GROWTH_UNKNOWN,  /* Its capacity is fixed, or is not analyzed. */
    HP_GROWTH_NO_ARRAY, /* It allocates a node for each entry, and nothing in advance. */
    HP_GROWTH_DENSE,    /* It needs one slot for each element. */
    HP_GROWTH_RING,     /* It needs one slot for each element, and one to spare. */
    HP_GROWTH_HASHED,   /* It needs a power of two, and fills at most three quarters. */
    HP_GROWTH_IDENTITY, /* It needs two slots for each entry, and fills at most two thirds. */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for short initializers */
struct hp_collection_kind {
    const char *name;
    enum hp_collection_shape shape;
    /* These are the names of fields. All but `storage` may be null. */
    const char *storage, *second;
    const char *size;  /* It holds a number, an atomic number, or an array of that length. */
    const char *cells; /* It holds an array of counters that are added to the size. */
    const char *tail;  /* A ring without a size keeps the index after its last element here. */
    enum hp_growth growth;
    bool is_set;            /* The elements are the keys of the map that it wraps. */
    bool is_values;         /* The elements are the values of the map that it wraps. */
    bool has_entry_objects; /* Each element or value is an object with the real key and value. */
    bool has_null_elements; /* A node that holds only nulls is an entry, and no dummy. */
    bool is_plain;          /* An empty instance of this very class holds no state worth keeping. */
};

/* A row with its fields resolved for the instances of one class. */
struct hp_collection_layout {
    const struct hp_collection_kind *kind;
    struct hp_slot storage, second, size, cells, tail;
};

/* Finds the row by which the entries of a class are read. Returns false where there is none. */
bool hp_collection_layout(const struct hp_class *cls, struct hp_collection_layout *layout);
/* Finds the nearest row that has a `growth`. For a LinkedHashMap, this is HashMap's. */
bool hp_growth_layout(const struct hp_class *cls, struct hp_collection_layout *layout);
/* Returns the first row that names this very class, or null. */
const struct hp_collection_kind *hp_collection_kind(const struct hp_class *cls);

/* The roles of the fields in the nodes of lists, hash tables and trees. */
enum hp_node_field {
    HP_NODE_ELEMENT,
    HP_NODE_KEY,
    HP_NODE_VALUE,
    HP_NODE_VALUE_REFERENCE, /* Its referent is the value. */
    HP_NODE_NEXT,
    HP_NODE_FIRST, /* It leads from a tree bin or a skip list's index to the first real node. */
    HP_NODE_LEFT,
    HP_NODE_RIGHT,
    HP_NODE_PARENT,
    HP_NODE_FIELD_COUNT,
};

/* Finds the field that has a role in the nodes of a collection. */
struct hp_slot hp_node_slot(const struct hp_collection_kind *kind,
                            const struct hp_class *node_class, enum hp_node_field role);

#endif
