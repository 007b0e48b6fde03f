/* Android's heaps. An app shares the zygote's and the boot image's with every other app. */
#include "analysis/query.h"
#include "model/object.h"

enum {
    APP,
    ZYGOTE,
    IMAGE,
    DEFAULT
};

static unsigned heap_named(uint32_t code)
{
    return code == 'A' ? APP : code == 'Z' ? ZYGOTE : code == 'I' ? IMAGE : DEFAULT;
}

/* Each segment begins in the default heap. */
static void count_segment(const struct hprof_heap *heap, const uint8_t *at, const uint8_t *end,
                          struct hprof_android_heap *rows)
{
    struct hprof_android_heap *row = &rows[DEFAULT];
    for (struct hp_object object; at < end; at += object.length) {
        bool is_object = hp_object_within(heap, at, (uint64_t)(end - at), &object);
        if (object.length > (uint64_t)(end - at))
            return;
        if (*at == HP_SUB_HEAP_INFO)
            row = &rows[heap_named(hp_load32(at + 1))];
        if (is_object) {
            row->objects++;
            row->bytes += hp_object_size(heap, &object);
        }
    }
}

enum hprof_status hprof_heap_android_heaps(struct hprof_heap *heap, hprof_android_heap_fn *visit,
                                           void *context)
{
    struct hprof_android_heap rows[] = {[APP] = {.name = "app"},
                                        [ZYGOTE] = {.name = "zygote"},
                                        [IMAGE] = {.name = "image"},
                                        [DEFAULT] = {.name = "default"}};
    hp_query_reset(heap);
    for (size_t i = 0; hp_has_android_version(&heap->file) && i < heap->file.segments.count; i++) {
        struct hp_span span = heap->file.segments.items[i];
        do
            count_segment(heap, heap->file.bytes + span.begin, heap->file.bytes + span.segment_end,
                          rows);
        while (hp_span_advance(&span, heap->file.bytes));
        hp_source_release(&heap->file.reader->source, heap->file.segments.items[i].begin, span.end);
    }
    for (size_t i = 0; i < HP_COUNT(rows); i++)
        if (rows[i].objects && !visit(context, &rows[i]))
            break;
    return HPROF_OK;
}
