/* Compares searches with the C library's regular expressions, on random texts and patterns. */
#include "support/builder.h"
#include "support/harness.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#define TEXTS 120
#define TEXT_SIZE 12
#define PATTERNS 600
#define PATTERN_SIZE 2048
#define FIRST_ID 0x10000
#define ID_STEP 0x100

static char texts[TEXTS][TEXT_SIZE];

static bool mark(void *context, const struct hprof_hit *hit)
{
    bool *found = context;
    size_t number = (hit->id - FIRST_ID) / ID_STEP;
    ck_assert(number < TEXTS && !found[number]);
    found[number] = true;
    return true;
}

/* Every other text is a char[], and the rest are byte[]. */
static struct builder *build_texts(uint64_t *seed)
{
    struct builder *builder = BUILDER_START();
    for (size_t i = 0; i < TEXTS; i++) {
        uint16_t units[TEXT_SIZE];
        size_t length = random_below(seed, TEXT_SIZE - 1) + 1;
        for (size_t at = 0; at < length; at++)
            units[at] = (uint8_t)(texts[i][at] = "aabbcA1"[random_below(seed, 7)]);
        hprof_write_primitive_array(builder->writer, i % 2 ? HPROF_TYPE_CHAR : HPROF_TYPE_BYTE,
                                    FIRST_ID + i * ID_STEP, i % 2 ? (void *)units : texts[i],
                                    length);
    }
    builder_root(builder, FIRST_ID);
    builder_finish(builder);
    return builder;
}

static char *put_expression(uint64_t *seed, char *out, unsigned depth)
{
    static const char *const atoms[] = {"a", "b", "c", ".", "[ab]", "[^a]", "[[:digit:]A-B]"};
    static const char *const counts[] = {"",  "",    "",      "*",     "+",
                                         "?", "{2}", "{0,2}", "{1,3}", "{2,}"};
    for (uint64_t left = 1 + random_below(seed, 3); left; left--) {
        if (depth && !random_below(seed, 4))
            out = stpcpy(put_expression(seed, stpcpy(out, "("), depth - 1), ")");
        else
            out = stpcpy(out, atoms[random_below(seed, sizeof atoms / sizeof *atoms)]);
        out = stpcpy(out, counts[random_below(seed, sizeof counts / sizeof *counts)]);
        if (left > 1 && !random_below(seed, 4))
            out = stpcpy(out, "|");
    }
    return out;
}

START_TEST(patterns_agree_with_the_c_library)
    {
        uint64_t seed = 14;
        struct builder *builder = build_texts(&seed);
        for (unsigned i = 0; i < PATTERNS; i++) {
            char pattern[PATTERN_SIZE];
            char *end = put_expression(&seed, stpcpy(pattern, i % 2 ? "^" : ""), 2);
            stpcpy(end, i % 3 ? "$" : "");
            struct hprof_find_query query = {sizeof query, pattern, .regex = true,
                                             .ignore_case = i % 5 == 0};
            bool found[TEXTS] = {0};
            ck_assert_int_eq(hprof_heap_find(builder->heap, &query, mark, found), HPROF_OK);
            regex_t regex;
            ck_assert(
                !regcomp(&regex, pattern, REG_EXTENDED | (query.ignore_case ? REG_ICASE : 0)));
            for (size_t text = 0; text < TEXTS; text++)
                if (found[text] == (regexec(&regex, texts[text], 0, NULL, 0) != 0))
                    ck_abort_msg("'%s' on '%s' gave %d", pattern, texts[text], found[text]);
            regfree(&regex);
        }
        builder_free(builder);
    }
END_TEST

/* Its DFA has 2^15 states, so the cache is emptied many times on the way. */
START_TEST(a_pattern_may_outgrow_the_cache)
    {
        static char text[100000];
        uint64_t seed = 1;
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = "ab"[random_below(&seed, 2)];
        text[sizeof text - 1] = 'c';
        struct builder *builder = BUILDER_START();
        for (size_t i = 0; i < 2; i++) {
            text[sizeof text - 16] = "ab"[i];
            hprof_write_primitive_array(builder->writer, HPROF_TYPE_BYTE, FIRST_ID + i * ID_STEP,
                                        text, sizeof text);
        }
        struct hprof_find_query query = {sizeof query, "a[ab]{14}c", .regex = true};
        bool found[TEXTS] = {0};
        ck_assert_int_eq(hprof_heap_find(builder_finish(builder), &query, mark, found), HPROF_OK);
        ck_assert(found[0] && !found[1]);
        builder_free(builder);
    }
END_TEST

START_TEST(a_bad_pattern_is_misuse)
    {
        static const char *const patterns[] = {
            "",     "(a",    "a)",     "[a",  "[b-a]", "*a",      "a**",     "\\",           "\\1",
            "\\xZ", "(?=a)", "a{3,2}", "a{2", "\xff",  "a{1001}", "[[:x:]]", "(a{999}){999}"};
        struct builder *builder = BUILDER_START();
        builder_bytes(builder, FIRST_ID, 1, 'a');
        struct hprof_heap *heap = builder_finish(builder);
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
            struct hprof_find_query query = {sizeof query, patterns[i], .regex = true};
            ck_assert_msg(hprof_heap_find(heap, &query, mark, NULL) == HPROF_ERROR_MISUSE, "%s",
                          patterns[i]);
        }
        ck_assert_int_eq(hprof_heap_find(heap, NULL, mark, NULL), HPROF_ERROR_MISUSE);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, patterns_agree_with_the_c_library);
    tcase_add_test(tests, a_pattern_may_outgrow_the_cache);
    tcase_add_test(tests, a_bad_pattern_is_misuse);
}
