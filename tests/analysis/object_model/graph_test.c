/* Holds the object model's iterators against random heaps whose every edge is known. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/naive.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EACH(item, iterator) \
    for (const struct hprof_item *(item); ((item) = hprof_iterator_next(iterator));)

struct subject {
    struct model model;
    struct naive graph;
    struct hprof_heap *heap;
};

static struct hprof_heap *open_heap(const char *path, struct hprof_heap_options options)
{
    struct hprof_error error = {0};
    options.size = sizeof options;
    struct hprof_heap *heap = hprof_heap_open(path, &options, &error);
    ck_assert_msg(heap, "%s", error.message);
    return heap;
}

static void open_subject(struct subject *subject, uint64_t seed, enum hprof_edges rules)
{
    subject->model = model_make(seed, 8 + (int)(seed % (MOST - 8)), seed % MODEL_ID_KINDS);
    model_write(&subject->model, scratch_path("random.hprof"), 4096);
    naive_make(&subject->graph, &subject->model, rules);
    subject->heap =
        open_heap(scratch_path("random.hprof"), (struct hprof_heap_options){.edges = rules});
}

/* Returns ROOT for a null handle, and -1 for a class that the writer added. */
static int node_of(const struct subject *subject, struct hprof_handle object)
{
    for (int i = 0; i < subject->model.count; i++)
        if (subject->model.nodes[i].id == object.id)
            return i;
    return object.id ? -1 : ROOT;
}

static struct hprof_handle handle_of(const struct subject *subject, int node)
{
    struct hprof_handle object;
    ck_assert(!hprof_heap_find_object(subject->heap, subject->model.nodes[node].id, &object, NULL));
    return object;
}

/* Reading what the item names must give the edge's target. */
static void check_name(struct hprof_handle source, const struct hprof_item *edge, uint64_t target)
{
    struct hprof_datum value = {0};
    if (edge->kind == HPROF_VIA_FIELD)
        ck_assert(!hprof_object_read(source, edge->field, &value, NULL));
    else if (edge->kind == HPROF_VIA_STATIC)
        ck_assert(
            !hprof_class_static(hprof_object_as_class(source), edge->field->name, &value, NULL));
    else if (edge->kind == HPROF_VIA_ELEMENT && source.cls->element_type)
        ck_assert(
            !hprof_object_slice(source, HPROF_TYPE_OBJECT, edge->index, 1, &value.as.object, NULL));
    else if (edge->kind == HPROF_VIA_ROOT)
        value.as.object.id = edge->root->id;
    else
        return;
    ck_assert_uint_eq(value.as.object.id, target);
}

static void check_edges(const struct subject *subject, int node, bool outgoing)
{
    struct hprof_handle object = handle_of(subject, node);
    char found[MOST + 1] = {0};
    struct hprof_iterator *edges = outgoing ? hprof_object_iterate_outgoing(object, NULL)
                                            : hprof_object_iterate_incoming(object, NULL);
    ck_assert_ptr_nonnull(edges);
    EACH(edge, edges)
    {
        int other = node_of(subject, edge->object);
        /* The writer's own classes are roots, and some of them extend Reference. */
        if (other < 0 && !outgoing && edge->kind == HPROF_VIA_SUPER)
            other = ROOT;
        if (other >= 0 && found[other] != STRONG)
            found[other] = edge->is_weak ? WEAK : STRONG;
        check_name(outgoing ? object : edge->object, edge, outgoing ? edge->object.id : object.id);
    }
    hprof_iterator_close(edges);
    for (int other = 0; other <= MOST; other++)
        ck_assert_int_eq(found[other], outgoing ? subject->graph.references[node][other]
                                                : subject->graph.references[other][node]);
}

static void check_dominance(const struct subject *subject, int node)
{
    bool gone[MOST] = {0}, freed[MOST];
    gone[node] = true;
    naive_free(&subject->graph, gone, freed);
    uint64_t expected = 0, retained;
    for (int i = 0; i < subject->model.count; i++)
        expected += freed[i] ? subject->model.nodes[i].size : 0;
    struct hprof_handle object = handle_of(subject, node), dominator;
    bool reachable = subject->graph.reachable[node];
    ck_assert_uint_eq(hprof_object_shallow(object), subject->model.nodes[node].size);
    ck_assert_int_eq(hprof_object_retained(object, &retained, NULL),
                     reachable ? HPROF_OK : HPROF_ERROR_NOT_FOUND);
    ck_assert_uint_eq(retained, reachable ? expected : HPROF_ABSENT);

    uint64_t sum = reachable ? hprof_object_shallow(object) : 0;
    struct hprof_iterator *children = hprof_object_iterate_dominated(object, NULL);
    EACH(child, children)
    {
        ck_assert(!hprof_object_dominator(child->object, &dominator, NULL));
        ck_assert_uint_eq(dominator.id, object.id);
        ck_assert(!hprof_object_retained(child->object, &retained, NULL));
        sum += retained;
    }
    hprof_iterator_close(children);
    ck_assert_uint_eq(sum, expected);
}

