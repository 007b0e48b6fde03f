#include "index/nodes.h"

#include "index/inferred_edges.h"

struct nodes {
    struct hp_node_columns columns;
    struct hp_node_table view;
};

/* The table is a by-product of linking, so building it alone links a graph and discards it. */
static bool build_nodes(struct hprof_heap *heap, void *self)
{
    struct hp_graph_columns graph = {0};
    bool ok = hp_link_objects(heap, &graph, &((struct nodes *)self)->columns, false);
    hp_graph_columns_free(heap, &graph);
    return ok;
}

static const void *open_nodes(struct hprof_heap *heap, void *self)
{
    struct nodes *nodes = self;
    if (!hp_index_require(heap, &hp_inferred_edges_part))
        return NULL;
    nodes->view = hp_node_table_in(heap, &nodes->columns);
    if (nodes->view.totals->roots_inferred && !heap->summary.roots_inferred)
        heap->summary.roots_inferred = true;
    return &nodes->view;
}

const struct hp_part hp_node_table_part = {.id = HP_PART_NODE_TABLE,
                                           .version = 1,
                                           .size = sizeof(struct nodes),
                                           .columns = HP_COLUMNS(struct hp_node_columns),
                                           .build = build_nodes,
                                           .open = open_nodes};

bool hp_build_graph(struct hprof_heap *heap, struct hp_graph_columns *graph, bool with_offsets)
{
    struct hp_node_columns columns = {0};
    if (hp_link_objects(heap, graph, &columns, with_offsets))
        return hp_index_offer(heap, &hp_node_table_part, &columns);
    hp_array_free(&heap->store, &columns.words);
    hp_array_free(&heap->store, &columns.large_sizes);
    hp_array_free(&heap->store, &columns.totals);
    return false;
}
