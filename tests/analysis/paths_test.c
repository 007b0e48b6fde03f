/* Paths, referrers, retained sets, the tree and suspects on random heaps, against naive answers. */
#include "support/harness.h"
#include "support/naive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEEDS 120
#define FAR 1000

static const struct {
    const char *glob;
    unsigned classes; /* a bit for each enum model_class */
} groups[] = {
    {"Pair", 1 << MODEL_PAIR},
    {"Pair*", 1 << MODEL_PAIR | 1 << MODEL_ARRAY},
    {"List", 1 << MODEL_LIST},
    {"java.lang.ref.Reference", 1 << MODEL_REFERENCE},
};

static struct {
    struct model model;
    struct naive graph;
    struct hprof_heap *heap;
} sample;

static void open_sample(uint64_t seed, enum hprof_edges rules)
{
    const char *path = scratch_path("random.hprof");
    struct hprof_heap_options options = {sizeof options, .edges = rules, .threads = 1};
    struct hprof_error error = {0};
    sample.model = model_make(seed * 11, (int)(8 + seed % (MOST - 8)), seed % MODEL_ID_KINDS);
    model_write(&sample.model, path, 4096);
    naive_make(&sample.graph, &sample.model, rules);
    sample.heap = hprof_heap_open(path, &options, &error);
    ck_assert_msg(sample.heap, "%s", error.message);
}

static void for_each_sample(enum hprof_edges rules, void (*check)(void))
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        open_sample(seed, rules);
        check();
        hprof_heap_close(sample.heap);
        free(sample.model.nodes);
    }
}

/* ROOT for the classes that the writer adds. */
static int index_of(uint64_t id)
{
    for (int i = 0; i < sample.model.count; i++)
        if (sample.model.nodes[i].id == id)
            return i;
    return ROOT;
}

static void choose(unsigned classes, bool chosen[MOST])
{
    for (int i = 0; i < MOST; i++)
        chosen[i] = i >= MODEL_CLASSES && i < sample.model.count &&
                    classes >> sample.model.nodes[i].cls & 1;
}

/* ---- Paths ---- */

/* The node that a reference of this name leads to. */
static int target_named(int from, const char *via)
{
    static const char *const names[][5] = {
        [MODEL_REFERENCE] = {"queue", "referent"},
        [MODEL_PAIR] = {"left", "referent"},
        [MODEL_TRIPLE] = {"third", "left", "referent"},
        [MODEL_CLASSES] = {"<loader>", "<signers>", "<protection domain>", "A", "B"}};
    const struct model_node *node = &sample.model.nodes[from];
    unsigned kind = from < MODEL_CLASSES ? MODEL_CLASSES : node->cls;
    if (*via == '[')
        return node->targets[strtol(via + 1, NULL, 10)];
    for (int i = 0; i < 5; i++)
        if (names[kind][i] && !strcmp(names[kind][i], via))
            return node->targets[i];
    return !strcmp(via, "<class>") ? (int)node->cls : !strcmp(via, "<super>") ? MODEL_PAIR : -1;
}

static void check_reference(int from, const struct hprof_step *step, int to)
{
    const struct model_node *node = &sample.model.nodes[to];
    if (step->kind == HPROF_VIA_ROOT && step->root == HPROF_ROOT_JAVA_FRAME) {
        ck_assert(node->is_local && from == sample.model.thread);
        ck_assert_str_eq(step->via, "frame root in run of thread \"main\"");
    } else if (step->kind == HPROF_VIA_ROOT) {
        ck_assert_int_eq(from, ROOT);
        ck_assert(step->root == HPROF_ROOT_JNI_GLOBAL ? node->is_root : to == sample.model.thread);
    } else {
        ck_assert_int_eq(from == ROOT ? MODEL_REFERENCE : target_named(from, step->via), to);
    }
}

struct walker {
    int at, steps, weak_steps;
};

static bool take_step(void *context, const struct hprof_step *step)
{
    struct walker *walker = context;
    int to = index_of(step->object->id);
    ck_assert_uint_eq(step->depth, walker->steps++);
    if (to != ROOT) {
        check_reference(walker->at, step, to);
        ck_assert_int_eq(sample.graph.references[walker->at][to], step->weakness ? WEAK : STRONG);
    }
    walker->weak_steps += step->weakness != NULL;
    walker->at = to;
    return true;
}

static void find_distances(int distance[MOST + 1])
{
    for (int i = 0; i <= MOST; i++)
        distance[i] = i == ROOT ? 0 : FAR;
    for (int round = 0; round < MOST; round++) {
        for (int from = 0; from <= MOST; from++) {
            for (int to = 0; to < sample.model.count; to++) {
                bool by_subclass =
                    from == ROOT && to == MODEL_REFERENCE && !sample.model.nodes[to].is_root;
                if (sample.graph.references[from][to] == STRONG &&
                    distance[from] + 1 + by_subclass < distance[to])
                    distance[to] = distance[from] + 1 + by_subclass;
            }
        }
    }
}

