/*
 * The object model: small primitives with which a program can ask its own questions about a heap.
 *
 * A class is a `const struct hprof_class *`, and an object is a struct hprof_handle. Both are cheap
 * to copy, need no releasing, and stay valid until the heap is closed. A program finds a class,
 * reads its statics or iterates over its instances, and follows fields from there.
 *
 * Each call builds only the part of the index that it needs, the first time that it is needed. So
 * reading a field never computes dominators. hprof_heap_prepare() does that work ahead of time.
 *
 * The functions of this header may be called from several threads at once, but not while one of
 * the heap's other functions runs on another thread. A call that has to build something makes the
 * others that need it wait, so prepare first. No call touches hprof_heap_error(). One that fails
 * returns its status, or NULL, and overwrites `*error`. `error` may always be NULL. The heap's
 * progress callback runs in the middle of a build, so it must not call these functions.
 *
 * HPROF_ERROR_NOT_FOUND means that the dump does not have what was asked for: there is no such
 * field, the reference is null, the object is not a string, or the value was redacted. A null
 * class or field, as a failed lookup leaves it, gives the same status.
 */
#ifndef HPROF_HEAP_OBJECT_H
#define HPROF_HEAP_OBJECT_H

#include <hprof/heap/path.h>

HPROF_BEGIN_DECLS

/* An object. `cls` is NULL for a null reference, whose id is 0, and for one that names nothing. */
struct hprof_handle {
    uint64_t id;
    const struct hprof_class *cls;
    uint64_t opaque;
};

/* A field's declaration. It lives as long as the heap. */
struct hprof_field {
    const char *name;
    enum hprof_type type;
    bool is_static;
    const struct hprof_class *declared_by;
};

/* A typed value. `type` is 0 where the dump does not have the value. */
struct hprof_datum {
    enum hprof_type type;
    union {
        bool boolean;
        int64_t integer; /* This holds a byte, short, int or long, and a char as 0 to 65535. */
        double real;     /* This holds a float or a double. */
        struct hprof_handle object;
    } as;
};

/* ---- Preparing ---- */

enum hprof_preparation {
    HPROF_PREPARE_OBJECTS = 1,    /* for fields, statics, entries, outgoing references and roots */
    HPROF_PREPARE_INSTANCES = 2,  /* for the instances of a class */
    HPROF_PREPARE_INCOMING = 4,   /* for incoming references */
    HPROF_PREPARE_DOMINATORS = 8, /* for retained sizes, dominators and dominated objects */
    HPROF_PREPARE_ALL = 15,
};

/* Builds, or maps from the saved index, all that the given kinds of call need. */
HPROF_API enum hprof_status hprof_heap_prepare(struct hprof_heap *heap, unsigned preparations,
                                               struct hprof_error *error);

/* ---- Classes ---- */

/*
 * Finds one class by its name, which may be spelled as the `class_glob` of struct hprof_query. The
 * boot loader's class is preferred to others of its name. Any other ambiguity is an error.
 */
HPROF_API enum hprof_status hprof_heap_find_class(struct hprof_heap *heap, const char *name,
                                                  const struct hprof_class **out,
                                                  struct hprof_error *error);
/* Whether `ancestor` is the class itself or one of its superclasses. Dumps omit interfaces. */
HPROF_API bool hprof_class_extends(const struct hprof_class *cls,
                                   const struct hprof_class *ancestor);
/*
 * Finds an instance field that the class declares or inherits. Where a subclass hides a field, name
 * the declaring class too, as in "java.util.HashMap.size" or "HashMap.size".
 */
HPROF_API enum hprof_status hprof_class_find_field(const struct hprof_class *cls, const char *name,
                                                   const struct hprof_field **out,
                                                   struct hprof_error *error);
/* Reads a static field of the class or of a superclass, named as above. */
HPROF_API enum hprof_status hprof_class_static(const struct hprof_class *cls, const char *name,
                                               struct hprof_datum *out, struct hprof_error *error);
/* Finds the class object, which holds the class's statics and has a retained size of its own. */
HPROF_API enum hprof_status hprof_class_object(const struct hprof_class *cls,
                                               struct hprof_handle *out, struct hprof_error *error);

/* ---- Objects ---- */

HPROF_API enum hprof_status hprof_heap_find_object(struct hprof_heap *heap, uint64_t id,
                                                   struct hprof_handle *out,
                                                   struct hprof_error *error);
/* Returns the class that the object itself is, or NULL for any other object. */
HPROF_API const struct hprof_class *hprof_object_as_class(struct hprof_handle object);

/* Reads a field by its name, which is spelled as for hprof_class_find_field(). */
HPROF_API enum hprof_status hprof_object_field(struct hprof_handle object, const char *name,
                                               struct hprof_datum *out, struct hprof_error *error);
/* Reads an instance field that was found beforehand, which is faster in a loop. */
HPROF_API enum hprof_status hprof_object_read(struct hprof_handle object,
                                              const struct hprof_field *field,
                                              struct hprof_datum *out, struct hprof_error *error);

/*
 * Reads a string or a string builder as valid UTF-8. Like snprintf, it writes the whole characters
 * that fit and a NUL. Unless `length` is NULL, it receives the length of the whole text.
 */
HPROF_API enum hprof_status hprof_object_string(struct hprof_handle object, char *out,
                                                size_t capacity, size_t *length,
                                                struct hprof_error *error);
/*
 * Does the same for any object that reads as a value: a string, a box, an enum constant, a date, a
 * big number, a UUID, a path, an address and so on. The text has no quotes, and is what Java's
 * toString() gives. A char[] is its characters, and a byte[] is its text or else "0x" and hex.
 */
