/* Holds the retained sets of random objects, and the scan for instances, against their models. */
#include "index/index.h"
#include "support/harness.h"
#include "support/naive.h"

#define SEEDS 60

static struct hprof_heap *open_model(const struct model *model, enum hprof_edges rules)
{
    const char *path = scratch_path("random.hprof");
    model_write(model, path, 4096);
    struct hprof_error error = {0};
    struct hprof_heap *heap = hprof_heap_open(
        path, &(struct hprof_heap_options){sizeof(struct hprof_heap_options), .edges = rules},
        &error);
    ck_assert_msg(heap, "%s", error.message);
    return heap;
}

static bool add_portion(void *context, const struct hprof_portion *portion)
{
    *(uint64_t *)context += portion->shallow;
    return true;
}

static void check_set(struct hprof_heap *heap, const struct model *model, const struct naive *graph,
                      int stride)
{
    bool gone[MOST] = {0}, freed[MOST];
    uint64_t ids[2 * MOST], expected = 0, bytes = 0;
    size_t count = 0;
    for (int i = model->count - 1; i >= 0; i -= stride) {
        gone[i] = true;
        ids[count++] = model->nodes[i].id;
        ids[count++] = model->nodes[i].id;
    }
    naive_free(graph, gone, freed);
    for (int i = 0; i < model->count; i++)
        expected += freed[i] ? model->nodes[i].size : 0;
    ck_assert_int_eq(hprof_heap_retained_set(heap, ids, count, add_portion, &bytes), HPROF_OK);
    ck_assert_uint_eq(bytes, expected);
}

START_TEST(a_set_retains_what_its_removal_frees)
    {
        static struct naive graph;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct model model = model_make(seed, 12 + (int)seed, seed % MODEL_ID_KINDS);
            struct hprof_heap *heap = open_model(&model, _i);
            naive_make(&graph, &model, _i);
            for (int stride = 2; stride < 12; stride += 3)
                check_set(heap, &model, &graph, stride);
            ck_assert_int_eq(hprof_heap_retained_set(heap, &(uint64_t){0}, 1, add_portion, NULL),
                             HPROF_ERROR_NOT_FOUND);
            hprof_heap_close(heap);
            free(model.nodes);
        }
    }
END_TEST

static void check_scan(struct hprof_heap *heap, const struct model *model, enum model_class kind)
{
    const struct hprof_class *cls = hprof_heap_class(heap, model->nodes[kind].id);
    uint64_t ids = 0, bytes = 0;
    struct hprof_iterator *instances = hprof_class_scan_instances(cls, NULL);
    for (const struct hprof_item *item; (item = hprof_iterator_next(instances));) {
        ids += item->object.id;
        bytes += hprof_object_shallow(item->object);
    }
    hprof_iterator_close(instances);
    for (int i = MODEL_CLASSES; i < model->count; i++) {
        ids -= model->nodes[i].cls == kind ? model->nodes[i].id : 0;
        bytes -= model->nodes[i].cls == kind ? model->nodes[i].size : 0;
    }
    ck_assert_uint_eq(ids, 0);
    ck_assert_uint_eq(bytes, 0);
}

/* A scanned object leads on to others, although nothing was built when it was found. */
static void check_fields(const struct hprof_class *cls)
{
    struct hprof_iterator *instances = hprof_class_scan_instances(cls, NULL);
    const struct hprof_item *instance = hprof_iterator_next(instances);
    ck_assert_ptr_nonnull(instance);
    struct hprof_iterator *declared = hprof_class_iterate_fields(cls, NULL);
    struct hprof_iterator *read = hprof_object_iterate_fields(instance->object, NULL);
    int count = 0;
    for (const struct hprof_item *item; (item = hprof_iterator_next(read)); count++)
        ck_assert_ptr_eq(hprof_iterator_next(declared)->field, item->field);
    ck_assert_ptr_null(hprof_iterator_next(declared));
    ck_assert_int_ge(count, 3);
    hprof_iterator_close(instances);
    hprof_iterator_close(declared);
    hprof_iterator_close(read);
}

START_TEST(a_scan_finds_each_instance_and_builds_nothing)
    {
        struct model model = model_make(_i, 20000, _i);
        struct hprof_heap *heap = open_model(&model, HPROF_EDGES_GC);
        for (enum model_class kind = MODEL_REFERENCE; kind <= MODEL_ARRAY; kind++)
            check_scan(heap, &model, kind);
        ck_assert_ptr_null(hp_part_view(heap, HP_PART_OFFSETS));
        check_fields(hprof_heap_class(heap, model.nodes[MODEL_TRIPLE].id));
        ck_assert_ptr_null(hp_part_view(heap, HP_PART_INSTANCES));
        ck_assert_ptr_null(hprof_class_scan_instances(NULL, NULL));
        ck_assert_ptr_null(hprof_class_iterate_fields(NULL, NULL));
        hprof_heap_close(heap);
        free(model.nodes);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_set_retains_what_its_removal_frees, HPROF_EDGES_GC,
                        HPROF_EDGES_MAT + 1);
    tcase_add_loop_test(tests, a_scan_finds_each_instance_and_builds_nothing, 0, MODEL_ID_KINDS);
}