static bool count_short_step(void *context, const struct hprof_step *step)
{
    struct walker *walker = context;
    walker->steps++;
    walker->weak_steps += 1 + (int)step->skipped;
    walker->at = index_of(step->object->id);
    return true;
}

static void check_paths(void)
{
    int distance[MOST + 1];
    find_distances(distance);
    for (int i = 0; i < sample.model.count; i++) {
        uint64_t id = sample.model.nodes[i].id;
        struct walker whole = {.at = ROOT}, cut = {.at = ROOT};
        struct hprof_query query = {sizeof query, .limit = 1 + i % 4};
        ck_assert(!hprof_heap_path(sample.heap, id, NULL, take_step, &whole));
        ck_assert_int_eq(whole.at, sample.graph.reachable[i] ? i : ROOT);
        if (sample.graph.held[i])
            ck_assert(whole.steps == distance[i] && !whole.weak_steps);
        else
            ck_assert_int_eq(whole.weak_steps > 0, sample.graph.reachable[i]);
        /* A limit leaves steps out, but accounts for each, and keeps the last. */
        ck_assert(!hprof_heap_path(sample.heap, id, &query, count_short_step, &cut));
        ck_assert(cut.at == whole.at && cut.weak_steps == whole.steps);
        ck_assert_uint_le(cut.steps, query.limit);
    }
}

START_TEST(a_path_is_real_and_shortest)
    {
        for_each_sample(_i, check_paths);
    }
END_TEST

struct merging {
    uint64_t above[MOST + 2]; /* by depth: what the last step there has left for those below */
    uint64_t total;
};

static bool take_merged_step(void *context, const struct hprof_step *step)
{
    struct merging *merging = context;
    ck_assert(step->count && step->objects);
    if (step->depth) {
        ck_assert_uint_le(step->count, merging->above[step->depth - 1]);
        merging->above[step->depth - 1] -= step->count;
    } else {
        merging->total += step->count;
    }
    merging->above[step->depth] = step->count;
    return true;
}

static void check_merged_paths(void)
{
    for (size_t group = 0; group < sizeof groups / sizeof *groups; group++) {
        struct hprof_query query = {sizeof query, .class_glob = groups[group].glob};
        struct merging merging = {0};
        bool chosen[MOST];
        uint64_t expected = 0;
        choose(groups[group].classes, chosen);
        for (int i = 0; i < MOST; i++)
            expected += chosen[i] && sample.graph.reachable[i];
        ck_assert(!hprof_heap_merged_paths(sample.heap, &query, take_merged_step, &merging));
        ck_assert_uint_eq(merging.total, expected);
    }
}

START_TEST(merged_paths_count_each_object_once)
    {
        for_each_sample(_i, check_merged_paths);
    }
END_TEST

struct referred {
    int node;
    bool by[MOST + 1];
};

static bool take_referrer(void *context, const struct hprof_step *step)
{
    struct referred *referred = context;
    int from = step->object ? index_of(step->object->id) : ROOT;
    check_reference(from, step, referred->node);
    referred->by[from] = true;
    return true;
}

static void check_referrers(void)
{
    for (int i = MODEL_CLASSES; i < sample.model.count; i++) {
        struct referred referred = {.node = i};
        ck_assert(!hprof_heap_referrers(sample.heap, sample.model.nodes[i].id, NULL, take_referrer,
                                        &referred));
        for (int from = 0; from <= MOST; from++)
            if (referred.by[from] != (sample.graph.references[from][i] != NO_EDGE))
                ck_abort_msg("%d as a referrer of %d", from, i);
    }
}

START_TEST(referrers_are_all_and_only_those_with_a_reference)
    {
        for_each_sample(_i, check_referrers);
    }
END_TEST

/* ---- Retained sets and the tree ---- */

struct freed {
    uint64_t count[MODEL_CLASSES + 1], bytes[MODEL_CLASSES + 1]; /* the last is java.lang.Class */
};

static bool take_portion(void *context, const struct hprof_portion *portion)
{
    struct freed *freed = context;
    int cls =
        strcmp(portion->cls->name, "java.lang.Class") ? index_of(portion->cls->id) : MODEL_CLASSES;
    ck_assert_int_le(cls, MODEL_CLASSES);
    freed->count[cls] += portion->count;
    freed->bytes[cls] += portion->shallow;
    return true;
}

