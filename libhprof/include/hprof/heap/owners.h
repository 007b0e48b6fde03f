/*
 * Who owns the heap. Include <hprof/heap.h>.
 *
 * Each reachable byte is charged to one owner, which is a reference as a programmer would name it,
 * such as "shop.Service.sessions". hprof_heap_holders(3) gives the spellings and the rules.
 */
#ifndef HPROF_HEAP_OWNERS_H
#define HPROF_HEAP_OWNERS_H

#include <hprof/heap/holders.h>
#include <hprof/heap/object.h>

HPROF_BEGIN_DECLS

struct hprof_owner_row {
    const char *name; /* It lives as long as the heap. */
    enum hprof_holder_kind kind;
    uint64_t count, bytes; /* of the matching objects that are charged to it */
    uint64_t entries;      /* in the collections that it refers to, or HPROF_ABSENT */
    uint64_t id;           /* the object that it refers to, or the largest of several */
};

typedef bool hprof_owner_fn(void *context, const struct hprof_owner_row *row);

/* Visits the owners of the reachable objects of the matching classes, most bytes first. */
HPROF_API enum hprof_status hprof_heap_owners(struct hprof_heap *heap,
                                              const struct hprof_query *query,
                                              hprof_owner_fn *visit, void *context);

/*
 * Points `*name` at the spelling of the object's owner, which lives as long as the heap. It fails
 * for an unreachable object. It follows the conventions of <hprof/heap/object.h>.
 */
HPROF_API enum hprof_status hprof_object_owner(struct hprof_handle object, const char **name,
                                               struct hprof_error *error);

HPROF_END_DECLS
#endif
