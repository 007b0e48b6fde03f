/* Holds retained sizes against their definition: remove the object, trace again, see what is gone.
 */
#include "heap/heap.h"
#include "support/harness.h"
#include "support/model.h"

#define MOST 80
#define ROOT MOST

enum strength {
    NO_EDGE,
    WEAK,
    STRONG
};

struct truth {
    struct model model;
    char edges[MOST + 1][MOST + 1];
    uint64_t retained[MOST];
    bool reachable[MOST + 1], freed_by[MOST][MOST];
    uint64_t seen, last_retained;
};

static void add_edge(struct truth *truth, int from, int to, enum strength strength)
{
    if (to >= 0 && truth->edges[from][to] < (char)strength)
        truth->edges[from][to] = (char)strength;
}

static void add_edges(struct truth *truth, int from, enum hprof_edges rules)
{
    const struct model_node *node = &truth->model.nodes[from];
    bool is_class = from < MODEL_CLASSES;
    for (unsigned i = 0; (is_class || node->cls != MODEL_BYTES) && i < node->length; i++) {
        bool is_referent = !is_class && node->cls == MODEL_REFERENCE && i == 1;
        if (!(is_class && rules == HPROF_EDGES_MAT && (i == 1 || i == 2)))
            add_edge(truth, from, node->targets[i], is_referent ? WEAK : STRONG);
    }
    add_edge(truth, from, is_class ? from == MODEL_TRIPLE ? MODEL_PAIR : -1 : (int)node->cls,
             STRONG);
    add_edge(truth, ROOT, node->is_root || from == truth->model.thread ? from : -1, STRONG);
    add_edge(truth, truth->model.thread, node->is_local ? from : -1, STRONG);
}

static void trace(const struct truth *truth, int without, enum strength least, bool *reached)
{
    int stack[MOST + 1] = {ROOT}, depth = 1;
    memset(reached, 0, MOST + 1);
    reached[ROOT] = true;
    while (depth) {
        int from = stack[--depth];
        for (int to = 0; to < MOST; to++)
            if (truth->edges[from][to] >= (char)least && to != without && !reached[to])
                reached[stack[depth++] = to] = true;
    }
}

static void work_out(struct truth *truth, enum hprof_edges rules)
{
    bool held[MOST + 1], left[MOST + 1];
    for (int i = 0; i < truth->model.count; i++)
        add_edges(truth, i, rules);
    add_edge(truth, ROOT, MODEL_REFERENCE,
             STRONG); /* through the subclasses that the writer adds */
    trace(truth, -1, STRONG, held);
    for (int from = 0; rules == HPROF_EDGES_GC && from < MOST; from++)
        for (int to = 0; to < MOST; to++)
            if (held[to] && (!held[from] || truth->edges[from][to] == WEAK))
                truth->edges[from][to] = NO_EDGE;
    trace(truth, -1, WEAK, truth->reachable);
    for (int removed = 0; removed < truth->model.count; removed++) {
        trace(truth, removed, WEAK, left);
        for (int i = 0; i < truth->model.count; i++)
            if ((truth->freed_by[removed][i] = truth->reachable[i] && !left[i]))
                truth->retained[removed] += truth->model.nodes[i].size;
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
        ck_assert(truth->reachable[i]);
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
        objects[truth->reachable[i]]++;
        bytes[truth->reachable[i]] += truth->model.nodes[i].size;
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
    heap->least_edge_shift = seed % 3;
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
