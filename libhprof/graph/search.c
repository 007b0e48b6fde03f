#include "graph/search.h"

#define PROGRESS_STEP (1 << 18)

bool hp_search_open(struct hp_search *search, const struct hp_graph *graph, struct hp_store *store,
                    struct hp_work *work)
{
    *search = (struct hp_search){.graph = graph, .work = work, .store = store};
    uint64_t nodes = graph->nodes;
    if (!hp_array_make(store, &search->reached_array, hp_bits_bytes(nodes), work->error))
        return false;
    if (!hp_array_make(store, &search->queue_array, nodes * sizeof(uint32_t), work->error))
        return false;
    search->reached = search->reached_array.data;
    search->queue = search->queue_array.data;
    return true;
}

void hp_search_close(struct hp_search *search)
{
    if (!search->store)
        return;
    hp_array_free(search->store, &search->reached_array);
    hp_array_free(search->store, &search->queue_array);
}

void hp_search_reset(struct hp_search *search)
{
    memset(search->reached, 0, hp_bits_bytes(search->graph->nodes));
    search->head = search->tail = 0;
}

HP_INLINE bool add(struct hp_search *search, uint32_t node, uint32_t parent)
{
    if (hp_bit(search->reached, node))
        return false;
    hp_bit_set(search->reached, node);
    search->queue[search->tail++] = node;
    if (search->parent)
        search->parent[node] = parent;
    return true;
}

bool hp_search_add(struct hp_search *search, uint32_t node, uint32_t parent)
{
    return add(search, node, parent);
}

/* With null rules, no weak edge is followed. */
HP_INLINE bool follows_weak_edge(const struct hp_weak_rules *rules, uint32_t source)
{
    return rules && (!rules->follows || rules->follows(rules->context, source));
}

/* Each stage needs what the one before it has fetched. */
HP_INLINE void prefetch(const struct hp_search *search, const struct hp_graph *graph)
{
    const uint32_t *ahead = &search->queue[search->head];
    __builtin_prefetch(&graph->first[ahead[3 * HP_LOOKAHEAD]]);
    __builtin_prefetch(&graph->weak[ahead[3 * HP_LOOKAHEAD] / 64]);
    __builtin_prefetch(hp_graph_targets(graph, ahead[2 * HP_LOOKAHEAD]));
    uint32_t target = *hp_graph_targets(graph, ahead[HP_LOOKAHEAD]);
    __builtin_prefetch(&search->reached[target / 64], 1);
    if (search->parent)
        __builtin_prefetch(&search->parent[target], 1);
}

HP_INLINE bool run(struct hp_search *shared, const struct hp_weak_rules *rules)
{
    /* The compiler can keep these copies in registers. */
    struct hp_search search = *shared;
    const struct hp_graph graph = *search.graph;
    bool follows_all = rules && !rules->follows;
    for (; search.head < search.tail; search.head++) {
        if (search.tail - search.head > 3 * HP_LOOKAHEAD)
            prefetch(&search, &graph);
        uint32_t node = search.queue[search.head];
        const uint32_t *target = hp_graph_targets(&graph, node);
        if (!follows_all)
            target += hp_bit(graph.weak, node) && !follows_weak_edge(rules, node);
        if (follows_all && search.filter.nodes && HP_UNLIKELY(hp_bit(search.filter.nodes, node)))
            target = search.filter.targets(search.filter.context, node);
        if (!target)
            return false;
        for (; *target; target++)
            add(&search, *target, node);
        if (search.head % PROGRESS_STEP == PROGRESS_STEP - 1 &&
            !hp_work_advance(search.work, PROGRESS_STEP, search.work->error))
            return false;
    }
    shared->head = search.head;
    shared->tail = search.tail;
    return true;
}

bool hp_search_strong(struct hp_search *search)
{
    return run(search, NULL);
}

bool hp_search_all(struct hp_search *search)
{
    return run(search, &(struct hp_weak_rules){0});
}