static void check_retained_sets(void)
{
    for (size_t group = 0; group < sizeof groups / sizeof *groups; group++) {
        struct hprof_query query = {sizeof query, .class_glob = groups[group].glob};
        struct freed expected = {0}, found = {0};
        bool chosen[MOST], freed[MOST];
        choose(groups[group].classes, chosen);
        naive_free(&sample.graph, chosen, freed);
        for (int i = 0; i < sample.model.count; i++) {
            int cls = i < MODEL_CLASSES ? MODEL_CLASSES : (int)sample.model.nodes[i].cls;
            expected.count[cls] += freed[i];
            expected.bytes[cls] += freed[i] ? sample.model.nodes[i].size : 0;
        }
        ck_assert(!hprof_heap_retained(sample.heap, &query, take_portion, &found));
        ck_assert_mem_eq(&found, &expected, sizeof found);
    }
}

START_TEST(a_retained_set_is_what_removing_the_group_frees)
    {
        for_each_sample(_i, check_retained_sets);
    }
END_TEST

static uint64_t bytes_freed_by(int node)
{
    bool gone[MOST] = {0}, freed[MOST];
    uint64_t bytes = 0;
    for (int i = 0; i < MOST; i++)
        gone[i] = node == ROOT || i == node;
    naive_free(&sample.graph, gone, freed);
    for (int i = 0; i < sample.model.count; i++)
        bytes += freed[i] ? sample.model.nodes[i].size : 0;
    return bytes;
}

struct folding {
    uint64_t left[MOST + 2]; /* by depth: the bytes that the branches below have yet to bring */
    uint64_t top, rows;
};

static bool take_branch(void *context, const struct hprof_branch *branch)
{
    struct folding *folding = context;
    folding->rows++;
    ck_assert_uint_eq(folding->left[branch->depth], 0);
    if (branch->depth)
        folding->left[branch->depth - 1] -= branch->retained;
    else
        folding->top = branch->retained;
    folding->left[branch->depth] = branch->retained - branch->shallow - branch->omitted;
    return true;
}

static void check_trees(void)
{
    for (int i = 0; i <= sample.model.count; i++) {
        int top = i < sample.model.count ? i : ROOT;
        struct hprof_tree_query query = {sizeof query, top == ROOT ? 0 : sample.model.nodes[i].id,
                                         .limit = i % 5 * 2, .depth = i % 4, .grouping = i % 3};
        struct folding folding = {0}, settled = {0};
        ck_assert(!hprof_heap_tree(sample.heap, &query, take_branch, &folding));
        ck_assert_uint_eq(folding.top, bytes_freed_by(top));
        ck_assert_mem_eq(folding.left, settled.left, sizeof settled.left);
        ck_assert(!query.limit || folding.rows <= query.limit);
    }
}

START_TEST(a_folded_tree_accounts_for_every_byte)
    {
        for_each_sample(_i, check_trees);
    }
END_TEST

/* ---- Suspects ---- */

static bool take_suspect(void *context, const struct hprof_suspect *suspect)
{
    uint64_t *total = context;
    *total += suspect->retained;
    ck_assert_uint_ge(suspect->retained, bytes_freed_by(ROOT) / 100 * 10);
    ck_assert_uint_le(*total, bytes_freed_by(ROOT));
    /* A suspect is all that clearing its holders frees, which includes what its object retains. */
    if (suspect->kind == HPROF_SUSPECT_OBJECT)
        ck_assert_uint_ge(suspect->retained, bytes_freed_by(index_of(suspect->object->id)));
    for (size_t i = 1; i < suspect->step_count; i++)
        if (!suspect->steps[i]->skipped)
            check_reference(index_of(suspect->steps[i - 1]->object->id), suspect->steps[i],
                            index_of(suspect->steps[i]->object->id));
    return true;
}

/* Models have lists of gigabytes among objects of a few hundred bytes. */
static void check_suspects(void)
{
    uint64_t total = 0;
    ck_assert(!hprof_heap_leaks(sample.heap, NULL, take_suspect, &total));
    ck_assert_int_eq(total > 0, bytes_freed_by(ROOT) > 1 << 30);
}

START_TEST(a_heap_has_suspects_just_where_something_large_is_reachable)
    {
        for_each_sample(_i, check_suspects);
    }
END_TEST

void add_tests(TCase *tests)
{
    const TTest *all[] = {a_path_is_real_and_shortest,
                          merged_paths_count_each_object_once,
                          referrers_are_all_and_only_those_with_a_reference,
                          a_retained_set_is_what_removing_the_group_frees,
                          a_folded_tree_accounts_for_every_byte,
                          a_heap_has_suspects_just_where_something_large_is_reachable};
    for (size_t i = 0; i < sizeof all / sizeof(TTest *); i++)
        tcase_add_loop_test(tests, all[i], HPROF_EDGES_GC, HPROF_EDGES_MAT + 1);
}
