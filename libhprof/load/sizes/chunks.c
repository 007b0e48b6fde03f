#include "load/sizes/chunks.h"

#include "base/saturated.h"
#include "load/sizes/bounds.h"
#include "load/sizes/recorded.h"
#include "model/class_table.h"
#include "model/object.h"

#define WORD_BYTES 8 /* Only 64-bit VMs have stack chunks. */
#define WORD_BITS 64

struct chunk_cursor {
    const struct hprof_heap *heap;
    const struct hp_class *cls;
    struct hp_slot words_field;
    size_t next;
    struct hp_object chunk;
};

static struct chunk_cursor chunks_of(const struct hprof_heap *heap, const struct hp_class *cls)
{
    struct hp_slot words_field = hp_class_slot(cls, NULL, hp_known_names()->chunk_words_field);
    return (struct chunk_cursor){.heap = heap, .cls = cls, .words_field = words_field};
}

static bool next_chunk(struct chunk_cursor *cursor)
{
    const struct hp_offsets *records = &cursor->heap->file.chunk_records;
    while (cursor->next < records->count) {
        uint64_t offset = records->items[cursor->next++];
        if (hp_object_at(cursor->heap, offset, &cursor->chunk) && cursor->chunk.cls == cursor->cls)
            return true;
    }
    return false;
}

/* The frames are followed by a bitmap with one bit for each place where a reference could be. */
static uint64_t frame_bytes(const struct chunk_cursor *cursor, const struct hprof_vm_layout *vm)
{
    uint64_t words;
    if (!hp_object_read(cursor->heap, &cursor->chunk, cursor->words_field, &words))
        return 0;
    if (words > INT32_MAX)
        return 0;
    uint64_t bits = words * (WORD_BYTES / vm->reference);
    uint64_t bitmap_words = hp_align(bits, WORD_BITS) / WORD_BITS;
    return hp_align((words + bitmap_words) * WORD_BYTES, vm->alignment);
}

uint64_t hp_total_frame_bytes(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                              const struct hp_class *cls)
{
    struct chunk_cursor cursor = chunks_of(sizes->heap, cls);
    uint64_t bytes = 0;
    while (next_chunk(&cursor))
        bytes += frame_bytes(&cursor, vm);
    return bytes;
}

/* Returns null if the heap has no stack chunks, or if our writer has recorded their sizes. */
static struct hp_class *class_to_size(const struct hp_sizes *sizes)
{
    struct hp_class *cls = hp_class_named(sizes->heap, hp_known_names()->chunk_class);
    if (!sizes->is_hotspot || !hp_sized_class_of(sizes, cls) || !cls->objects)
        return NULL;
    bool has_recorded_sizes = cls->extras >> HP_EXTRA_SIZE & 1;
    return has_recorded_sizes ? NULL : cls;
}

/* If a damaged dump repeats an id, the first size is kept. */
static bool store_object_size(struct hprof_heap *heap, uint64_t id, uint64_t size)
{
    if (!size || hp_map_get(&heap->classes.object_sizes, id))
        return true;
    if (!hp_map_put(&heap->classes.object_sizes, id, size))
        return hp_no_memory(heap);
    return true;
}

bool hp_size_chunks(const struct hp_sizes *sizes)
{
    struct hprof_heap *heap = sizes->heap;
    struct hp_class *cls = class_to_size(sizes);
    if (!cls)
        return true;
    struct chunk_cursor cursor = chunks_of(heap, cls);
    uint64_t base = cls->public.instance_size, unlisted = cls->objects;
    /* Rewriting adds no evidence, so sizes that were modelled before it stay modelled. */
    bool all_measured = sizes->overridden || hp_recorded_source(cls) != HPROF_SIZE_MODELLED;
    cls->sized_singly = true;
    cls->own_bytes = 0;
    while (next_chunk(&cursor)) {
        uint64_t id = cursor.chunk.id, modelled = base + frame_bytes(&cursor, &sizes->vm);
        struct hp_checked_size checked = hp_check_object_size(sizes, id, modelled, base);
        if (!store_object_size(heap, id, checked.size))
            return false;
        all_measured &= checked.measured;
        cls->own_bytes = hp_saturated_sum(cls->own_bytes, hp_object_size(heap, &cursor.chunk));
        unlisted--;
    }
    cls->own_bytes = hp_saturated_sum(cls->own_bytes, unlisted * base);
    cls->public.size_source = all_measured ? HPROF_SIZE_MEASURED : HPROF_SIZE_MODELLED;
    return true;
}
