#include "common/escape.h"
#include "common/shorten.h"
#include "support/harness.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static const char *escaped(void (*escape)(struct buffer *, const char *), const char *text)
{
    static struct buffer out;
    out.length = 0;
    escape(&out, text);
    return buffer_text(&out);
}

/* These are written as bytes, because compilers reject such characters in source code. */
static const char right_to_left[] = {'\xe2', '\x80', '\xae', 0};

START_TEST(terminals_get_no_controls)
    {
        ck_assert_str_eq(escaped(escape_terminal, "a\033[2Jb\n\t\r\177"),
                         "a\\x1b[2Jb\\n\\t\\r\\x7f");
        ck_assert_str_eq(escaped(escape_terminal, "\xc2\x9b"), "\\u009b");
        ck_assert_str_eq(escaped(escape_terminal, right_to_left), "\\u202e");
        ck_assert_str_eq(escaped(escape_terminal, "\x9b\xed\xa0\x80\xe6"),
                         "\\x9b\\xed\\xa0\\x80\\xe6");
        ck_assert_str_eq(escaped(escape_terminal, "Größe 堆 😀 \"<\\"), "Größe 堆 😀 \"<\\");
    }
END_TEST

START_TEST(csv_starts_no_formula)
    {
        ck_assert_str_eq(escaped(escape_csv, "=1+1"), "'=1+1");
        ck_assert_str_eq(escaped(escape_csv, "  @SUM(A1)"), "'  @SUM(A1)");
        ck_assert_str_eq(escaped(escape_csv, "+1"), "'+1");
        ck_assert_str_eq(escaped(escape_csv, "-1+A1"), "'-1+A1");
        ck_assert_str_eq(escaped(escape_csv, "\t=1"), "\\t=1");
        ck_assert_str_eq(escaped(escape_csv, "=A(\"x\",1)"), "\"'=A(\"\"x\"\",1)\"");
        ck_assert_str_eq(escaped(escape_csv, "a;=1"), "\"a;=1\"");
        ck_assert_str_eq(escaped(escape_csv, "-1.5e-7"), "-1.5e-7");
        ck_assert_str_eq(escaped(escape_csv, "Map$Entry[]"), "Map$Entry[]");
    }
END_TEST

START_TEST(json_is_valid_and_fits_in_a_script)
    {
        ck_assert_str_eq(escaped(escape_json, "\"\\\n堆"), "\"\\\"\\\\\\u000a堆\"");
        ck_assert_str_eq(escaped(escape_json, "</script>"), "\"\\u003c/script>\"");
        ck_assert_str_eq(escaped(escape_json, "\xff\xf4\x90\x80\x80"),
                         "\"\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\"");
    }
END_TEST

START_TEST(bash_reads_back_every_word)
    {
        static const char alphabet[] = "ab '\"$`\\!*?[]~#;&|<>(){}=\n\t\033\xc3\xa9\xff";
        uint64_t seed = 2;
        struct buffer script = {0}, expected = {0};
        buffer_puts(&script, "printf '%s/'");
        for (int i = 0; i < 500; i++) {
            char word[12] = "";
            for (size_t at = random_below(&seed, sizeof word); at--;)
                word[at] = alphabet[random_below(&seed, sizeof alphabet - 1)];
            buffer_printf(&script, " %s", escaped(escape_shell, word));
            buffer_printf(&expected, "%s/", word);
        }
        ck_assert_str_eq(escaped(escape_terminal, buffer_text(&script)), buffer_text(&script));

        setenv("SCRIPT", buffer_text(&script), 1);
        FILE *shell = popen("bash -c \"$SCRIPT\"", "r");
        static char actual[8192];
        ck_assert_uint_eq(fread(actual, 1, sizeof actual, shell), expected.length);
        ck_assert_mem_eq(actual, expected.bytes, expected.length);
        ck_assert_int_eq(pclose(shell), 0);
        buffer_free(&script);
        buffer_free(&expected);
    }
END_TEST

START_TEST(widths_are_in_columns)
    {
        ck_assert_uint_eq(text_width("a堆e\xcc\x81"), 4);
        ck_assert_uint_eq(text_fit("a堆b", 2), 1);
        ck_assert_uint_eq(text_fit("a堆b", 3), 4);
        ck_assert_uint_eq(text_break("one two three", 9), 7);
        ck_assert_uint_eq(text_break("java.util.HashMap", 14), 10);
        ck_assert_uint_eq(text_break("unbreakable", 4), 4);
        ck_assert_uint_eq(text_break("堆", 1), 3);
    }
END_TEST

START_TEST(shortening_drops_the_least_informative_part_first)
    {
        static const struct {
            const char *text;
            size_t width;
            const char *shown;
        } cases[] = {
            {"java.util.concurrent.Future", 27, "java.util.concurrent.Future"},
            {"java.util.concurrent.Future", 22, "j.u.concurrent.Future"},
            {"java.util.concurrent.Future", 20, "j.u.c.Future"},
            {"java.util.HashMap$TreeNode", 15, "j.u....TreeNode"},
            {"map: java.util.HashMap size 1000", 22, "map: j.u.HashMap si..."},
            {"shop.Order.note.text", 17, "s.Order.note.text"},
            {"\"www.example.Org\"", 12, "\"www.exam..."},
            {"builtins.dictionary", 12, "bui...ionary"},
        };
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct buffer out = {0};
            text_shorten(&out, cases[i].text, cases[i].width);
            ck_assert_str_eq(buffer_text(&out), cases[i].shown);
            buffer_free(&out);
        }
    }
END_TEST

void add_tests(TCase *tests)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    tcase_add_test(tests, terminals_get_no_controls);
    tcase_add_test(tests, csv_starts_no_formula);
    tcase_add_test(tests, json_is_valid_and_fits_in_a_script);
    tcase_add_test(tests, bash_reads_back_every_word);
    tcase_add_test(tests, widths_are_in_columns);
    tcase_add_test(tests, shortening_drops_the_least_informative_part_first);
}
