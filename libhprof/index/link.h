/*
 * The linker makes the second pass over the objects. It resolves each reference to a node, which
 * gives the object graph, and it records each node's class and size, which gives the node table.
 * It can note their offsets on the way. plan.c prepares what it needs to know about each class,
 * link_worker.c reads the objects, and infer.c adds roots to a dump that lacks them.
 */
#ifndef HP_INDEX_LINK_H
#define HP_INDEX_LINK_H

#include "graph/graph.h"
#include "index/node_table.h"

/* The arrays of a struct hp_graph. `first` has one more entry, which holds the shift. */
struct hp_graph_columns {
    struct hp_array first, pool, weak;
};

/* The caller frees both sets of columns, even on failure. `with_offsets` makes that part ready. */
bool hp_link_objects(struct hprof_heap *heap, struct hp_graph_columns *graph,
                     struct hp_node_columns *nodes, bool with_offsets);

struct hp_graph hp_graph_in(const struct hprof_heap *heap, const struct hp_graph_columns *columns);
void hp_graph_columns_free(struct hprof_heap *heap, struct hp_graph_columns *columns);

#endif
