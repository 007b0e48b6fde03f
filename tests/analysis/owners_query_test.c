/* Owners add up to the reachable heap, and depend on neither addresses nor the order of records. */
#include "support/harness.h"
#include "support/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NODES 60
#define SEEDS 150

struct listing {
    uint64_t count, bytes;
    char text[8192];
};

static bool add_row(void *context, const struct hprof_owner_row *row)
{
    struct listing *listing = context;
    size_t length = strlen(listing->text);
    listing->count += row->count;
    listing->bytes += row->bytes;
    snprintf(listing->text + length, sizeof listing->text - length,
             "%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", row->name, row->count, row->bytes,
             row->entries);
    return true;
}

static struct hprof_heap *open_model(const struct model *model)
{
    const char *path = scratch_path("model.hprof");
    struct hprof_error error = {0};
    model_write(model, path, 1 << 16);
    struct hprof_heap *heap = hprof_heap_open(path, NULL, &error);
    ck_assert_msg(heap, "%s", error.message);
    return heap;
}

/* Moves the objects to other places in the file, and gives all nodes each other's addresses. */
static struct model shuffled(const struct model *model, uint64_t seed)
{
    int place[NODES];
    for (int i = 0; i < NODES; i++) {
        int other =
            i < MODEL_CLASSES ? i : MODEL_CLASSES + (int)random_below(&seed, i - MODEL_CLASSES + 1);
        place[i] = i;
        place[i] = place[other];
        place[other] = i;
    }
    struct model copy = {calloc(NODES, sizeof *copy.nodes), NODES, place[model->thread],
                         model->ids};
    ck_assert_ptr_nonnull(copy.nodes);
    for (int i = 0; i < NODES; i++) {
        struct model_node *node = &copy.nodes[place[i]];
        *node = model->nodes[i];
        for (int edge = 0; edge < MODEL_EDGES; edge++)
            if (node->targets[edge] >= 0)
                node->targets[edge] = place[node->targets[edge]];
    }
    for (int i = 1; i < NODES; i++) {
        struct model_node *other = &copy.nodes[random_below(&seed, i + 1)];
        uint64_t id = other->id;
        other->id = copy.nodes[i].id;
        copy.nodes[i].id = id;
    }
    return copy;
}

START_TEST(owners_add_up_to_the_reachable_heap)
    {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct model model = model_make(seed, NODES, seed % MODEL_ID_KINDS);
            struct hprof_heap *heap = open_model(&model);
            const struct hprof_reachability *totals;
            struct listing all = {0}, matching = {0};
            struct hprof_query query = {sizeof query, .class_glob = "*"};
            ck_assert(!hprof_heap_owners(heap, NULL, add_row, &all));
            ck_assert(!hprof_heap_owners(heap, &query, add_row, &matching));
            ck_assert(!hprof_heap_reachability(heap, &totals));
            ck_assert_uint_eq(all.bytes, totals->reachable_bytes);
            ck_assert_uint_eq(all.count, totals->reachable_objects);
            ck_assert_str_eq(all.text, matching.text);
            hprof_heap_close(heap);
            free(model.nodes);
        }
    }
END_TEST

static void add_model(struct hprof_series *series, struct model model, struct listing *listing)
{
    struct hprof_heap *heap = open_model(&model);
    ck_assert(!hprof_heap_owners(heap, NULL, add_row, listing));
    ck_assert(!hprof_series_add(series, heap, NULL));
    hprof_heap_close(heap);
    free(model.nodes);
}

START_TEST(shuffling_changes_no_row)
    {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct model model = model_make(seed, NODES, MODEL_ADDRESSES);
            struct listing before = {0}, after = {0};
            struct hprof_error error = {0};
            const struct hprof_series_summary *summary;
            struct hprof_series *series = hprof_series_open(&error);
            add_model(series, shuffled(&model, seed), &after);
            add_model(series, model, &before);
            ck_assert_msg(!strcmp(before.text, after.text), "seed %d:\n%s\n%s", (int)seed,
                          before.text, after.text);
            ck_assert(!hprof_series_compare(series, &summary, &error));
            ck_assert_ptr_null(hprof_series_owner(series, 0));
            hprof_series_close(series);
        }
    }
END_TEST

START_TEST(growth_adds_up_to_the_difference)
    {
        struct listing before = {0}, after = {0};
        struct hprof_error error = {0};
        const struct hprof_series_summary *summary;
        struct hprof_series *series = hprof_series_open(&error);
        add_model(series, model_make(_i, NODES, MODEL_ADDRESSES), &before);
        ck_assert_int_eq(hprof_series_compare(series, &summary, &error), HPROF_ERROR_MISUSE);
        add_model(series, model_make(_i + 1, NODES, MODEL_ADDRESSES), &after);
        ck_assert(!hprof_series_compare(series, &summary, &(struct hprof_error){0}));
        uint64_t bytes = before.bytes;
        const struct hprof_owner_growth *owner;
        for (size_t rank = 0; (owner = hprof_series_owner(series, rank)); rank++) {
            bytes += (uint64_t)owner->bytes_delta;
            ck_assert_ptr_nonnull(hprof_trend_name(owner->trend));
            ck_assert_uint_eq(owner->bytes_per_hour, HPROF_ABSENT);
        }
        ck_assert_uint_eq(bytes, after.bytes);
        hprof_series_close(series);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, owners_add_up_to_the_reachable_heap);
    tcase_add_test(tests, shuffling_changes_no_row);
    tcase_add_loop_test(tests, growth_adds_up_to_the_difference, 0, 10);
}
