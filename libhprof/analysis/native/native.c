/* What is off the heap: the categories that a runtime recorded, then the buffers. */
#include "analysis/native/buffers.h"
#include "model/metadata.h"

static bool visit_categories(const struct hprof_heap *heap, hprof_native_fn *visit, void *context)
{
    for (const struct hp_metadata_record *note = NULL;
         (note = hp_metadata_next(heap, note, "native"));) {
        struct hprof_native_row row = {.name = hp_metadata_text(note, "category"),
                                       .reserved = hp_metadata_number(note, "reserved"),
                                       .committed = hp_metadata_number(note, "committed"),
                                       .peak = hp_metadata_number(note, "peak"),
                                       .buffers = HPROF_ABSENT};
        if (row.name && !visit(context, &row))
            return false;
    }
    return true;
}

enum hprof_status hprof_heap_native(struct hprof_heap *heap, hprof_native_fn *visit, void *context)
{
    struct hp_buffers buffers;
    hp_query_reset(heap);
    if (!visit_categories(heap, visit, context))
        return HPROF_OK;
    bool going = hp_find_buffers(heap, &buffers) && buffers.known;
    hp_array_free(&heap->store, &buffers.array);
    for (unsigned kind = HPROF_NATIVE_DIRECT; going && kind < HP_NATIVE_KINDS; kind++)
        if (kind != HPROF_NATIVE_WRAPPED || buffers.pools[kind].buffers)
            going = visit(context, &buffers.pools[kind]);
    return heap->error.status;
}