static void check_instances(const struct subject *subject, int cls, bool with_subclasses)
{
    bool found[MOST] = {0};
    struct hprof_iterator *instances = hprof_class_iterate_instances(
        hprof_object_as_class(handle_of(subject, cls)), with_subclasses, NULL);
    EACH(instance, instances)
    {
        int node = node_of(subject, instance->object);
        ck_assert(node >= 0 && node < MOST && !found[node]);
        found[node] = true;
    }
    hprof_iterator_close(instances);
    for (int i = MODEL_CLASSES; i < subject->model.count; i++) {
        int own = (int)subject->model.nodes[i].cls;
        ck_assert_int_eq(
            found[i], own == cls || (with_subclasses && cls == MODEL_PAIR && own == MODEL_TRIPLE));
    }
}

static void check_roots(const struct subject *subject)
{
    bool global[MOST] = {0}, local[MOST] = {0};
    struct hprof_iterator *roots = hprof_heap_iterate_roots(subject->heap, NULL);
    EACH(item, roots)
    {
        int node = node_of(subject, item->object);
        if (item->root->kind == HPROF_ROOT_JNI_GLOBAL)
            global[node] = true;
        else if (item->root->kind == HPROF_ROOT_JAVA_FRAME)
            local[node] = true;
    }
    hprof_iterator_close(roots);
    for (int i = 0; i < subject->model.count; i++) {
        ck_assert_int_eq(global[i], subject->model.nodes[i].is_root);
        ck_assert_int_eq(local[i], subject->model.nodes[i].is_local);
    }
}

START_TEST(the_iterators_give_the_naive_graph)
    {
        static struct subject subject;
        for (uint64_t seed = 0; seed < 24; seed++) {
            open_subject(&subject, seed * 7 + seed / 4, _i);
            for (int node = 0; node < subject.model.count; node++) {
                check_edges(&subject, node, true);
                check_edges(&subject, node, false);
                check_dominance(&subject, node);
            }
            for (int cls = 0; cls < 2 * MODEL_CLASSES; cls++)
                check_instances(&subject, cls / 2, cls % 2);
            check_roots(&subject);
            hprof_heap_close(subject.heap);
            free(subject.model.nodes);
        }
    }
END_TEST

START_TEST(each_of_many_edges_from_one_referrer_has_its_own_name)
    {
        enum {
            STATICS = 6000,
            TARGET = 0x1000,
        };
        static struct hprof_static_spec statics[STATICS];
        static char names[STATICS][16];
        for (int i = 0; i < STATICS; i++) {
            snprintf(names[i], sizeof names[i], "s%d", i);
            statics[i] =
                (struct hprof_static_spec){names[i], HPROF_TYPE_OBJECT, i % 3 ? TARGET : 0};
        }
        struct builder *builder = BUILDER_START();
        BUILDER_CLASS(builder, .name = "One", .statics = statics, .static_count = STATICS);
        BUILDER_CLASS(builder, .name = "Two", .statics = statics, .static_count = STATICS);
        builder_bytes(builder, TARGET, 1, 0);
        struct hprof_handle target;
        ck_assert(!hprof_heap_find_object(builder_finish(builder), TARGET, &target, NULL));
        struct hprof_iterator *incoming = hprof_object_iterate_incoming(target, NULL);
        for (int i = 0; i < 2 * STATICS; i++) {
            if (!statics[i % STATICS].value)
                continue;
            const struct hprof_item *edge = hprof_iterator_next(incoming);
            ck_assert_str_eq(edge->field->name, names[i % STATICS]);
            ck_assert_ptr_eq(edge->field->declared_by, hprof_object_as_class(edge->object));
        }
        ck_assert_ptr_null(hprof_iterator_next(incoming));
        hprof_iterator_close(incoming);
        builder_free(builder);
    }
END_TEST

/* ---- The same answers on any thread, and from a saved index ---- */

static uint64_t digest_items(uint64_t digest, struct hprof_iterator *iterator)
{
    EACH(item, iterator)
    {
        digest += item->object.id + item->index * 3 + item->kind * 5;
        digest = random_next(&digest);
    }
    hprof_iterator_close(iterator);
    return digest;
}

struct reader {
    struct hprof_heap *heap;
    uint64_t digest;
};

static void *read_everything(void *context)
{
    struct reader *reader = context;
    uint64_t digest = digest_items(0, hprof_heap_iterate_roots(reader->heap, NULL));
    struct hprof_iterator *classes = hprof_heap_iterate_classes(reader->heap, NULL, NULL);
    EACH(each, classes)
    {
        struct hprof_iterator *instances = hprof_class_iterate_instances(each->cls, false, NULL);
        EACH(item, instances)
        {
            digest = digest_items(digest, hprof_object_iterate_outgoing(item->object, NULL));
            digest = digest_items(digest, hprof_object_iterate_incoming(item->object, NULL));
            digest = digest_items(digest, hprof_object_iterate_dominated(item->object, NULL));
            digest = digest_items(digest, hprof_object_iterate_entries(item->object, NULL));
        }
        hprof_iterator_close(instances);
    }
    hprof_iterator_close(classes);
    reader->digest = digest;
    return NULL;
}

