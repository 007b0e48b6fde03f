/* Names the way in which one object refers to another. Needs HP_PART_OFFSETS. */
#ifndef HP_HEAP_VIA_H
#define HP_HEAP_VIA_H

#include "heap/value.h"

struct hp_via {
    enum hprof_via_kind kind;
    uint64_t target;                 /* an id, never null */
    uint64_t index;                  /* its position among the object's references of this kind */
    const struct hp_class *declarer; /* of a field or static */
    const char *field;               /* a field's name */
    uint64_t name_id; /* a static's UTF8 record; the object that is an attribute's name or a key */
    bool weak;        /* it is Reference.referent */
};

typedef bool hp_via_fn(void *context, const struct hp_via *via);

/*
 * Visits what makes the object's edges, but for the roots that a thread holds, until `visit`
 * returns false. Returns whether it reached the end. Any thread may call this and the next.
 */
bool hp_each_via(const struct hprof_heap *heap, const struct hp_object *object, hp_via_fn *visit,
                 void *context);
/* The first strong reference to an id, else a weak one. Takes as long as the object is. */
bool hp_find_via(const struct hprof_heap *heap, const struct hp_object *object, uint64_t target,
                 struct hp_via *via);

/*
 * `table`, `CACHE`, `[3]`, `["key"]`, `<class>` and so on. With `any`, an index or key is `[*]`.
 * Not for worker threads; false when out of memory.
 */
bool hp_via_text(struct hprof_heap *heap, const struct hp_via *via, bool any,
                 char out[HP_LABEL_SIZE]);

/* "soft", "weak", "final" or "phantom", for the class of a reference. */
const char *hp_weakness(const struct hp_class *cls);

#endif
