#include "model/heap.h"

void *hp_heap_alloc(struct hprof_heap *heap, size_t size)
{
    void *memory = hp_arena_take(&heap->arena, size);
    if (!memory)
        (void)hp_no_memory(heap);
    return memory;
}

const char *hp_heap_strdup(struct hprof_heap *heap, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = hp_heap_alloc(heap, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

const struct hprof_error *hprof_heap_error(const struct hprof_heap *heap)
{
    return &heap->error;
}

const struct hprof_reader *hprof_heap_reader(const struct hprof_heap *heap)
{
    return heap->file.reader;
}

const struct hprof_summary *hprof_heap_summary(const struct hprof_heap *heap)
{
    return &heap->summary;
}
