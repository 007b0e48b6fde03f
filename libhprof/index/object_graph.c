#include "index/object_graph.h"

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
                                             .saving = HP_SAVE_NEVER,
                                             .size = sizeof(struct object_graph),
                                             .columns = HP_COLUMNS(struct hp_graph_columns),
                                             .build = build_object_graph,
                                             .open = open_object_graph};
