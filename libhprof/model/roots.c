#include "heap/index/roots.h"

struct hprof_root hp_root_at(const struct hprof_heap *heap, uint64_t index)
{
    struct hprof_record record;
    hp_subrecord_decode(heap->bytes + HP_COLUMN(heap, HP_ROOT_RECORDS, uint64_t)[index],
                        heap->id_size, &record);
    return record.as.root;
}

bool hp_map_threads(struct hprof_heap *heap)
{
    if (heap->threads.count)
        return true;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint32_t node = root.kind == HPROF_ROOT_THREAD_OBJECT ? hp_node(heap, root.id) : 0;
        if (node && !hp_map_put(&heap->threads, root.thread_serial, node)) {
            hp_map_free(&heap->threads);
            return hp_no_memory(heap);
        }
    }
    return true;
}

uint32_t hp_root_holder(const struct hprof_heap *heap, const struct hprof_root *root)
{
    return hp_root_is_local(root->kind) ? (uint32_t)hp_map_get(&heap->threads, root->thread_serial)
                                        : 0;
}

bool hp_list_root_edges(struct hprof_heap *heap, struct hp_root_edges *edges)
{
    if (!hp_map_threads(heap))
        return false;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint32_t target = hp_node(heap, root.id);
        edges->dangling += root.id && !target;
        if (target && !HP_PUSH(&edges->list, (uint64_t)hp_root_holder(heap, &root) << 32 | target))
            return hp_no_memory(heap);
    }
    HP_SORT(&edges->list, hp_compare_u64);
    size_t kept = 0;
    for (size_t i = 0; i < edges->list.count; i++)
        if (!kept || edges->list.items[kept - 1] != edges->list.items[i])
            edges->list.items[kept++] = edges->list.items[i];
    edges->list.count = kept;
    return true;
}
