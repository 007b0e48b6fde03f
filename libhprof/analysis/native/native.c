/* Reports native memory: first the categories that a runtime recorded, and then the buffers. */
#include "analysis/native/pools.h"
#include "analysis/query.h"
#include "model/metadata.h"

/* Returns false where the caller asked to stop. */
static bool visit_categories(const struct hprof_heap *heap, hprof_native_fn *visit, void *context)
{
    for (const struct hp_metadata_record *record = NULL;
         (record = hp_metadata_next(heap, record, "native"));) {
        struct hprof_native_row row = {.name = hp_metadata_text(record, "category"),
                                       .reserved = hp_metadata_number(record, "reserved"),
                                       .committed = hp_metadata_number(record, "committed"),
                                       .peak = hp_metadata_number(record, "peak"),
                                       .buffers = HPROF_ABSENT};
        if (row.name && !visit(context, &row))
            return false;
    }
    return true;
}

static void visit_pools(const struct hp_buffer_pools *pools, hprof_native_fn *visit, void *context)
{
    for (unsigned kind = HPROF_NATIVE_DIRECT; kind < HP_NATIVE_KINDS; kind++) {
        if (kind >= HPROF_NATIVE_WRAPPED && !pools->rows[kind].buffers)
            continue;
        if (!visit(context, &pools->rows[kind]))
            return;
    }
}

enum hprof_status hp_compute_native(struct hprof_heap *heap, hprof_native_fn *visit, void *context)
{
    hp_query_reset(heap);
    if (!visit_categories(heap, visit, context))
        return HPROF_OK;
    struct hp_buffer_pools pools;
    bool found = hp_find_buffers(heap, &pools);
    hp_buffer_pools_free(heap, &pools);
    if (found && pools.are_known)
        visit_pools(&pools, visit, context);
    return heap->error.status;
}
