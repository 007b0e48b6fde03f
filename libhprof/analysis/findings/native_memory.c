#include "analysis/findings/native_memory.h"

#include "analysis/native/pools.h"

/* A pool is reported if it is large beside the heap, large in any case, or has many members. */
#define MIN_BYTES ((uint64_t)32 << 20)
#define MIN_HEAP_SHARE_DIVISOR 10
#define ALWAYS_REPORTED_BYTES ((uint64_t)256 << 20)
#define ALWAYS_REPORTED_COUNT 10000

static const struct pool_wording {
    enum hprof_native_kind pool;
    enum hprof_finding_kind kind;
    const char *one, *many, *what;
} wordings[] = {
    {HPROF_NATIVE_DIRECT, HPROF_FINDING_DIRECT_BUFFERS, "direct buffer holds",
     "direct buffers hold", "memory outside the heap"},
    {HPROF_NATIVE_MAPPED, HPROF_FINDING_MAPPED_BUFFERS, "mapped buffer keeps",
     "mapped buffers keep", "file contents mapped outside the heap"},
    {HPROF_NATIVE_WRAPPED, HPROF_FINDING_WRAPPED_BUFFERS, "direct buffer wraps",
     "direct buffers wrap", "memory outside the heap that no collection will free"},
    {HPROF_NATIVE_SEGMENT, HPROF_FINDING_MEMORY_SEGMENTS, "MemorySegment of an open arena holds",
     "MemorySegments of open arenas hold", "memory outside the heap"},
};

static bool is_reported(const struct hprof_heap *heap, const struct hp_finding *finding)
{
    if (finding->count >= ALWAYS_REPORTED_COUNT || finding->bytes >= ALWAYS_REPORTED_BYTES)
        return true;
    return finding->bytes >= hp_max(MIN_BYTES, heap->summary.bytes / MIN_HEAP_SHARE_DIVISOR);
}

static bool check_pool(const struct hp_finding_sink *sink, const struct hp_buffer_pools *pools,
                       const struct pool_wording *wording, struct hp_finding *finding)
{
    struct hprof_heap *heap = sink->heap;
    for (uint64_t i = 0; i < pools->count; i++) {
        const struct hp_buffer *buffer = &pools->buffers[i].buffer;
        if (buffer->kind != wording->pool || pools->buffers[i].is_jdk_image)
            continue;
        finding->bytes += buffer->bytes;
        if (!hp_finding_add(heap, finding, hp_node(heap, buffer->id), hp_max(buffer->bytes, 1)))
            return false;
    }
    if (!is_reported(heap, finding))
        return true;
    if (!pools->has_sizes)
        finding->bytes = HPROF_ABSENT;
    hp_finding_append_count(finding);
    hp_finding_append(finding, " %s %s.", finding->count == 1 ? wording->one : wording->many,
                      wording->what);
    return hp_finding_report(sink, finding);
}

bool hp_check_native_memory(const struct hp_finding_sink *sink)
{
    struct hp_buffer_pools pools;
    bool goes_on = hp_find_buffers(sink->heap, &pools);
    for (size_t i = 0; goes_on && i < HP_COUNT(wordings); i++) {
        struct hp_finding finding = {.kind = wordings[i].kind};
        goes_on = check_pool(sink, &pools, &wordings[i], &finding);
        hp_finding_free(&finding);
    }
    hp_buffer_pools_free(sink->heap, &pools);
    return goes_on;
}
