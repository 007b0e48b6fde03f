#include "graph/weakly_reachable.h"

#include "graph/depth_first.h"
#include "graph/pool.h"
#include "graph/search.h"
#include "graph/semi_nca.h"
#include "store/list.h"

struct edge {
    uint32_t source, target;
};

#define EDGES(array) ((struct edge *)(array).data)
#define EDGE_COUNT(array) ((array).bytes / sizeof(struct edge))

bool hp_list_weak_edges(struct hp_dominators *job, const struct hp_graph *graph)
{
    uint64_t words = hp_bits_bytes(graph->nodes) / 8, count = 0;
    for (uint64_t i = 0; i < words; i++)
        count += hp_popcount(graph->weak[i]);
    if (!hp_job_array(job, &job->weak_edges, count, sizeof(struct edge)))
        return false;
    struct edge *edge = job->weak_edges.data;
    for (uint64_t i = 0; i < words; i++) {
        for (uint64_t left = graph->weak[i]; left; left &= left - 1) {
            uint32_t node = (uint32_t)(i * 64 + (unsigned)__builtin_ctzll(left));
            *edge++ = (struct edge){node, *hp_graph_targets(graph, node)};
        }
    }
    return true;
}

/* Keeps the weak edges that leave the held nodes. */
static void select_entry_edges(struct hp_dominators *job, struct hp_search *search,
                               const uint64_t *held)
{
    struct edge *edges = job->weak_edges.data;
    uint64_t kept = 0;
    for (uint64_t i = 0; i < EDGE_COUNT(job->weak_edges); i++) {
        if (hp_bit(held, edges[i].source) && !hp_bit(held, edges[i].target)) {
            hp_search_add(search, edges[i].target, 0);
            edges[kept++] = edges[i];
        }
    }
    hp_array_trim(job->store, &job->weak_edges, kept * sizeof *edges);
}

/* A source is a position in the queue, and a target is a node. With null `out`, it only counts. */
static uint64_t copy_edges(const struct hp_search *search, const uint64_t *held, struct edge *out)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < search->tail; i++) {
        for (const uint32_t *to = hp_graph_targets(search->graph, search->queue[i]); *to; to++) {
            if (out && !hp_bit(held, *to))
                out[count] = (struct edge){i, *to};
            count += !hp_bit(held, *to);
        }
    }
    return count;
}

static bool gather(struct hp_dominators *job, struct hp_search *search, const uint64_t *held)
{
    memcpy(search->reached, held, hp_bits_bytes(search->graph->nodes));
    select_entry_edges(job, search, held);
    if (!hp_search_all(search))
        return false;
    if (!hp_job_array(job, &job->inner_edges, copy_edges(search, held, NULL), sizeof(struct edge)))
        return false;
    copy_edges(search, held, job->inner_edges.data);
    hp_array_trim(job->store, &job->weakly_reachable, search->tail * sizeof(uint32_t));
    return true;
}

/* The search gets a queue of its own, since only the nodes that are not held can enter it. */
bool hp_gather_weakly_reachable(struct hp_dominators *job, const struct hp_graph *graph,
                                const uint64_t *held)
{
    uint64_t not_held = graph->nodes - job->reached;
    if (!hp_job_array(job, &job->weakly_reachable, not_held + 1, sizeof(uint32_t)))
        return false;
    struct hp_array reached;
    if (!hp_job_array(job, &reached, hp_bits_bytes(graph->nodes), 1))
        return false;
    struct hp_search search = {graph, job->work, reached.data, .queue = job->weakly_reachable.data};
    bool ok = gather(job, &search, held);
    hp_array_free(job->store, &reached);
    return ok;
}

/*
 * The reduced graph. Its first nodes are the `ancestors`: the sources of weak edges and all their
 * dominators, by ascending preorder number. The weakly reachable nodes follow.
 */
struct reduced_graph {
    struct hp_dominators *job;
    const uint32_t *preorder; /* A weakly reachable node has its position in that list here. */
    struct hp_array ancestors, degrees, first, pool;
    uint32_t ancestor_count;
    struct hp_graph graph;
};

static bool find_ancestors(struct reduced_graph *reduced)
{
    struct hp_dominators *job = reduced->job;
    const uint32_t *idom = job->idom.data;
    struct hp_array marks;
    if (!hp_job_array(job, &marks, hp_bits_bytes(job->reached), 1))
        return false;
    for (uint64_t i = 0; i < EDGE_COUNT(job->weak_edges); i++) {
        uint32_t number = reduced->preorder[EDGES(job->weak_edges)[i].source];
        for (; !hp_bit(marks.data, number); number = idom[number], reduced->ancestor_count++)
            hp_bit_set(marks.data, number);
    }
    bool ok = hp_job_array(job, &reduced->ancestors, reduced->ancestor_count, sizeof(uint64_t));
    uint64_t *ancestor = reduced->ancestors.data;
    for (uint64_t i = 0; ok && i < marks.bytes / 8; i++)
        for (uint64_t left = ((uint64_t *)marks.data)[i]; left; left &= left - 1)
            *ancestor++ = i * 64 + (unsigned)__builtin_ctzll(left);
    hp_array_free(job->store, &marks);
    return ok;
}

