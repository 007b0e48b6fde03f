#include "common/escape.h"
#include "common/render.h"
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

static const struct column columns[] = {
    {"class", .last = true},
    {"count", .total = true},
    {"bytes", .title = "size", .total = true},
    {"share", .audience = ONLY_TEXT, .total = true},
    {"id", .audience = ONLY_MACHINE},
    {"off", .audience = NOWHERE},
    {.name = "peak"},
};

static void add_class(struct output *output, const char *name, uint64_t count, uint64_t bytes)
{
    OUTPUT_ROW(output, cell_text(name), cell_count(count), cell_bytes(bytes),
               cell_share(bytes, 4096), cell_id(count), cell_flag(true), cell_bytes(HPROF_ABSENT));
}

static void answer(struct output *output, uint64_t limit)
{
    static const struct column change[] = {{.name = "delta"}};
    output_table(output, &(struct table){.name = "classes", COLUMNS(columns), .limit = limit});
    add_class(output, "byte[]", 1234, 3072);
    add_class(output, "a,b", 0, 1000);
    add_class(output, "C", 2, 24);
    output_table(output, &(struct table){.name = "changes", .title = "Changes", COLUMNS(change)});
    OUTPUT_ROW(output, cell_bytes_delta(-2048));
    output_table(output, &(struct table){.name = "none", COLUMNS(change), .empty = "None."});
    output_line(output, "%s", "prose\033");
}

static void expect(struct output *output, const char *text)
{
    output_finish(output);
    ck_assert_str_eq(buffer_text(&output->pending), text);
    output_free(output);
}

START_TEST(text_is_aligned_and_totalled)
    {
        struct output output = {.renderer = &text_renderer, .fd = -1};
        answer(&output, 1);
        expect(&output, "count     size   share  class\n"
                        "1,234  3.0 KiB   75.0%  byte[]\n"
                        "    2  1.0 KiB   25.0%  (2 more)\n"
                        "1,236  4.0 KiB  100.0%  total\n"
                        "\nChanges\n   delta\n-2.0 KiB\n"
                        "\nNone.\nprose\\x1b\n");
    }
END_TEST

START_TEST(csv_is_the_main_table)
    {
        struct output output = {.renderer = &csv_renderer, .fd = -1};
        answer(&output, 2);
        expect(&output,
               "class,count,bytes,id,peak\nbyte[],1234,3072,0x4d2,\n\"a,b\",0,1000,0x0,\n");
    }
END_TEST

START_TEST(json_has_every_table)
    {
        struct output output = {.renderer = &json_renderer, .command = "test", .fd = -1};
        answer(&output, 1);
        output_note(&output, "mind %d", 1);
        expect(&output,
               "{\n  \"schema_version\": 1,\n  \"command\": \"test\",\n  \"classes\": [\n"
               "    {\"class\": \"byte[]\", \"count\": 1234, \"bytes\": 3072, \"id\": \"0x4d2\", "
               "\"peak\": null}\n  ],\n"
               "  \"changes\": [\n    {\"delta\": -2048}\n  ],\n  \"none\": [],\n"
               "  \"notes\": [\n    {\"kind\": \"note\", \"text\": \"mind 1\"}\n  ]\n}\n");
    }
END_TEST

START_TEST(numbers_are_formatted_for_people)
    {
        ck_assert_str_eq(format_cell(cell_bytes(1023)).text, "1023 B");
        ck_assert_str_eq(format_cell(cell_bytes(1024 * 1024 - 1)).text, "1.0 MiB");
        ck_assert_str_eq(format_cell(cell_bytes(UINT64_MAX - 1)).text, "16.0 EiB");
        ck_assert_str_eq(format_cell(cell_count_delta(INT64_MIN)).text,
                         "-9,223,372,036,854,775,808");
        ck_assert_str_eq(format_cell(cell_count_delta(1000)).text, "+1,000");
        ck_assert_str_eq(format_cell(cell_bytes_delta(0)).text, "0 B");
        ck_assert_str_eq(format_cell(cell_integer(-12345)).text, "-12345");
        ck_assert_str_eq(format_cell(cell_share(1, 100000)).text, "<0.1%");
        ck_assert_str_eq(format_cell(cell_share(1, 0)).text, "");
    }
