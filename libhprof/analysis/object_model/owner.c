/* The owner of one object. */
#include "analysis/object_model/handle.h"
#include "analysis/owners/owners.h"

enum hprof_status hprof_object_owner(struct hprof_handle handle, const char **name,
                                     struct hprof_error *error)
{
    *name = NULL;
    struct hp_object object;
    enum hprof_status status = hp_handle_decode(handle, &object, error);
    if (status)
        return status;
    struct hprof_heap *heap = object.cls->heap;
    status = hp_index_require_shared(heap, error, &hp_owners_part);
    if (status)
        return status;
    *name = hp_owner_name(heap, hp_owner_of(heap, hp_ids_find(&heap->ids, object.id)));
    return *name ? HPROF_OK : hp_reject_kind(handle, "reachable", error);
}
