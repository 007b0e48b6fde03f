#include "index/all_roots.h"

#include "index/object_graph.h"

struct inferred_roots {
    struct hp_array nodes; /* Each is a uint32_t. */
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
    const uint32_t *first = hp_graph_targets(hp_object_graph(heap), 0);
    while (*first && hp_has_root_edge(heap, 0, *first))
        first++;
    uint64_t count = 0;
    while (first[count])
        count++;
    struct hp_array *nodes = &((struct inferred_roots *)self)->nodes;
    if (!hp_heap_array(heap, nodes, count, sizeof *first))
        return false;
    memcpy(nodes->data, first, count * sizeof *first);
    return true;
}

static const void *open_all_roots(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_root_edges_part) ? self : NULL;
}

const struct hp_part hp_all_roots_part = {.id = HP_PART_ALL_ROOTS,
                                          .version = 1,
                                          .saving = HP_SAVE_WITH_OTHERS,
                                          .size = sizeof(struct inferred_roots),
                                          .columns = HP_COLUMNS(struct inferred_roots),
                                          .build = build_all_roots,
                                          .open = open_all_roots};

uint64_t hp_all_roots_count(const struct hprof_heap *heap)
{
    const struct inferred_roots *inferred = hp_part_view(heap, HP_PART_ALL_ROOTS);
    return heap->file.root_records.count + HP_ARRAY_COUNT(inferred->nodes, uint32_t);
}

struct hprof_root hp_all_roots_at(const struct hprof_heap *heap, uint64_t number)
{
    uint64_t recorded = heap->file.root_records.count;
    if (number < recorded)
        return hp_root_at(heap, number);
    const struct inferred_roots *inferred = hp_part_view(heap, HP_PART_ALL_ROOTS);
    const uint32_t *nodes = inferred->nodes.data;
    return (struct hprof_root){HPROF_ROOT_INFERRED, hp_id(heap, nodes[number - recorded]),
                               .frame = UINT32_MAX};
}
