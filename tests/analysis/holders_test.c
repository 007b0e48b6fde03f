/*
 * Holds holders, and what clearing references frees, against a naive search of random heaps. The
 * naive side clears a reference as a program would, by storing null in a copy of the model.
 */
#include "support/harness.h"
#include "support/naive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEEDS 80
#define MAX_REFERENCES 32
#define SPELLING_SIZE 80

struct references {
    char spellings[MAX_REFERENCES][SPELLING_SIZE];
    const char *list[MAX_REFERENCES];
    size_t count;
};

struct subject {
    struct model model;
    struct naive graph;
    struct hprof_heap *heap;
    enum hprof_edges rules;
};

static const char *const class_names[] = {
    "java.lang.ref.Reference", "Pair", "Triple", "List", "Pair[]", "byte[]"};

static void add_reference(struct references *references, const char *spelling)
{
    ck_assert_uint_lt(references->count, MAX_REFERENCES);
    snprintf(references->spellings[references->count], SPELLING_SIZE, "%s", spelling);
    references->list[references->count] = references->spellings[references->count];
    references->count++;
}

static void spell_edge(const struct model *model, int node, int edge, char out[SPELLING_SIZE])
{
    static const char *const fields[][3] = {
        {"java.lang.ref.Reference.queue", "java.lang.ref.Reference.referent", ""},
        {"Pair.left", "Pair.referent", ""},
        {"Triple.third", "Pair.left", "Pair.referent"}};
    enum model_class cls = model->nodes[node].cls;
    *out = '\0';
    if (node < MODEL_CLASSES && (edge == 3 || edge == 4))
        snprintf(out, SPELLING_SIZE, "%s.%c", class_names[node], 'A' + edge - 3);
    else if (node >= MODEL_CLASSES && cls < MODEL_LIST && edge < 3)
        snprintf(out, SPELLING_SIZE, "%s", fields[cls][edge]);
}

static void clear_in_model(struct model *model, const char *reference)
{
    for (int i = 0; i < model->count; i++) {
        struct model_node *node = &model->nodes[i];
        for (int edge = 0; edge < MODEL_EDGES; edge++) {
            char spelling[SPELLING_SIZE];
            spell_edge(model, i, edge, spelling);
            if (!strcmp(spelling, reference))
                node->targets[edge] = MODEL_NULL;
        }
        /* No program can clear the root of a class. */
        node->is_root &= i < MODEL_CLASSES || strcmp(reference, "jni-global root") != 0;
        node->is_local &= i < MODEL_CLASSES || strncmp(reference, "local", strlen("local")) != 0;
    }
}

/* Clears all references but the one at `kept`, and sets `alive` for the nodes that are left. */
static void find_survivors(const struct subject *subject, const struct references *references,
                           size_t kept, bool alive[MOST + 1])
{
    static struct naive cleared;
    struct model_node nodes[MOST];
    struct model model = subject->model;
    model.nodes = memcpy(nodes, model.nodes, model.count * sizeof *nodes);
    bool has_thread = true;
    for (size_t i = 0; i < references->count; i++) {
        if (i == kept)
            continue;
        clear_in_model(&model, references->list[i]);
        has_thread &= strncmp(references->list[i], "thread", strlen("thread")) != 0;
    }
    naive_make(&cleared, &model, subject->rules);
    if (!has_thread && !nodes[model.thread].is_root)
        cleared.references[ROOT][model.thread] = NO_EDGE;
    memset(alive, 0, MOST + 1);
    alive[ROOT] = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (int from = 0; from <= MOST; from++) {
            for (int to = 0; alive[from] && to < model.count; to++) {
                /* The collector frees an object once only weak references lead to it. */
                bool must_be_strong = subject->rules == HPROF_EDGES_GC && subject->graph.held[to];
                bool is_strong =
                    cleared.references[from][to] == STRONG && subject->graph.held[from];
                if (!alive[to] && cleared.references[from][to] && (is_strong || !must_be_strong))
                    grew = alive[to] = true;
            }
        }
    }
}