HPROF_API enum hprof_status hprof_object_value(struct hprof_handle object, char *out,
                                               size_t capacity, size_t *length,
                                               struct hprof_error *error);
/* Reads the primitive in a box such as Integer, or in an AtomicLong and its like. */
HPROF_API enum hprof_status hprof_object_unbox(struct hprof_handle object, struct hprof_datum *out,
                                               struct hprof_error *error);
/* Writes the short text that the commands show beside an object. The wording may change. */
HPROF_API enum hprof_status hprof_object_label(struct hprof_handle object, char *out,
                                               size_t capacity, struct hprof_error *error);

/* Gives the length of an array, or the number of entries in a collection. */
HPROF_API enum hprof_status hprof_object_length(struct hprof_handle object, uint64_t *out,
                                                struct hprof_error *error);
/*
 * Copies `count` elements of an array from index `first` on, in the machine's byte order. `type`
 * must be the array's element type. A boolean is a bool, a char is a uint16_t, and a
 * reference is a struct hprof_handle.
 */
HPROF_API enum hprof_status hprof_object_slice(struct hprof_handle array, enum hprof_type type,
                                               uint64_t first, uint64_t count, void *out,
                                               struct hprof_error *error);

/* Returns the bytes that the object itself takes, or HPROF_ABSENT where there is no object. */
HPROF_API uint64_t hprof_object_shallow(struct hprof_handle object);
/* Both fail for an unreachable object. The virtual root, as a dominator, is a null handle. */
HPROF_API enum hprof_status hprof_object_retained(struct hprof_handle object, uint64_t *out,
                                                  struct hprof_error *error);
HPROF_API enum hprof_status hprof_object_dominator(struct hprof_handle object,
                                                   struct hprof_handle *out,
                                                   struct hprof_error *error);

/* ---- Iterators ---- */

/*
 * What an iterator yields. Each function below says which members it sets, and the others are zero.
 * Where `value` is a reference, `object` repeats it.
 */
struct hprof_item {
    struct hprof_handle object;
    const struct hprof_class *cls;
    const struct hprof_field *field;
    struct hprof_datum value;
    struct hprof_handle key;
    bool has_key;
    bool is_weak; /* The reference is the referent of a java.lang.ref.Reference. */
    enum hprof_via_kind kind;
    uint64_t index;
    const struct hprof_root *root;
};

/* An iterator belongs to one thread at a time. Close it before its heap. */
struct hprof_iterator;

/* Returns the next item, which is valid until the next call, or NULL at the end. It cannot fail. */
HPROF_API const struct hprof_item *hprof_iterator_next(struct hprof_iterator *iterator);
/* Both this and hprof_iterator_next() accept NULL, as an iterator without items. */
HPROF_API void hprof_iterator_close(struct hprof_iterator *iterator);

/* Yields `cls` for each class that matches a glob, or for all with NULL. Fails if none matches. */
HPROF_API struct hprof_iterator *hprof_heap_iterate_classes(struct hprof_heap *heap,
                                                            const char *class_glob,
                                                            struct hprof_error *error);
/* Yields `root` and `object` for each root in file order, and then for each inferred one. */
HPROF_API struct hprof_iterator *hprof_heap_iterate_roots(struct hprof_heap *heap,
                                                          struct hprof_error *error);
/* Yields `object` for each instance, reachable or not, class by class and then by address. */
HPROF_API struct hprof_iterator *hprof_class_iterate_instances(const struct hprof_class *cls,
                                                               bool with_subclasses,
                                                               struct hprof_error *error);
/*
 * Yields the instances of this class alone, in file order. It reads the whole dump instead of
 * building anything, which is the faster way to visit a common class once.
 */
HPROF_API struct hprof_iterator *hprof_class_scan_instances(const struct hprof_class *cls,
                                                            struct hprof_error *error);
/* Yields `field` for each instance field of the class, with the inherited ones last. */
HPROF_API struct hprof_iterator *hprof_class_iterate_fields(const struct hprof_class *cls,
                                                            struct hprof_error *error);
/* Yields `field` and `value` for each static field that the class itself declares. */
HPROF_API struct hprof_iterator *hprof_class_iterate_statics(const struct hprof_class *cls,
                                                             struct hprof_error *error);
/* Yields `field` and `value` for each instance field, with the inherited ones last. */
HPROF_API struct hprof_iterator *hprof_object_iterate_fields(struct hprof_handle object,
                                                             struct hprof_error *error);
/*
 * Yields `index` and `value` for each element of an array or each entry of a known collection. For
 * a map it sets `has_key` and `key` too.
 */
HPROF_API struct hprof_iterator *hprof_object_iterate_entries(struct hprof_handle object,
                                                              struct hprof_error *error);
/*
 * Both yield each edge of the object graph that leaves or enters the object. `object` is the other
 * end, which is a null handle for the virtual root. They set `kind` and `is_weak`, and whichever
 * of `field`, `index`, `key` and `root` names the edge. An attribute's name is its `key`.
 */
HPROF_API struct hprof_iterator *hprof_object_iterate_outgoing(struct hprof_handle object,
                                                               struct hprof_error *error);
HPROF_API struct hprof_iterator *hprof_object_iterate_incoming(struct hprof_handle object,
                                                               struct hprof_error *error);
/* Yields `object` for each object that this one immediately dominates, in no particular order. */
HPROF_API struct hprof_iterator *hprof_object_iterate_dominated(struct hprof_handle object,
                                                                struct hprof_error *error);
/* Does the same for the virtual root, and so yields the top of the dominator tree. */
HPROF_API struct hprof_iterator *hprof_heap_iterate_dominated(struct hprof_heap *heap,
                                                              struct hprof_error *error);

HPROF_END_DECLS
#endif