static const char *write_large_dump(void)
{
    struct model model = model_make(5, 20001, MODEL_SHUFFLED);
    model_write(&model, scratch_path("large.hprof"), 16 << 10);
    free(model.nodes);
    return scratch_path("large.hprof");
}

static bool count_phase(void *phases, const char *phase, uint64_t done, uint64_t total)
{
    (void)phase, (void)done, (void)total;
    ++*(unsigned *)phases;
    return true;
}

START_TEST(threads_read_what_one_thread_reads)
    {
        const char *path = write_large_dump();
        struct reader alone = {.heap = open_heap(path, (struct hprof_heap_options){.threads = 1})};
        read_everything(&alone);
        hprof_heap_close(alone.heap);

        unsigned phases = 0;
        struct hprof_heap *heap = open_heap(
            path, (struct hprof_heap_options){
                      .threads = 3, .progress = count_phase, .progress_context = &phases});
        bool is_prepared = _i;
        if (is_prepared)
            ck_assert_int_eq(hprof_heap_prepare(heap, HPROF_PREPARE_ALL, NULL), HPROF_OK);
        phases = 0;
        struct reader readers[4];
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) {
            readers[i].heap = heap;
            ck_assert_int_eq(pthread_create(&threads[i], NULL, read_everything, &readers[i]), 0);
        }
        for (int i = 0; i < 4; i++) {
            pthread_join(threads[i], NULL);
            ck_assert_uint_eq(readers[i].digest, alone.digest);
        }
        ck_assert_int_eq(phases == 0, is_prepared);
        hprof_heap_close(heap);
    }
END_TEST

START_TEST(a_saved_index_spares_all_work)
    {
        const char *path = write_large_dump();
        struct reader runs[2];
        for (int i = 0; i < 2; i++) {
            unsigned phases = 0;
            runs[i].heap =
                open_heap(path, (struct hprof_heap_options){.index_threshold = 1,
                                                            .progress = count_phase,
                                                            .progress_context = &phases});
            read_everything(&runs[i]);
            ck_assert_int_eq(phases == 0, i);
            ck_assert_int_eq(hprof_heap_save_index(runs[i].heap), HPROF_OK);
            hprof_heap_close(runs[i].heap);
        }
        ck_assert_uint_eq(runs[0].digest, runs[1].digest);
    }
END_TEST

START_TEST(a_cut_dump_has_inferred_roots_that_explain_all_that_is_reachable)
    {
        struct model model = model_make(6, 3000, MODEL_ADDRESSES);
        for (int i = 0; i < model.count; i++)
            model.nodes[i].is_root = model.nodes[i].is_local = i > 2900;
        const char *path = scratch_path("cut.hprof");
        model_write(&model, path, 4096);
        free(model.nodes);
        struct stat status;
        ck_assert(!stat(path, &status) && !truncate(path, status.st_size / 2));
        struct hprof_heap *heap = open_heap(path, (struct hprof_heap_options){0});

        uint64_t inferred = 0, bytes = 0, retained;
        struct hprof_iterator *roots = hprof_heap_iterate_roots(heap, NULL);
        EACH(item, roots)
        {
            if (item->root->kind != HPROF_ROOT_INFERRED)
                continue;
            inferred++;
            struct hprof_iterator *incoming = hprof_object_iterate_incoming(item->object, NULL);
            ck_assert_int_eq(hprof_iterator_next(incoming)->kind, HPROF_VIA_ROOT);
            hprof_iterator_close(incoming);
        }
        hprof_iterator_close(roots);
        ck_assert_uint_gt(inferred, 0);
        struct hprof_iterator *top = hprof_heap_iterate_dominated(heap, NULL);
        EACH(item, top)
        {
            ck_assert(!hprof_object_retained(item->object, &retained, NULL));
            bytes += retained;
        }
        hprof_iterator_close(top);
        ck_assert_uint_eq(bytes, hprof_heap_summary(heap)->bytes);
        hprof_heap_close(heap);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_iterators_give_the_naive_graph, HPROF_EDGES_GC,
                        HPROF_EDGES_MAT + 1);
    tcase_add_test(tests, each_of_many_edges_from_one_referrer_has_its_own_name);
    tcase_add_loop_test(tests, threads_read_what_one_thread_reads, false, true + 1);
    tcase_add_test(tests, a_saved_index_spares_all_work);
    tcase_add_test(tests, a_cut_dump_has_inferred_roots_that_explain_all_that_is_reachable);
}