static void open_subject(struct subject *subject, uint64_t seed, enum hprof_edges rules)
{
    const char *path = scratch_path("random.hprof");
    struct hprof_heap_options options = {sizeof options, .edges = rules};
    struct hprof_error error = {0};
    subject->rules = rules;
    subject->model = model_make(seed, 12 + (int)(seed % 60), seed % MODEL_ID_KINDS);
    model_write(&subject->model, path, 4096);
    naive_make(&subject->graph, &subject->model, rules);
    subject->heap = hprof_heap_open(path, &options, &error);
    ck_assert_msg(subject->heap, "%s", error.message);
}

static void close_subject(struct subject *subject)
{
    hprof_heap_close(subject->heap);
    free(subject->model.nodes);
}

static struct hprof_holder_query clearing(const struct references *references, uint64_t id)
{
    return (struct hprof_holder_query){sizeof(struct hprof_holder_query), id,
                                       .cleared = references->list,
                                       .cleared_count = references->count};
}

static bool add_portion(void *context, const struct hprof_portion *portion)
{
    *(uint64_t *)context += portion->shallow;
    return true;
}

static bool keep_last_step(void *context, const struct hprof_step *step)
{
    *(uint64_t *)context = step->object->id;
    return true;
}

static void check_cleared(const struct subject *subject, const struct references *references)
{
    bool alive[MOST + 1];
    uint64_t expected = 0, bytes = 0;
    find_survivors(subject, references, SIZE_MAX, alive);
    for (int i = 0; i < subject->model.count; i++) {
        uint64_t id = subject->model.nodes[i].id, last = 0;
        struct hprof_holder_query query = clearing(references, id);
        expected += subject->graph.reachable[i] && !alive[i] ? subject->model.nodes[i].size : 0;
        ck_assert_msg(!hprof_heap_remaining_paths(subject->heap, &query, keep_last_step, &last),
                      "%s", hprof_heap_error(subject->heap)->message);
        ck_assert_uint_eq(last, alive[i] ? id : 0);
    }
    struct hprof_holder_query query = clearing(references, 0);
    ck_assert_int_eq(hprof_heap_freed(subject->heap, &query, add_portion, &bytes), HPROF_OK);
    ck_assert_uint_eq(bytes, expected);
}

START_TEST(clearing_frees_what_the_naive_search_loses)
    {
        static const char *const all[] = {"Pair.left",
                                          "Pair.referent",
                                          "Triple.third",
                                          "Pair.A",
                                          "List.B",
                                          "java.lang.ref.Reference.A",
                                          "java.lang.ref.Reference.queue",
                                          "java.lang.ref.Reference.referent"};
        static struct subject subject;
        for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
            uint64_t random = seed;
            struct references references = {0};
            open_subject(&subject, seed, _i);
            for (size_t i = 0; i < sizeof all / sizeof *all; i++)
                if (random_below(&random, 3) == 0)
                    add_reference(&references, all[i]);
            check_cleared(&subject, &references);
            close_subject(&subject);
        }
    }
END_TEST

struct found {
    struct references references;
    bool has_more;
};

static bool add_holder(void *context, const struct hprof_holder *holder)
{
    struct found *found = context;
    ck_assert_uint_gt(holder->step_count, 0);
    add_reference(&found->references, holder->reference);
    found->has_more |= holder->has_more;
    return true;
}

static int count_alive(const struct subject *subject, const struct references *references,
                       size_t kept, const bool is_target[MOST])
{
    bool alive[MOST + 1];
    int count = 0;
    find_survivors(subject, references, kept, alive);
    for (int i = 0; i < subject->model.count; i++)
        count += alive[i] && is_target[i];
    return count;
}

