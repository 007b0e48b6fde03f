#include "graph/graph.h"

#define STEP (1 << 18)
#define AHEAD 8

bool hp_search_add(struct hp_search *search, uint32_t node, uint32_t parent)
{
    if (hp_bit(search->reached, node))
        return false;
    hp_bit_set(search->reached, node);
    search->queue[search->tail++] = node;
    if (search->parent)
        search->parent[node] = parent;
    return true;
}

bool hp_search_run(struct hp_search *shared, bool follow_weak)
{
    /* Copies, which the compiler can keep in registers. */
    struct hp_search search = *shared;
    const struct hp_graph graph = *search.graph;
    for (; search.head < search.tail; search.head++) {
        if (search.tail - search.head > 2 * AHEAD) {
            __builtin_prefetch(&graph.first[search.queue[search.head + 2 * AHEAD]]);
            __builtin_prefetch(hp_graph_targets(&graph, search.queue[search.head + AHEAD]));
        }
        uint32_t node = search.queue[search.head];
        const uint32_t *target =
            follow_weak ? hp_graph_targets(&graph, node) : hp_graph_strong_targets(&graph, node);
        for (; *target; target++)
            hp_search_add(&search, *target, node);
        if (search.head % STEP == STEP - 1 &&
            !hp_work_advance(search.work, STEP, search.work->error))
            return false;
    }
    *shared = search;
    return true;
}
