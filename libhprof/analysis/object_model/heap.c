/* The calls on the heap as a whole: preparing it, and finding an object by its id. */
#include "analysis/object_model/handle.h"
#include "index/instances.h"
#include "index/referrers.h"
#include "index/statics.h"
#include "index/tree.h"

#include <inttypes.h>

static const struct {
    unsigned needed_by; /* These are bits of enum hprof_preparation. */
    const struct hp_part *part;
} prepared_parts[] = {
    {HPROF_PREPARE_ALL, &hp_offsets_part},
    {HPROF_PREPARE_OBJECTS | HPROF_PREPARE_INCOMING, &hp_statics_part},
    {HPROF_PREPARE_OBJECTS | HPROF_PREPARE_INCOMING, &hp_all_roots_part},
    {HPROF_PREPARE_INSTANCES | HPROF_PREPARE_INCOMING, &hp_instances_part},
    {HPROF_PREPARE_INCOMING, &hp_referrers_part},
    {HPROF_PREPARE_DOMINATORS, &hp_subtrees_part},
};

enum hprof_status hprof_heap_prepare(struct hprof_heap *heap, unsigned preparations,
                                     struct hprof_error *error)
{
    if (preparations & ~(unsigned)HPROF_PREPARE_ALL)
        return hp_reject(error, HPROF_ERROR_MISUSE, "this preparation needs a newer libhprof");
    const struct hp_part *parts[HP_COUNT(prepared_parts) + 1] = {0};
    for (size_t i = 0, count = 0; i < HP_COUNT(prepared_parts); i++)
        if (preparations & prepared_parts[i].needed_by)
            parts[count++] = prepared_parts[i].part;
    return hp_index_require_shared_list(heap, error, parts);
}

enum hprof_status hprof_heap_find_object(struct hprof_heap *heap, uint64_t id,
                                         struct hprof_handle *out, struct hprof_error *error)
{
    *out = (struct hprof_handle){0};
    uint32_t node = hp_node(heap, id);
    if (!node)
        return hp_not_found(
            error, "no object has the id 0x%" PRIx64 "; ids differ from one dump to the next", id);
    enum hprof_status status = hp_index_require_shared(heap, error, &hp_offsets_part);
    if (!status)
        *out = hp_handle_of(heap, node);
    return status;
}
