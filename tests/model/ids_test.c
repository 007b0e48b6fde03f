/* The set of ids against a sorted list, and its arithmetic past 2^31 objects. */
#include "graph/graph.h"
#include "load/id_builder.h"
#include "support/harness.h"

#define COUNT 20000

static int compare_slots(const void *a, const void *b)
{
    return hp_order(hp_id_slot(*(const uint64_t *)a), hp_id_slot(*(const uint64_t *)b));
}

static uint64_t make_id(int kind, uint64_t *random)
{
    uint64_t near = random_below(random, 1 << 18);
    switch (kind) {
    case 0:
        return near * 8;
    case 1:
        return UINT64_MAX - near;
    case 2:
        return (random_below(random, 5) << 44) + near * 16;
    default:
        return random_next(random) >> random_below(random, 64);
    }
}

static void check_set(const struct hp_ids *ids, const uint64_t *list, uint64_t count)
{
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < count; i++) {
        bool has_next = i + 1 < count && (list[i + 1] ^ list[i]) % 8 == 0;
        uint64_t distance = has_next ? list[i + 1] - list[i] : 0;
        wrong += hp_ids_find(ids, list[i]) != i + 1 || hp_ids_id(ids, i + 1) != list[i] ||
                 hp_ids_distance(ids, list[i]) != distance ||
                 (distance > 8 && hp_ids_find(ids, list[i] + distance / 16 * 8));
    }
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(nodes_are_ranks)
    {
        static uint64_t list[COUNT];
        struct hprof_error error = {0};
        struct hp_store store = {.budget = UINT64_MAX};
        struct hp_work work;
        struct hp_id_builder builder;
        struct hp_id_adder adder = {.builder = &builder};
        struct hp_id_word gathered = {0};
        uint64_t random = _i, count, distinct = 0;
        hp_work_init(&work, 0, NULL, NULL, &error);
        ck_assert(hp_id_builder_begin(&builder, COUNT * 30, &store, &work));
        for (int i = 0; i < COUNT; i++)
            hp_id_add(&adder, &gathered, list[i] = make_id(_i, &random));
        hp_id_adder_flush(&adder, gathered);
        qsort(list, COUNT, sizeof *list, compare_slots);
        for (int i = 0; i < COUNT; i++)
            if (!i || list[i] != list[distinct - 1])
                list[distinct++] = list[i];

        struct hp_id_columns columns = {0};
        struct hp_ids ids;
        unsigned shift;
        ck_assert(hp_id_builder_finish(&builder, &columns, &shift, &count));
        ck_assert(hp_ids_open(&ids, &columns, shift));
        ck_assert_uint_eq(count, distinct);
        ck_assert_int_eq(shift == 0, _i == 3);
        check_set(&ids, list, distinct);
        hp_ids_close(&ids);
        hp_id_builder_free(&builder);
        hp_array_free(&store, &columns.pages);
        hp_array_free(&store, &columns.bits);
        hp_array_free(&store, &columns.ranks);
    }
END_TEST

/* Every page is the same full one, so four billion ids take two megabytes. */
START_TEST(nodes_run_up_to_the_limit)
    {
        enum {
            WORDS = 512,
            PAGES = HP_MAX_NODES / (WORDS * 64)
        };
        static uint64_t bits[2 * WORDS];
        static uint16_t ranks[2 * WORDS];
        static struct hp_id_page pages[PAGES];
        for (int i = 0; i < WORDS; i++) {
            bits[WORDS + i] = UINT64_MAX;
            ranks[WORDS + i] = 64 * i;
        }
        for (uint32_t i = 0; i < PAGES; i++)
            pages[i] = (struct hp_id_page){i + 1, {1, i * WORDS * 64}};
        struct hp_ids ids;
        ck_assert(hp_ids_open(
            &ids,
            &(struct hp_id_columns){{.data = pages, sizeof pages}, {.data = bits}, {.data = ranks}},
            9));
        const uint64_t nodes[] = {1, INT32_MAX, 1ull << 31, (1ull << 31) + 1,
                                  PAGES * 64ull * WORDS};
        for (size_t i = 0; i < HP_COUNT(nodes); i++) {
            uint64_t id = (nodes[i] - 1 + WORDS * 64) * 8;
            ck_assert_uint_eq(hp_ids_find(&ids, id), nodes[i]);
            ck_assert_uint_eq(hp_ids_id(&ids, nodes[i]), id);
            ck_assert_uint_eq(hp_ids_distance(&ids, id), i + 1 < HP_COUNT(nodes) ? 8 : 0);
        }
        hp_ids_close(&ids);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nodes_are_ranks, 0, 4);
    tcase_add_test(tests, nodes_run_up_to_the_limit);
}
