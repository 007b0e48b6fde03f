#include "index/object_graph.h"

#include "model/pass.h"

struct object_graph {
    struct hp_graph_columns columns;
    struct hp_graph view;
};

static bool build_object_graph(struct hprof_heap *heap, void *self)
{
    return hp_build_graph(heap, &((struct object_graph *)self)->columns, true);
}

static const void *open_object_graph(struct hprof_heap *heap, void *self)
{
    struct object_graph *graph = self;
    graph->view = hp_graph_in(heap, &graph->columns);
    return hp_index_require(heap, &hp_node_table_part) ? &graph->view : NULL;
}

const struct hp_part hp_object_graph_part = {.id = HP_PART_OBJECT_GRAPH,
                                             .version = 1,
                                             .size = sizeof(struct object_graph),
                                             .columns = HP_COLUMNS(struct hp_graph_columns),
                                             .build = build_object_graph,
                                             .open = open_object_graph};

bool hp_require_unsaved_graph(struct hprof_heap *heap)
{
    if (hp_object_graph(heap))
        return true;
    if (!hp_index_require(heap, &hp_object_graph_part))
        return false;
    hp_index_leave_unsaved(heap, &hp_object_graph_part);
    return true;
}

struct referrer_search {
    struct hp_graph graph;
    uint32_t node;
    uint64_t *sources;
};

static void mark_sources(void *context, uint32_t begin, uint32_t end)
{
    const struct referrer_search job = *(struct referrer_search *)context;
    for (uint32_t source = (uint32_t)hp_max(begin, 1); source < end; source++)
        if (HP_UNLIKELY(hp_graph_has_edge(&job.graph, source, job.node)))
            hp_bit_set(job.sources, source);
}

bool hp_find_referrers(struct hprof_heap *heap, uint32_t node, struct hp_array *sources)
{
    if (!hp_heap_node_set(heap, sources))
        return false;
    hp_each_node_range(heap, mark_sources,
                       &(struct referrer_search){*hp_object_graph(heap), node, sources->data});
    return true;
}