static uint32_t ancestor_at(const struct reduced_graph *reduced, uint32_t number)
{
    return (uint32_t)hp_count_below(reduced->ancestors.data, reduced->ancestor_count,
                                    sizeof(uint64_t), number);
}

/* Counts the edge while there is no pool yet, and otherwise stores it. */
static void add_edge(struct reduced_graph *reduced, uint32_t source, uint32_t target)
{
    uint32_t *degree = (uint32_t *)reduced->degrees.data + source;
    if (reduced->graph.pool)
        hp_graph_targets(&reduced->graph, source)[--*degree] = target;
    else
        ++*degree;
}

static void add_edges(struct reduced_graph *reduced)
{
    const struct hp_dominators *job = reduced->job;
    const uint32_t *idom = job->idom.data, *preorder = reduced->preorder,
                   base = reduced->ancestor_count;
    const struct edge *weak = job->weak_edges.data, *inner = job->inner_edges.data;
    for (uint32_t i = 1; i < base; i++)
        add_edge(reduced, ancestor_at(reduced, idom[((uint64_t *)reduced->ancestors.data)[i]]), i);
    for (uint64_t i = 0; i < EDGE_COUNT(job->weak_edges); i++)
        add_edge(reduced, ancestor_at(reduced, preorder[weak[i].source]),
                 base + preorder[weak[i].target]);
    for (uint64_t i = 0; i < EDGE_COUNT(job->inner_edges); i++)
        add_edge(reduced, base + inner[i].source, base + preorder[inner[i].target]);
}

static bool build_graph(struct reduced_graph *reduced, uint32_t nodes)
{
    struct hp_dominators *job = reduced->job;
    struct hp_pool pool;
    hp_pool_plan(
        &pool, nodes,
        reduced->ancestor_count + EDGE_COUNT(job->weak_edges) + EDGE_COUNT(job->inner_edges), 1, 0);
    if (!hp_job_array(job, &reduced->degrees, nodes, sizeof(uint32_t)) ||
        !hp_job_array(job, &reduced->first, nodes, sizeof(uint32_t)) ||
        !hp_job_array(job, &reduced->pool, pool.capacity, sizeof(uint32_t)))
        return false;
    add_edges(reduced);
    pool.words = reduced->pool.data;
    uint32_t *first = reduced->first.data, *degrees = reduced->degrees.data;
    for (uint32_t node = 0; node < nodes; node++)
        first[node] = (uint32_t)((hp_pool_take(&pool, degrees[node]) - pool.words) >> pool.shift);
    reduced->graph = (struct hp_graph){nodes, pool.shift, pool.used, first, .pool = pool.words};
    add_edges(reduced);
    return true;
}

/* Numbers the weakly reachable nodes in the reduced graph's order, so dominators come first. */
static void append_numbers(struct reduced_graph *reduced, struct hp_dominators *solved,
                           uint32_t *preorder)
{
    struct hp_dominators *job = reduced->job;
    const uint32_t *weakly_reachable = job->weakly_reachable.data, *solved_idom = solved->idom.data;
    /* This maps a number in the reduced graph to its node there, and then to its final number. */
    uint32_t *at = reduced->degrees.data, *idom = job->idom.data;
    for (uint32_t node = 1; node < reduced->graph.nodes; node++)
        at[reduced->graph.first[node]] = node;
    for (uint32_t number = 1; number < solved->reached; number++) {
        if (at[number] < reduced->ancestor_count) {
            at[number] = (uint32_t)((uint64_t *)reduced->ancestors.data)[at[number]];
            continue;
        }
        idom[job->reached] = at[solved_idom[number]];
        preorder[weakly_reachable[at[number] - reduced->ancestor_count]] = job->reached;
        at[number] = job->reached++;
    }
}

static bool solve_reduced(struct reduced_graph *reduced, struct hp_dominators *solved,
                          uint32_t count)
{
    if (!find_ancestors(reduced) || !build_graph(reduced, reduced->ancestor_count + count))
        return false;
    if (!hp_depth_first(solved, &reduced->graph, reduced->graph.first, NULL))
        return false;
    hp_array_free(solved->store, &reduced->pool);
    return hp_semi_nca(solved);
}

bool hp_solve_weakly_reachable(struct hp_dominators *job, uint32_t *preorder)
{
    uint32_t count = (uint32_t)HP_ARRAY_COUNT(job->weakly_reachable, uint32_t);
    if (!count)
        return true;
    for (uint32_t i = 0; i < count; i++)
        preorder[((uint32_t *)job->weakly_reachable.data)[i]] = i;
    struct reduced_graph reduced = {job, .preorder = preorder};
    struct hp_work quiet;
    hp_work_init(&quiet, job->work->threads, NULL, NULL, job->work->error);
    struct hp_dominators solved = {.store = job->store, .work = &quiet};
    bool ok = solve_reduced(&reduced, &solved, count);
    if (ok)
        append_numbers(&reduced, &solved, preorder);
    hp_dominators_free(&solved);
    hp_array_free(job->store, &reduced.ancestors);
    hp_array_free(job->store, &reduced.degrees);
    hp_array_free(job->store, &reduced.first);
    hp_array_free(job->store, &reduced.pool);
    return ok;
}
