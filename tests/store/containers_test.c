/* The hash table, the list, the arena and the sorts, against plain arrays. */
#include "store/list.h"
#include "store/map.h"
#include "store/sort.h"
#include "support/harness.h"

enum {
    KEYS = 3000,
    STEPS = 4 * KEYS,
};

START_TEST(a_map_keeps_the_last_value_of_each_key)
    {
        /* Keys that differ only in their high bits defeat a weak hash. */
        const unsigned shift = 40;
        static uint64_t expected[KEYS];
        struct hp_map map = {0};
        uint64_t seed = 1, count = 0;
        ck_assert_uint_eq(hp_map_get(&map, 0), 0);
        for (uint64_t value = 1; value <= STEPS; value++) {
            uint64_t key = random_below(&seed, KEYS);
            count += !expected[key];
            expected[key] = value;
            ck_assert(hp_map_put(&map, key << shift, value));
        }
        ck_assert_uint_eq(map.count, count);
        for (uint64_t key = 0; key < KEYS; key++)
            ck_assert_uint_eq(hp_map_get(&map, key << shift), expected[key]);
        hp_map_free(&map);
    }
END_TEST

START_TEST(a_sorted_list_is_searched_as_a_scan_would)
    {
        HP_LIST(uint64_t) list = {0};
        uint64_t seed = 2;
        for (int i = 0; i < KEYS; i++) {
            uint64_t item = random_below(&seed, KEYS);
            ck_assert(HP_PUSH(&list, item));
        }
        HP_SORT(&list, hp_compare_u64);
        for (uint64_t key = 0; key <= KEYS; key++) {
            size_t below = 0;
            for (size_t i = 0; i < list.count; i++)
                below += list.items[i] < key;
            ck_assert_uint_eq(hp_count_below(list.items, list.count, sizeof key, key), below);
        }
        free(list.items);
    }
END_TEST

START_TEST(an_arena_gives_aligned_zeros_that_do_not_overlap)
    {
        static const uint8_t zeros[KEYS];
        struct hp_arena arena = {0};
        for (size_t size = 1; size <= KEYS; size++) {
            uint8_t *piece = hp_arena_take(&arena, size);
            ck_assert_ptr_nonnull(piece);
            ck_assert_uint_eq((uintptr_t)piece % 8, 0);
            ck_assert_int_eq(memcmp(piece, zeros, size), 0);
            memset(piece, 0xff, size);
        }
        hp_arena_free(&arena);
    }
END_TEST

struct keyed {
    uint64_t key, position;
};

static int compare_keyed(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    return a->key != b->key ? hp_order(a->key, b->key) : hp_order(a->position, b->position);
}

START_TEST(both_sorts_agree_with_qsort)
    {
        static const uint64_t masks[] = {0, 0x70, 0xff000000000000ff, UINT64_MAX};
        static const uint64_t limits[] = {0, 1, 25, KEYS / 2 + 1, KEYS, UINT64_MAX};
        static struct keyed given[KEYS], expected[KEYS], sorted[KEYS];
        uint64_t seed = 3;
        for (uint64_t i = 0; i < KEYS; i++)
            given[i] = (struct keyed){hp_scatter(random_below(&seed, KEYS), ~2ull) & masks[_i], i};
        qsort(memcpy(expected, given, sizeof given), KEYS, sizeof *given, compare_keyed);
        memcpy(sorted, given, sizeof given);
        ck_assert(hp_sort_by_key((struct hp_backing){0}, sorted, KEYS, sizeof *sorted));
        ck_assert_int_eq(memcmp(sorted, expected, sizeof sorted), 0);
        for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
            memcpy(sorted, given, sizeof given);
            size_t count = hp_sort_least(sorted, KEYS, sizeof *sorted, limits[i], compare_keyed);
            ck_assert_uint_eq(count, hp_min(limits[i], KEYS));
            ck_assert_int_eq(memcmp(sorted, expected, count * sizeof *sorted), 0);
        }
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_map_keeps_the_last_value_of_each_key);
    tcase_add_test(tests, a_sorted_list_is_searched_as_a_scan_would);
    tcase_add_test(tests, an_arena_gives_aligned_zeros_that_do_not_overlap);
    tcase_add_loop_test(tests, both_sorts_agree_with_qsort, 0, 4);
}
