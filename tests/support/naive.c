#include "support/naive.h"

#include <string.h>

static void add_edge(struct naive *graph, int from, int to, enum strength strength)
{
    if (to >= 0 && graph->edges[from][to] < (char)strength)
        graph->edges[from][to] = (char)strength;
}

static void add_edges(struct naive *graph, const struct model *model, int from,
                      enum hprof_edges rules)
{
    const struct model_node *node = &model->nodes[from];
    bool is_class = from < MODEL_CLASSES;
    for (unsigned i = 0; (is_class || node->cls != MODEL_BYTES) && i < node->length; i++) {
        bool is_referent = !is_class && node->cls == MODEL_REFERENCE && i == 1;
        if (!(is_class && rules == HPROF_EDGES_MAT && (i == 1 || i == 2)))
            add_edge(graph, from, node->targets[i], is_referent ? WEAK : STRONG);
    }
    add_edge(graph, from, is_class ? from == MODEL_TRIPLE ? MODEL_PAIR : -1 : (int)node->cls,
             STRONG);
    add_edge(graph, ROOT, node->is_root || from == model->thread ? from : -1, STRONG);
    add_edge(graph, model->thread, node->is_local ? from : -1, STRONG);
}

static void trace(const struct naive *graph, const bool *gone, enum strength least, bool *reached)
{
    int stack[MOST + 1] = {ROOT}, depth = 1;
    memset(reached, 0, MOST + 1);
    reached[ROOT] = true;
    while (depth) {
        int from = stack[--depth];
        for (int to = 0; to < MOST; to++)
            if (graph->edges[from][to] >= (char)least && !(gone && gone[to]) && !reached[to])
                reached[stack[depth++] = to] = true;
    }
}

void naive_make(struct naive *graph, const struct model *model, enum hprof_edges rules)
{
    memset(graph, 0, sizeof *graph);
    for (int i = 0; i < model->count; i++)
        add_edges(graph, model, i, rules);
    /* Through the subclasses that the writer adds. */
    add_edge(graph, ROOT, MODEL_REFERENCE, STRONG);
    memcpy(graph->references, graph->edges, sizeof graph->edges);
    trace(graph, NULL, STRONG, graph->held);
    for (int from = 0; rules == HPROF_EDGES_GC && from < MOST; from++)
        for (int to = 0; to < MOST; to++)
            if (graph->held[to] && (!graph->held[from] || graph->edges[from][to] == WEAK))
                graph->edges[from][to] = NO_EDGE;
    trace(graph, NULL, WEAK, graph->reachable);
}

void naive_free(const struct naive *graph, const bool gone[MOST], bool freed[MOST])
{
    bool left[MOST + 1];
    trace(graph, gone, WEAK, left);
    for (int i = 0; i < MOST; i++)
        freed[i] = graph->reachable[i] && !left[i];
}
