/*
 * Finds what a person means by a text such as App.CACHE.entries["key"].items[3]. These functions
 * belong to the object model, and follow the conventions of <hprof/heap/object.h>.
 *
 * A path begins with an object's id in hexadecimal, or with a class name, which stands for the
 * class object. Any number of steps follow:
 *
 *     .name              a field, a static field of a class object, or an array's `length`
 *     .(HashMap.size)    a field that a subclass hides
 *     [3]                an element of an array or a collection, or the value for a map's key 3
 *     ["key"]  [PAID]    the value for a key that is a string or an enum constant
 *
 * A text that is not a path fails with HPROF_ERROR_MISUSE. A step that leads nowhere fails with
 * HPROF_ERROR_NOT_FOUND, and the message lists the fields, statics or keys that do exist. The last
 * step may give a primitive or a null reference.
 */
#ifndef HPROF_HEAP_RESOLVE_H
#define HPROF_HEAP_RESOLVE_H

#include <hprof/heap/object.h>

HPROF_BEGIN_DECLS

HPROF_API enum hprof_status hprof_heap_resolve(struct hprof_heap *heap, const char *text,
                                               struct hprof_datum *out, struct hprof_error *error);
/* Follows steps from an object, such as customer.name or [0].id. The first dot is optional. */
HPROF_API enum hprof_status hprof_object_resolve(struct hprof_handle object, const char *text,
                                                 struct hprof_datum *out,
                                                 struct hprof_error *error);

HPROF_END_DECLS
#endif
