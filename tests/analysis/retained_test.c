/* Holds retained sizes against their definition: remove the object, trace again, see what is gone.
 */
#include "index/index.h"
#include "support/harness.h"
#include "support/naive.h"

struct truth {
    struct model model;
    struct naive graph;
    uint64_t retained[MOST];
    bool freed_by[MOST][MOST];
    uint64_t seen, last_retained;
};

static void work_out(struct truth *truth, enum hprof_edges rules)
{
    naive_make(&truth->graph, &truth->model, rules);
    for (int removed = 0; removed < truth->model.count; removed++) {
        bool gone[MOST] = {0};
        gone[removed] = true;
        naive_free(&truth->graph, gone, truth->freed_by[removed]);
        for (int i = 0; i < truth->model.count; i++)
            truth->retained[removed] +=
                truth->freed_by[removed][i] ? truth->model.nodes[i].size : 0;
    }
}

/* Of all others that free it, the one that frees least. */
static uint64_t dominator_of(const struct truth *truth, int node)
{
    int best = -1;
    for (int i = 0; i < truth->model.count; i++)
        if (i != node && truth->freed_by[i][node] && (best < 0 || truth->freed_by[best][i]))
            best = i;
    return best < 0 ? 0 : truth->model.nodes[best].id;
}

static bool check_object(void *context, const struct hprof_object *object)
{
    struct truth *truth = context;
    ck_assert_uint_le(object->retained, truth->last_retained);
    truth->last_retained = object->retained;
    for (int i = 0; i < truth->model.count; i++) {
        const struct model_node *node = &truth->model.nodes[i];
        if (node->id != object->id)
            continue;
        ck_assert(truth->graph.reachable[i]);
        ck_assert_uint_eq(object->shallow, node->size);
        ck_assert_uint_eq(object->retained, truth->retained[i]);
        ck_assert_uint_eq(object->dominator, dominator_of(truth, i));
        ck_assert_uint_eq(i < MODEL_CLASSES ? object->as_class->id : object->cls->id,
                          truth->model.nodes[i < MODEL_CLASSES ? i : (int)node->cls].id);
        truth->seen++;
    }
    return true;
}

static bool check_class(void *context, const struct hprof_histogram_row *row)
{
    const struct truth *truth = context;
    const struct model_node *nodes = truth->model.nodes;
    bool of_classes = !strcmp(row->cls->name, "java.lang.Class"), member[MOST];
    uint64_t count = 0, shallow = 0, retained = 0;
    for (int i = 0; i < truth->model.count; i++)
        member[i] = i < MODEL_CLASSES ? of_classes : nodes[nodes[i].cls].id == row->cls->id;
    for (int i = 0; i < truth->model.count; i++) {
        bool outermost = member[i];
        for (int above = 0; above < truth->model.count; above++)
            outermost &= above == i || !member[above] || !truth->freed_by[above][i];
        count += member[i];
        shallow += member[i] ? nodes[i].size : 0;
        retained += outermost ? truth->retained[i] : 0;
    }
    ck_assert_uint_eq(row->cls->count, count);
    ck_assert_uint_eq(row->cls->shallow, shallow);
    ck_assert_uint_eq(row->retained, retained);
    return true;
}

static void check_totals(struct hprof_heap *heap, const struct truth *truth)
{
    const struct hprof_reachability *totals;
    uint64_t objects[2] = {0}, bytes[2] = {0};
    for (int i = 0; i < truth->model.count; i++) {
        objects[truth->graph.reachable[i]]++;
        bytes[truth->graph.reachable[i]] += truth->model.nodes[i].size;
    }
    ck_assert_int_eq(hprof_heap_reachability(heap, &totals), HPROF_OK);
    ck_assert_uint_eq(truth->seen, objects[true]);
    ck_assert_uint_eq(totals->reachable_objects, objects[true]);
    ck_assert_uint_eq(totals->reachable_bytes, bytes[true]);
    ck_assert_uint_eq(totals->unreachable_objects, objects[false]);
    ck_assert_uint_eq(totals->unreachable_bytes, bytes[false]);
}

static void check_heap(uint64_t seed, enum hprof_edges rules)
{
    static struct truth truth;
    const char *path = scratch_path("random.hprof");
    truth = (struct truth){
        .model = model_make(seed, 8 + (int)(seed % (MOST - 8)), seed % MODEL_ID_KINDS),
        .last_retained = UINT64_MAX};
    model_write(&truth.model, path, 4096);
    work_out(&truth, rules);
    struct hprof_error error = {0};
    struct hprof_heap *heap = hprof_heap_open(
        path, &(struct hprof_heap_options){sizeof(struct hprof_heap_options), .edges = rules},
        &error);
    ck_assert_msg(heap, "%s", error.message);
    ck_assert(!hprof_heap_summary(heap)->damaged);
    heap->index->min_edge_shift = seed % 3;
    struct hprof_query query = {sizeof query, .retained = true};
    ck_assert_int_eq(hprof_heap_objects(heap, NULL, check_object, &truth), HPROF_OK);
    ck_assert_int_eq(hprof_heap_histogram(heap, &query, check_class, &truth), HPROF_OK);
    check_totals(heap, &truth);
    hprof_heap_close(heap);
    free(truth.model.nodes);
}

START_TEST(retained_is_what_removal_frees)
    {
        for (uint64_t seed = 0; seed < 200; seed++)
            check_heap(seed * 7 + seed / 4, _i);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, retained_is_what_removal_frees, HPROF_EDGES_GC, HPROF_EDGES_MAT + 1);
}
