/* Packing keeps every number, and shrinks those that are close to their neighbours. */
#include "base/base.h"
#include "store/packed.h"
#include "support/harness.h"

enum {
    BLOCK = 1 << 16,
    MOST = 3 * BLOCK + 7,
};

static uint32_t numbers[MOST];

static uint64_t round_trip(uint64_t count, unsigned threads)
{
    struct hprof_error error = {0};
    struct hp_store store = {.budget = UINT32_MAX};
    struct hp_work work;
    hp_work_init(&work, threads, NULL, NULL, &error);
    struct hp_array plain = {numbers, count * sizeof *numbers, HP_ARRAY_BORROWED}, packed, again;
    ck_assert(hp_pack(&store, &work, &plain, &packed));
    ck_assert(hp_unpack(&store, &work, &packed, &again));
    ck_assert_uint_eq(again.bytes, plain.bytes);
    ck_assert_int_eq(memcmp(again.data, numbers, plain.bytes), 0);
    uint64_t bytes = packed.bytes;
    hp_array_free(&store, &packed);
    hp_array_free(&store, &again);
    return bytes;
}

START_TEST(any_numbers_come_back)
    {
        static const uint64_t counts[] = {0, 1, BLOCK - 1, BLOCK, BLOCK + 1, MOST};
        static const uint32_t extremes[] = {0, 1, INT32_MAX, 1u << 31, UINT32_MAX};
        uint64_t seed = _i + 1;
        for (uint32_t i = 0, last = 0; i < MOST; numbers[i++] = last) {
            uint64_t choice = random_below(&seed, 4ull << 3 * _i);
            if (choice == 0)
                last = extremes[random_below(&seed, HP_COUNT(extremes))];
            else if (choice < 3)
                last += (uint32_t)random_below(&seed, UINT32_MAX) >> random_below(&seed, 32);
        }
        for (size_t i = 0; i < HP_COUNT(counts); i++)
            round_trip(counts[i], 1 + i % 3);
    }
END_TEST

START_TEST(close_numbers_take_a_byte_and_equal_ones_next_to_nothing)
    {
        for (uint32_t i = 0; i < MOST; i++)
            numbers[i] = 1000000 + i % 50;
        ck_assert_uint_lt(round_trip(MOST, 2), MOST + 100);
        memset(numbers, 7, sizeof numbers);
        ck_assert_uint_lt(round_trip(MOST, 2), 100);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_numbers_come_back, 0, 6);
    tcase_add_test(tests, close_numbers_take_a_byte_and_equal_ones_next_to_nothing);
}