END_TEST

static const struct column named[] = {{.name = "n"}, {.name = "name"}, {"path", .wrap = true}};

START_TEST(a_terminal_gets_names_cut_and_paths_wrapped)
    {
        struct output output = {.renderer = &text_renderer, .fd = -1, .width = 37};
        output_table(&output, &(struct table){.name = "t", COLUMNS(named)});
        OUTPUT_ROW(&output, cell_count(1), cell_text("com.example.shop.Basket"),
                   cell_text("App.CACHE -> entries -> table"));
        OUTPUT_ROW(&output, cell_count(2), cell_indented(cell_text("堆"), 1), cell_text("x"));
        expect(&output, "n  name              path\n"
                        "1  c.e.shop.Basket   App.CACHE ->\n"
                        "                     entries -> table\n"
                        "2    堆              x\n");
    }
END_TEST

START_TEST(every_line_fits_any_terminal)
    {
        static const char *const pieces[] = {"a", "bc", " ", "堆", "😀", "e\xcc\x81", "\n"};
        uint64_t seed = 3;
        for (size_t width = 25; width < 130; width++) {
            struct output output = {.renderer = &text_renderer, .fd = -1, .width = width};
            output_table(&output, &(struct table){.name = "t", COLUMNS(named)});
            for (int row = 0; row < 30; row++) {
                struct buffer text = {0};
                for (uint64_t left = random_below(&seed, 90); left--;)
                    buffer_puts(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
                struct cell cell =
                    cell_indented(cell_text(buffer_text(&text)), random_below(&seed, 99));
                OUTPUT_ROW(&output, cell_count(1), cell, cell);
                buffer_free(&text);
            }
            output_finish(&output);
            char *rest = (char *)buffer_text(&output.pending);
            for (char *line; (line = strsep(&rest, "\n"));)
                ck_assert_uint_le(text_width(line), width);
            output_free(&output);
        }
    }
END_TEST

START_TEST(long_tables_take_constant_memory)
    {
        const struct renderer *renderers[] = {&text_renderer, &csv_renderer, &json_renderer};
        struct output output = {
            .renderer = renderers[_i], .command = "test", .fd = open("/dev/null", O_WRONLY)};
        output_table(&output, &(struct table){.name = "classes", COLUMNS(columns)});
        for (uint64_t i = 0; i < 100000; i++)
            add_class(&output, "java.lang.String", i, i);
        output_finish(&output);
        ck_assert_uint_lt(output.pending.capacity + output.text.entries.capacity +
                              output.text.strings.capacity,
                          3 << 20);
        output_free(&output);
    }
END_TEST

START_TEST(a_failed_write_stops_the_rows)
    {
        struct output output = {.renderer = &csv_renderer, .fd = open("/dev/full", O_WRONLY)};
        output_table(&output, &(struct table){.name = "t", COLUMNS(named)});
        uint64_t rows = 0;
        while (OUTPUT_ROW(&output, cell_count(rows), cell_absent(), cell_absent()))
            ck_assert_uint_lt(rows++, 100000);
        ck_assert_int_eq(output.error, ENOSPC);
        output_free(&output);
    }
END_TEST

void add_tests(TCase *tests)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    tcase_add_test(tests, text_is_aligned_and_totalled);
    tcase_add_test(tests, csv_is_the_main_table);
    tcase_add_test(tests, json_has_every_table);
    tcase_add_test(tests, numbers_are_formatted_for_people);
    tcase_add_test(tests, a_terminal_gets_names_cut_and_paths_wrapped);
    tcase_add_test(tests, every_line_fits_any_terminal);
    tcase_add_loop_test(tests, long_tables_take_constant_memory, 0, 3);
    tcase_add_test(tests, a_failed_write_stops_the_rows);
}