/* Returns the number of holders, or 0 where no set of references frees the targets. */
static size_t check_holders(const struct subject *subject, const struct hprof_holder_query *query,
                            const bool is_target[MOST])
{
    struct found found = {0};
    ck_assert_msg(!hprof_heap_holders(subject->heap, query, add_holder, &found), "%s",
                  hprof_heap_error(subject->heap)->message);
    int survivors = count_alive(subject, &found.references, SIZE_MAX, is_target);
    if (found.has_more || !found.references.count) {
        ck_assert(!found.has_more || survivors);
        return 0;
    }
    ck_assert_msg(!survivors, "the holders of %#llx are no cut", (unsigned long long)query->id);
    for (size_t kept = 0; kept < found.references.count; kept++)
        ck_assert_msg(count_alive(subject, &found.references, kept, is_target), "%s is spare",
                      found.references.list[kept]);
    return found.references.count;
}

START_TEST(the_holders_are_a_cut_with_no_spare_member)
    {
        static struct subject subject;
        size_t reachable = 0, cut = 0, several = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            open_subject(&subject, seed, _i);
            bool is_triple[MOST] = {0}, has_triples = false;
            for (int i = MODEL_CLASSES; i < subject.model.count; i++) {
                bool is_target[MOST] = {0};
                is_target[i] = true;
                has_triples |= is_triple[i] = subject.model.nodes[i].cls == MODEL_TRIPLE;
                struct hprof_holder_query query = {sizeof query, .id = subject.model.nodes[i].id};
                size_t holders = check_holders(&subject, &query, is_target);
                reachable += subject.graph.reachable[i];
                cut += holders > 0;
                several += holders > 1;
            }
            struct hprof_holder_query query = {sizeof query, .class_glob = "Triple"};
            if (has_triples)
                check_holders(&subject, &query, is_triple);
            close_subject(&subject);
        }
        /* Only what a class that is a root holds without a field, such as its loader, has none. */
        ck_assert_uint_gt(cut, reachable / 2);
        ck_assert_uint_gt(several, cut / 10);
    }
END_TEST

START_TEST(an_owner_is_a_reference_that_can_be_cleared)
    {
        static struct subject subject;
        for (uint64_t seed = 0; seed < SEEDS / 4; seed++) {
            open_subject(&subject, seed, HPROF_EDGES_GC);
            for (int i = MODEL_CLASSES; i < subject.model.count; i++) {
                struct hprof_handle object;
                const char *owner = NULL;
                uint64_t bytes = 0;
                ck_assert_int_eq(
                    hprof_heap_find_object(subject.heap, subject.model.nodes[i].id, &object, NULL),
                    HPROF_OK);
                ck_assert_int_eq(hprof_object_owner(object, &owner, NULL) == HPROF_OK,
                                 subject.graph.reachable[i]);
                struct hprof_holder_query query = {sizeof query, .cleared = &owner,
                                                   .cleared_count = owner != NULL};
                ck_assert_msg(!hprof_heap_freed(subject.heap, &query, add_portion, &bytes), "%s",
                              hprof_heap_error(subject.heap)->message);
            }
            close_subject(&subject);
        }
    }
END_TEST

START_TEST(a_query_without_objects_or_with_an_unknown_reference_fails)
    {
        static struct subject subject;
        struct references references = {0};
        struct found found = {0};
        open_subject(&subject, 1, HPROF_EDGES_GC);
        struct hprof_holder_query query = clearing(&references, 0);
        ck_assert_int_eq(hprof_heap_holders(subject.heap, &query, add_holder, &found),
                         HPROF_ERROR_MISUSE);
        add_reference(&references, "Pair.right");
        query = clearing(&references, 0);
        ck_assert_int_eq(hprof_heap_freed(subject.heap, &query, add_portion, NULL),
                         HPROF_ERROR_NOT_FOUND);
        ck_assert_ptr_nonnull(strstr(hprof_heap_error(subject.heap)->message, "Pair.right"));
        close_subject(&subject);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, clearing_frees_what_the_naive_search_loses, HPROF_EDGES_GC,
                        HPROF_EDGES_MAT + 1);
    tcase_add_loop_test(tests, the_holders_are_a_cut_with_no_spare_member, HPROF_EDGES_GC,
                        HPROF_EDGES_MAT + 1);
    tcase_add_test(tests, an_owner_is_a_reference_that_can_be_cleared);
    tcase_add_test(tests, a_query_without_objects_or_with_an_unknown_reference_fails);
}
