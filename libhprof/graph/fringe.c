#include "graph/fringe.h"

#include "graph/pool.h"
#include "graph/search.h"
#include "store/list.h"

struct edge {
    uint32_t source, target;
};

#define EDGES(array) ((struct edge *)(array).data)
#define EDGE_COUNT(array) ((array).bytes / sizeof(struct edge))

static bool make(struct hp_dominators *job, struct hp_array *array, uint64_t count, size_t size)
{
    return hp_array_make(job->store, array, count * size, job->work->error);
}

bool hp_fringe_cut(struct hp_dominators *job, struct hp_graph *graph)
{
    uint64_t words = hp_bits_bytes(graph->nodes) / 8, count = 0;
    for (uint64_t i = 0; i < words; i++)
        count += hp_popcount(graph->weak[i]);
    if (!make(job, &job->weak_edges, count, sizeof(struct edge)))
        return false;
    struct edge *edge = job->weak_edges.data;
    for (uint64_t i = 0; i < words; i++) {
        for (uint64_t left = graph->weak[i]; left; left &= left - 1) {
            uint32_t node = (uint32_t)(i * 64 + (unsigned)__builtin_ctzll(left));
            uint32_t *list = hp_graph_targets(graph, node);
            *edge++ = (struct edge){node, *list};
            *list = node;
        }
    }
    return true;
}

/* Keeps the weak edges by which the fringe is entered, and puts back those within it. */
static void sort_out_weak_edges(struct hp_dominators *job, struct hp_search *search,
                                const uint64_t *held)
{
    struct edge *edges = job->weak_edges.data;
    uint64_t kept = 0;
    for (uint64_t i = 0; i < EDGE_COUNT(job->weak_edges); i++) {
        if (!hp_bit(held, edges[i].source)) {
            *hp_graph_targets(search->graph, edges[i].source) = edges[i].target;
        } else if (!hp_bit(held, edges[i].target)) {
            hp_search_add(search, edges[i].target, 0);
            edges[kept++] = edges[i];
        }
    }
    hp_array_trim(job->store, &job->weak_edges, kept * sizeof *edges);
}

/* Sources are indexes into the fringe, and targets nodes. With null `out`, only counts. */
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

bool hp_fringe_gather(struct hp_dominators *job, struct hp_graph *graph, const uint64_t *held)
{
    struct hp_array reached = {0};
    bool ok = make(job, &reached, hp_bits_bytes(graph->nodes), 1) &&
              make(job, &job->fringe, graph->nodes - job->reached + 1, sizeof(uint32_t));
    struct hp_search search = {graph, job->work, reached.data, .queue = job->fringe.data};
    if (ok) {
        memcpy(reached.data, held, reached.bytes);
        sort_out_weak_edges(job, &search, held);
        ok = hp_search_all(&search) &&
             make(job, &job->fringe_edges, copy_edges(&search, held, NULL), sizeof(struct edge));
    }
    if (ok) {
        copy_edges(&search, held, job->fringe_edges.data);
        hp_array_trim(job->store, &job->fringe, search.tail * sizeof(uint32_t));
    }
    hp_array_free(job->store, &reached);
    return ok;
}

/* The small graph. Its nodes are the held places in `stems`, ascending, and then the fringe. */
struct second {
    struct hp_dominators *job;
    const uint32_t *places; /* for a node of the fringe, its index there */
    struct hp_array stems, degrees, first, pool;
    uint32_t stem_count;
    struct hp_graph graph;
};

static bool find_stems(struct second *second)
{
    struct hp_dominators *job = second->job;
    const uint32_t *above = job->above.data;
    struct hp_array marks;
    if (!make(job, &marks, hp_bits_bytes(job->reached), 1))
        return false;
    for (uint64_t i = 0; i < EDGE_COUNT(job->weak_edges); i++) {
        uint32_t place = second->places[EDGES(job->weak_edges)[i].source];
        for (; !hp_bit(marks.data, place); place = above[place], second->stem_count++)
            hp_bit_set(marks.data, place);
    }
    bool ok = make(job, &second->stems, second->stem_count, sizeof(uint64_t));
    uint64_t *stem = second->stems.data;
    for (uint64_t i = 0; ok && i < marks.bytes / 8; i++)
        for (uint64_t left = ((uint64_t *)marks.data)[i]; left; left &= left - 1)
            *stem++ = i * 64 + (unsigned)__builtin_ctzll(left);
    hp_array_free(job->store, &marks);
    return ok;
}

