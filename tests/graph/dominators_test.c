/* Dominators of large graphs against the iterative data-flow algorithm, and 32-bit bounds. */
#include "graph/dominators.h"
#include "graph/pool.h"
#include "graph/search.h"
#include "support/harness.h"

#include <stdlib.h>
#include <sys/mman.h>

#define DEGREE 3
#define NONE UINT32_MAX

typedef uint32_t edge_list[DEGREE + 1];

enum family {
    RANDOM,
    NEARBY,
    TREE_WITH_CROSSINGS,
    FAMILIES
};

static edge_list *make_graph(uint32_t nodes, enum family family, uint64_t seed)
{
    edge_list *lists = calloc(nodes + 1, sizeof *lists);
    for (uint32_t node = 0; node < nodes; node++) {
        for (unsigned i = 0, count = 0; i < DEGREE; i++) {
            uint64_t target = random_below(&seed, nodes);
            if (family == NEARBY)
                target = node + (i ? random_below(&seed, 9) - 4 : 1);
            else if (family == TREE_WITH_CROSSINGS && i < 2)
                target = 2 * node + 1 + i;
            if (target && target < nodes && (i < 2 || !random_below(&seed, family * 5 + 1)))
                lists[node + 1][count++] = target;
        }
    }
    return lists;
}

/* Numbers the nodes in the order in which a depth-first search leaves them. */
static uint32_t number_nodes(edge_list *lists, uint32_t nodes, uint32_t *number, uint32_t *order)
{
    uint32_t *stack = calloc(nodes, sizeof *stack), depth = 1, count = 0;
    uint8_t *next = calloc(nodes, 1);
    while (depth) {
        uint32_t node = stack[depth - 1], target = lists[node + 1][next[node]++];
        if (!target)
            order[number[node] = count++] = stack[--depth];
        else if (!next[target])
            stack[depth++] = target;
    }
    free(stack);
    free(next);
    return count;
}

static uint32_t *naive_dominators(edge_list *lists, uint32_t nodes)
{
    uint32_t *number = calloc(nodes, 4), *order = calloc(nodes, 4), *idom = malloc(nodes * 4ull);
    uint32_t count = number_nodes(lists, nodes, number, order);
    memset(idom, 0xff, nodes * 4ull);
    idom[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = count; i--;) {
            for (const uint32_t *target = lists[order[i] + 1]; *target; target++) {
                uint32_t a = order[i], b = idom[*target] == NONE ? a : idom[*target];
                while (a != b)
                    *(number[a] < number[b] ? &a : &b) = idom[number[a] < number[b] ? a : b];
                changed |= idom[*target] != a;
                idom[*target] = a;
            }
        }
    }
    free(number);
    free(order);
    return idom;
}

/* Leaves each node's dominator in graph->first, or NONE. */
static void solve(struct hp_graph *graph)
{
    struct hprof_error error = {0};
    struct hp_work work;
    hp_work_init(&work, 0, NULL, NULL, &error);
    struct hp_dominators job = {.store = &(struct hp_store){.budget = UINT64_MAX}, .work = &work};
    for (uint32_t node = 2; node < graph->nodes && job.hub_count < 5; node += node * 5)
        job.hubs[job.hub_count++] = node;
    ck_assert(hp_dominators_walk(&job, graph, graph->first) &&
              hp_dominators_solve(&job, graph->first));
    uint32_t *node_at = calloc(graph->nodes, sizeof *node_at);
    const uint32_t *idom = job.idom.data;
    for (uint32_t node = 1; node < graph->nodes; node++)
        node_at[graph->first[node]] = graph->first[node] ? node : 0;
    for (uint32_t node = 1; node < graph->nodes; node++)
        graph->first[node] = graph->first[node] ? node_at[idom[graph->first[node]]] : NONE;
    free(node_at);
    hp_dominators_free(&job);
}

static struct hp_graph graph_of(edge_list *lists, uint32_t nodes)
{
    struct hp_graph graph = {nodes,
                             2,
                             (nodes + 1ull) * (DEGREE + 1),
                             calloc(nodes, 4),
                             lists[0],
                             calloc(hp_bits_bytes(nodes), 1)};
    for (uint32_t node = 0; node < nodes; node++)
        graph.first[node] = node + 1;
    return graph;
}

static void free_graph(struct hp_graph *graph)
{
    free(graph->first);
    free(graph->pool);
    free((void *)graph->weak);
}

/* Frees `lists`. */
static void check(edge_list *lists, uint32_t nodes)
{
    uint32_t *expected = naive_dominators(lists, nodes);
    struct hp_graph graph = graph_of(lists, nodes);
    solve(&graph);
    ck_assert_mem_eq(graph.first + 1, expected + 1, (nodes - 1) * 4ull);
    free(expected);
    free_graph(&graph);
}

START_TEST(dominators_equal_the_naive_ones)
    {
        for (uint64_t seed = 1; seed < 300; seed++)
            check(make_graph(seed, _i, seed), seed);
        check(make_graph(140000, _i, 0), 140000);
    }
END_TEST

