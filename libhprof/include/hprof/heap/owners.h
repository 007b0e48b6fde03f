/*
 * Who owns the heap. Include <hprof/heap.h>.
 *
 * Each reachable byte is charged to one owner, which is a reference as a programmer would name it,
 * such as "shop.Service.sessions". hprof_heap_holders(3) gives the spellings and the rules.
 */
#ifndef HPROF_HEAP_OWNERS_H
#define HPROF_HEAP_OWNERS_H

#include <hprof/heap/object.h>

HPROF_BEGIN_DECLS

/*
 * Points `*name` at the spelling of the object's owner, which lives as long as the heap. It fails
 * for an unreachable object. It follows the conventions of <hprof/heap/object.h>.
 */
HPROF_API enum hprof_status hprof_object_owner(struct hprof_handle object, const char **name,
                                               struct hprof_error *error);

HPROF_END_DECLS
#endif
