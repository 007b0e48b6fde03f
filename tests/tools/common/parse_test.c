#include "common/format.h"
#include "common/parse.h"
#include "common/suggest.h"
#include "support/harness.h"

#include <inttypes.h>
#include <stdio.h>

struct example {
    const char *text;
    uint64_t value;
};

#define REFUSED UINT64_C(0xbad0bad0bad)

static void check_examples(bool (*parse)(const char *, uint64_t *), const struct example *examples,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t value;
        if (!parse(examples[i].text, &value))
            value = REFUSED;
        ck_assert_msg(value == examples[i].value, "'%s' gave %" PRIu64, examples[i].text, value);
    }
}

START_TEST(counts)
    {
        static const struct example examples[] = {{"0", 0},
                                                  {"010", 10},
                                                  {" 25\r\n", 25},
                                                  {"1,000", 1000},
                                                  {"1_000_000", 1000000},
                                                  {"18446744073709551615", UINT64_MAX},
                                                  {"18446744073709551616", REFUSED},
                                                  {"", REFUSED},
                                                  {"-1", REFUSED},
                                                  {"1,5", REFUSED},
                                                  {"1.5", REFUSED},
                                                  {"10x", REFUSED},
                                                  {"1 0", REFUSED}};
        check_examples(parse_count, examples, COUNT_OF(examples));
    }
END_TEST

START_TEST(sizes)
    {
        static const struct example examples[] = {
            {"4096", 4096},      {"12B", 12},         {"1k", 1024},     {"512M", 512 << 20},
            {"2gb", 2ull << 30}, {"1GiB", 1 << 30},   {"1Gi", 1 << 30}, {"1.5 MiB", 3 << 19},
            {"3T", 3ull << 40},  {"16384P", REFUSED}, {"1.5", REFUSED}, {"1,5G", REFUSED},
            {"M", REFUSED},      {"1iB", REFUSED},    {"1MM", REFUSED}, {"-1G", REFUSED},
            {"", REFUSED}};
        check_examples(parse_size, examples, COUNT_OF(examples));
    }
END_TEST

START_TEST(ids)
    {
        static const struct example examples[] = {{"0x7ff0a8c8", 0x7ff0a8c8},
                                                  {"0X7FF0A8C8", 0x7ff0a8c8},
                                                  {"7ff0a8c8", 0x7ff0a8c8},
                                                  {"@10", 16},
                                                  {" 0x0 ", 0},
                                                  {"0x000000000000000001", 1},
                                                  {"ffffffffffffffff", UINT64_MAX},
                                                  {"10000000000000000", REFUSED},
                                                  {"0x", REFUSED},
                                                  {"0xg", REFUSED},
                                                  {"", REFUSED}};
        check_examples(parse_id, examples, COUNT_OF(examples));
    }
END_TEST

static bool parse_rules(const char *text, uint64_t *position)
{
    return parse_choice(text, "jdk15|jdk8|jdk15-append", position);
}

START_TEST(choices)
    {
        static const struct example examples[] = {{"jdk15", 0},          {"JDK8", 1},
                                                  {" Jdk15-Append ", 2}, {"jdk", REFUSED},
                                                  {"jdk80", REFUSED},    {"jdk15|jdk8", REFUSED},
                                                  {"", REFUSED}};
        check_examples(parse_rules, examples, COUNT_OF(examples));
    }
END_TEST

START_TEST(formatted_values_can_be_parsed_again)
    {
        uint64_t seed = 1;
        for (int i = 0; i < 10000; i++) {
            uint64_t number = random_next(&seed) >> (5 + random_below(&seed, 59)), read;
            ck_assert(parse_count(format_cell(cell_count(number)).text, &read) && read == number);
            ck_assert(parse_id(format_cell(cell_id(number)).text, &read) && read == number);
            ck_assert(parse_size(format_cell(cell_bytes(number)).text, &read));
            ck_assert_uint_le(read > number ? read - number : number - read, number / 19);
        }
    }
END_TEST

static const char *suggest(const char *typed)
{
    static const char *const names[] = {"histogram", "tree", "threads", "leaks", "path"};
    struct suggestion suggestion = {.typed = typed, .length = strlen(typed)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggestion_consider(&suggestion, names[i]);
    return suggestion.best ? suggestion.best : "nothing";
}

START_TEST(suggestions)
    {
        ck_assert_str_eq(suggest("histo"), "histogram");
        ck_assert_str_eq(suggest("HISTGRAM"), "histogram");
        ck_assert_str_eq(suggest("laeks"), "leaks");
        ck_assert_str_eq(suggest("paths"), "path");
        ck_assert_str_eq(suggest("frobnicate"), "nothing");
        ck_assert_str_eq(suggest("a word that is longer than any of the names"), "nothing");
        ck_assert_str_eq(suggest(""), "nothing");
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts);
    tcase_add_test(tests, sizes);
    tcase_add_test(tests, ids);
    tcase_add_test(tests, choices);
    tcase_add_test(tests, formatted_values_can_be_parsed_again);
    tcase_add_test(tests, suggestions);
}