/*
 * A sweep scans the nodes in ascending order, which is how their lists lie in memory. A node behind
 * the sweep waits for the next one. So that a path which keeps leading backwards takes few sweeps,
 * each also follows as many such edges at once as the set has words.
 */
struct sweep {
    struct hp_search search; /* Its queue serves as a stack. */
    struct hp_graph graph;
    uint64_t *scanned;
    uint64_t count;   /* So many nodes have been scanned. */
    uint64_t detours; /* So many more nodes behind the sweep may be scanned. */
};

HP_INLINE bool scan_from(struct sweep *sweep, uint32_t node)
{
    const struct hp_search *search = &sweep->search;
    const uint32_t position = node & ~63u;
    for (uint32_t height = 0;; node = search->queue[--height], sweep->detours--) {
        const uint32_t *target = hp_graph_targets(&sweep->graph, node);
        if (search->filter.nodes && HP_UNLIKELY(hp_bit(search->filter.nodes, node)))
            target = search->filter.targets(search->filter.context, node);
        if (!target)
            return false;
        hp_bit_set(sweep->scanned, node);
        sweep->count++;
        for (; *target; target++) {
            search->queue[height] = *target;
            height += (*target < position) & !hp_bit(search->reached, *target);
            hp_bit_set(search->reached, *target);
        }
        if (!height || !sweep->detours)
            return true;
    }
}

bool hp_search_sweep(struct hp_search *search, uint64_t *scanned, uint64_t *budget)
{
    struct sweep sweep = {*search, *search->graph, .scanned = scanned};
    const uint64_t words = hp_bits_bytes(sweep.graph.nodes) / 8, limit = *budget;
    while (!sweep.detours && sweep.count < limit) {
        uint64_t before = sweep.count;
        sweep.detours = words;
        for (uint64_t i = 0; i < words && sweep.count < limit; i++)
            for (uint64_t left; (left = sweep.search.reached[i] & ~scanned[i]);)
                if (!scan_from(&sweep, hp_lowest_bit(i * 64, left)))
                    return false;
        if (!hp_work_advance(search->work, sweep.count - before, search->work->error))
            return false;
    }
    *budget -= hp_min(sweep.count, limit);
    return true;
}

static void add_weak_target(struct hp_search *search, const struct hp_weak_rules *rules,
                            uint32_t source)
{
    if (follows_weak_edge(rules, source))
        add(search, *hp_graph_targets(search->graph, source), source);
}

static void mark_reached(struct hp_search *search, const uint64_t *nodes)
{
    for (uint64_t i = 0; nodes && i < hp_bits_bytes(search->graph->nodes) / 8; i++)
        search->reached[i] |= nodes[i];
}

/* Queues the targets of the weak edges that leave the held nodes. */
static void cross_weak_edges(struct hp_search *search, const struct hp_weak_rules *rules)
{
    const struct hp_graph *graph = search->graph;
    for (uint32_t i = 0; i < search->head; i++)
        if (hp_bit(graph->weak, search->queue[i]))
            add_weak_target(search, rules, search->queue[i]);
    for (uint64_t base = 0; rules->known_held && base < graph->nodes; base += 64) {
        uint64_t sources = rules->known_held[base / 64] & graph->weak[base / 64];
        for (; sources; sources &= sources - 1)
            add_weak_target(search, rules, (uint32_t)base + (unsigned)__builtin_ctzll(sources));
    }
}

bool hp_search_strong_then_weak(struct hp_search *search, const struct hp_weak_rules *rules)
{
    mark_reached(search, rules->known_held);
    if (!hp_search_strong(search))
        return false;
    if (rules->held_out)
        memcpy(rules->held_out, search->reached, hp_bits_bytes(search->graph->nodes));
    mark_reached(search, rules->closed);
    cross_weak_edges(search, rules);
    return run(search, rules);
}
