/* Shortest paths from the root: strong ones first, then those that need a weak reference. */
#include "heap/index/need.h"

static bool search_twice(struct hprof_heap *heap, struct hp_search *search)
{
    memset(search->parent, 0xff, heap->columns[HP_PARENTS].bytes);
    hp_search_add(search, 0, 0);
    if (!hp_search_run(search, false))
        return false;
    memcpy(heap->columns[HP_HELD].data, search->reached, heap->columns[HP_HELD].bytes);
    for (uint32_t i = 0, held = search->tail; i < held; i++) {
        uint32_t node = search->queue[i];
        if (hp_bit(search->graph->weak, node))
            hp_search_add(search, *hp_graph_targets(search->graph, node), node);
    }
    return hp_search_run(search, true);
}

bool hp_build_parents(struct hprof_heap *heap)
{
    struct hp_graph graph = hp_edges(heap);
    struct hp_array reached = {0}, queue = {0};
    bool ok = hp_work_phase(&heap->work, "finding paths", heap->nodes) &&
              hp_make(heap, &heap->columns[HP_PARENTS], heap->nodes, sizeof(uint32_t)) &&
              hp_make(heap, &heap->columns[HP_HELD], hp_bits_bytes(heap->nodes), 1) &&
              hp_make(heap, &reached, hp_bits_bytes(heap->nodes), 1) &&
              hp_make(heap, &queue, heap->nodes, sizeof(uint32_t)) &&
              search_twice(heap, &(struct hp_search){&graph, &heap->work, reached.data, queue.data,
                                                     .parent = heap->columns[HP_PARENTS].data});
    hp_array_free(&heap->store, &reached);
    hp_array_free(&heap->store, &queue);
    return ok;
}
