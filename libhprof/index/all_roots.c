#include "index/all_roots.h"

#include "index/object_graph.h"

struct inferred_roots {
    const uint32_t *nodes;
    uint64_t count;
};

/* The inferred roots are the end of the virtual root's list. */
static bool build_all_roots(struct hprof_heap *heap, void *self)
{
    if (!hp_index_require(heap, &hp_root_edges_part))
        return false;
    if (!hp_may_lack_roots(heap))
        return true;
    if (!hp_index_require(heap, &hp_object_graph_part))
        return false;
    struct inferred_roots *inferred = self;
    inferred->nodes = hp_graph_targets(hp_object_graph(heap), 0);
    while (*inferred->nodes && hp_has_root_edge(heap, 0, *inferred->nodes))
        inferred->nodes++;
    while (inferred->nodes[inferred->count])
        inferred->count++;
    return true;
}

const struct hp_part hp_all_roots_part = {.id = HP_PART_ALL_ROOTS,
                                          .saving = HP_SAVE_NEVER,
                                          .size = sizeof(struct inferred_roots),
                                          .build = build_all_roots};

uint64_t hp_all_roots_count(const struct hprof_heap *heap)
{
    const struct inferred_roots *inferred = hp_part_view(heap, HP_PART_ALL_ROOTS);
    return heap->file.root_records.count + inferred->count;
}

struct hprof_root hp_all_roots_at(const struct hprof_heap *heap, uint64_t number)
{
    uint64_t recorded = heap->file.root_records.count;
    if (number < recorded)
        return hp_root_at(heap, number);
    const struct inferred_roots *inferred = hp_part_view(heap, HP_PART_ALL_ROOTS);
    return (struct hprof_root){HPROF_ROOT_INFERRED, hp_id(heap, inferred->nodes[number - recorded]),
                               .frame = UINT32_MAX};
}