static uint32_t stem_at(const struct second *second, uint32_t place)
{
    return (uint32_t)hp_count_below(second->stems.data, second->stem_count, sizeof(uint64_t),
                                    place);
}

/* Counts the edge until there is a pool, and then stores it. */
static void add_edge(struct second *second, uint32_t source, uint32_t target)
{
    uint32_t *degree = (uint32_t *)second->degrees.data + source;
    if (second->graph.pool)
        hp_graph_targets(&second->graph, source)[--*degree] = target;
    else
        ++*degree;
}

static void add_edges(struct second *second)
{
    const struct hp_dominators *job = second->job;
    const uint32_t *above = job->above.data, *places = second->places, base = second->stem_count;
    const struct edge *weak = job->weak_edges.data, *inner = job->fringe_edges.data;
    for (uint32_t i = 1; i < base; i++)
        add_edge(second, stem_at(second, above[((uint64_t *)second->stems.data)[i]]), i);
    for (uint64_t i = 0; i < EDGE_COUNT(job->weak_edges); i++)
        add_edge(second, stem_at(second, places[weak[i].source]), base + places[weak[i].target]);
    for (uint64_t i = 0; i < EDGE_COUNT(job->fringe_edges); i++)
        add_edge(second, base + inner[i].source, base + places[inner[i].target]);
}

static bool build_graph(struct second *second, uint32_t nodes)
{
    struct hp_dominators *job = second->job;
    struct hp_pool pool;
    hp_pool_plan(&pool, nodes,
                 second->stem_count + EDGE_COUNT(job->weak_edges) + EDGE_COUNT(job->fringe_edges),
                 1, 0);
    if (!make(job, &second->degrees, nodes, sizeof(uint32_t)) ||
        !make(job, &second->first, nodes, sizeof(uint32_t)) ||
        !make(job, &second->pool, pool.capacity, sizeof(uint32_t)))
        return false;
    add_edges(second);
    pool.words = second->pool.data;
    uint32_t *first = second->first.data, *degrees = second->degrees.data;
    for (uint32_t node = 0; node < nodes; node++)
        first[node] = (uint32_t)((hp_pool_take(&pool, degrees[node]) - pool.words) >> pool.shift);
    second->graph = (struct hp_graph){nodes, pool.shift, pool.used, first, .pool = pool.words};
    add_edges(second);
    return true;
}

/* Takes the fringe in the order of its places in the small graph, so dominators come first. */
static void adopt_places(struct second *second, struct hp_dominators *solved, uint32_t *places)
{
    struct hp_dominators *job = second->job;
    const uint32_t *fringe = job->fringe.data, *solved_above = solved->above.data;
    /* By place in the small graph: at first its node there, then its place in the whole. */
    uint32_t *at = second->degrees.data, *above = job->above.data;
    for (uint32_t node = 1; node < second->graph.nodes; node++)
        at[second->graph.first[node]] = node;
    for (uint32_t place = 1; place < solved->reached; place++) {
        if (at[place] < second->stem_count) {
            at[place] = (uint32_t)((uint64_t *)second->stems.data)[at[place]];
            continue;
        }
        above[job->reached] = at[solved_above[place]];
        places[fringe[at[place] - second->stem_count]] = job->reached;
        at[place] = job->reached++;
    }
}

bool hp_fringe_solve(struct hp_dominators *job, uint32_t *places)
{
    uint32_t count = (uint32_t)(job->fringe.bytes / sizeof(uint32_t));
    if (!count)
        return true;
    for (uint32_t i = 0; i < count; i++)
        places[((uint32_t *)job->fringe.data)[i]] = i;
    struct second second = {job, .places = places};
    struct hp_work quiet;
    hp_work_init(&quiet, job->work->threads, NULL, NULL, job->work->error);
    struct hp_dominators solved = {.store = job->store, .work = &quiet};
    bool ok = find_stems(&second) && build_graph(&second, second.stem_count + count) &&
              hp_dominators_walk(&solved, &second.graph);
    hp_array_free(job->store, &second.pool);
    ok = ok && hp_dominators_solve(&solved, second.graph.first);
    if (ok)
        adopt_places(&second, &solved, places);
    hp_dominators_free(&solved);
    hp_array_free(job->store, &second.stems);
    hp_array_free(job->store, &second.degrees);
    hp_array_free(job->store, &second.first);
    return ok;
}