/* A small budget makes the sweep stop and go on, and a long path backwards takes many sweeps. */
START_TEST(a_sweep_reaches_what_has_a_dominator)
    {
        for (uint32_t nodes = 1; nodes < 40000; nodes += 1 + nodes / 4) {
            edge_list *lists = make_graph(nodes, _i, nodes);
            lists[1][0] = nodes - 1;
            for (uint32_t node = nodes - 1; node > nodes / 2 + 70; node--)
                lists[node + 1][0] = node - 70;
            uint32_t *idom = naive_dominators(lists, nodes);
            struct hp_graph graph = graph_of(lists, nodes);
            struct hp_work work;
            hp_work_init(&work, 1, NULL, NULL, &(struct hprof_error){0});
            struct hp_store store = {.budget = UINT64_MAX};
            struct hp_search search;
            ck_assert(hp_search_open(&search, &graph, &store, &work));
            uint64_t *scanned = calloc(hp_bits_bytes(nodes), 1), wrong = 0;
            hp_bit_set(search.reached, 0);
            for (uint64_t budget = 0; !budget;) {
                budget = nodes % 2 ? UINT64_MAX : 50;
                ck_assert(hp_search_sweep(&search, scanned, &budget));
            }
            for (uint32_t node = 1; node < nodes; node++)
                wrong += hp_bit(search.reached, node) != (idom[node] != NONE);
            ck_assert_uint_eq(wrong, 0);
            hp_search_close(&search);
            free(scanned);
            free(idom);
            free_graph(&graph);
        }
    }
END_TEST

/* A recursive walk would overflow its stack here, and a climb from the parent would take hours. */
START_TEST(a_queue_whose_items_another_chain_holds_is_neither_deep_nor_slow)
    {
        uint32_t links = 400000, nodes = 3 * links + 1;
        edge_list *lists = calloc(nodes + 1, sizeof *lists);
        lists[1][0] = 1;
        lists[1][1] = links + 1;
        for (uint32_t i = 0; i < 2 * links; i++) {
            lists[i + 2][0] = 2 * links + 1 + i % links;
            lists[i + 2][1] = (i + 1) % links ? i + 2 : 0;
        }
        struct hp_graph graph = graph_of(lists, nodes);
        solve(&graph);
        uint32_t wrong = 0;
        for (uint32_t node = 1; node < nodes; node++)
            wrong += graph.first[node] != (node > 2 * links || node == links + 1 ? 0 : node - 1);
        ck_assert_uint_eq(wrong, 0);
        free_graph(&graph);
    }
END_TEST

/* Few nodes climb here, but far, so the climb gives up halfway and the search takes over. */
START_TEST(a_climb_that_is_given_up_does_no_harm)
    {
        uint32_t links = 2000, items = 60, nodes = links + 2 * items + 1;
        edge_list *lists = calloc(nodes + 1, sizeof *lists);
        for (uint32_t node = 0; node < links + items; node++)
            lists[node + 1][0] = node + 1;
        for (uint32_t i = 1; i <= items; i++)
            lists[links + i + 1][i < items] = lists[i + 1][1] = links + items + i;
        check(lists, nodes);
    }
END_TEST

START_TEST(positions_fit_32_bits_up_to_the_limits)
    {
        static const uint64_t lists[] = {1, 1ull << 31, (1ull << 31) + 1, HP_MAX_NODES};
        static const uint64_t edges[] = {0, (1ull << 32) - 1, 1ull << 32, 1ull << 40};
        for (size_t i = 0; i < 16; i++) {
            struct hp_pool pool = {0};
            hp_pool_plan(&pool, lists[i / 4], edges[i % 4], HP_MAX_THREADS, 0);
            ck_assert_uint_le(pool.capacity, (uint64_t)UINT32_MAX << pool.shift);
            ck_assert_uint_gt(pool.capacity, edges[i % 4] + (lists[i / 4] << pool.shift));
            ck_assert_uint_eq(pool.chunk % (1u << pool.shift), 0);
        }
    }
END_TEST

START_TEST(lists_past_2_to_the_32_words_are_found)
    {
        struct hp_pool pool = {0};
        struct hp_pool_room room = {0};
        uint32_t first[4] = {0};
        hp_pool_plan(&pool, 4, 5ull << 30, 1, 0);
        pool.words = mmap(NULL, pool.capacity * 4, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        ck_assert_ptr_ne(pool.words, MAP_FAILED);
        ck_assert_ptr_nonnull(hp_pool_take(&pool, (1ull << 32) + 5));
        for (uint32_t node = 0; node < 3; node++) {
            uint32_t *list = hp_pool_begin(&pool, &room, 1);
            ck_assert_int_gt(list - pool.words, 1ll << 32);
            *list = node + 1;
            first[node] = hp_pool_end(&pool, &room, list, list + 1);
        }
        ck_assert_ptr_null(hp_pool_take(&pool, 1ull << 32));
        struct hp_graph graph = {4, pool.shift, 100, first, pool.words, &(uint64_t){0}};
        solve(&graph);
        ck_assert(first[1] == 0 && first[2] == 1 && first[3] == 2);
        munmap(pool.words, pool.capacity * 4);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, dominators_equal_the_naive_ones, 0, FAMILIES);
    tcase_add_loop_test(tests, a_sweep_reaches_what_has_a_dominator, 0, FAMILIES);
    tcase_add_test(tests, a_queue_whose_items_another_chain_holds_is_neither_deep_nor_slow);
    tcase_add_test(tests, a_climb_that_is_given_up_does_no_harm);
    tcase_add_test(tests, positions_fit_32_bits_up_to_the_limits);
    tcase_add_test(tests, lists_past_2_to_the_32_words_are_found);
}
