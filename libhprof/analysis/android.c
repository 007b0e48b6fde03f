/*
 * Counts the objects in each of Android's heaps. An app shares the heaps of the zygote and of the
 * boot image with every other app.
 */
#include "analysis/query.h"
#include "model/object.h"

enum android_heap {
    APP,
    ZYGOTE,
    IMAGE,
    DEFAULT,
};

/* The code comes from a HEAP_DUMP_INFO sub-record. */
static enum android_heap heap_with_code(uint32_t code)
{
    switch (code) {
    case 'A':
        return APP;
    case 'Z':
        return ZYGOTE;
    case 'I':
        return IMAGE;
    default:
        return DEFAULT;
    }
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
            row = &rows[heap_with_code(hp_load32(at + 1))];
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
    if (!hp_has_android_version(&heap->file))
        return HPROF_OK;
    for (size_t i = 0; i < heap->file.segments.count; i++) {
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
