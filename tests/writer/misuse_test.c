/* Breaking a rule gives an error that names it, and a file that cannot be mistaken for complete. */
#include "writer/dump.h"

static const struct hprof_field_spec fields[] = {{"next", HPROF_TYPE_OBJECT, 0, 0},
                                                 {"count", HPROF_TYPE_INT, 8, 0}};
static const uint64_t ids[4] = {8, 16, 24, 32};
static struct hprof_writer_class plain, modelled, list, array, other;
static struct hprof_writer_thread thread;

#define BYTES(count) hprof_write_primitive_array(w, HPROF_TYPE_BYTE, 8, NULL, count)
#define DECLARE(...) hprof_write_class(w, &other, CLASS(__VA_ARGS__))

/* Each case has the words that the message must contain, and then the calls that break the rule. */
#define CASES(X)                                                                                \
    X("one value for each", hprof_write_values(w, &plain, 8, ids, 1))                           \
    X("one value for each", hprof_write_values(w, &plain, 8, ids, 3))                           \
    X("one value for each", hprof_write_instance(w, &plain, 8, NULL))                           \
    X("explicit offsets", hprof_write_instance(w, &modelled, 8, ids))                           \
    X("cannot be 0", hprof_write_instance(w, &plain, 0, ids))                                   \
    X("cannot be 0", hprof_write_object_array(w, NULL, 0, ids, 1))                              \
    X("not declared", hprof_write_instance(w, &other, 8, ids))                                  \
    X("not declared", hprof_write_instance(w, NULL, 8, ids))                                    \
    X("not declared", DECLARE(.name = "Own", .super = &other))                                  \
    X("not instances", hprof_write_values(w, &array, 8, ids, 0))                                \
    X("ends in []", hprof_write_object_array(w, &plain, 8, ids, 1))                             \
    X("too small for the fields: Tiny",                                                         \
      DECLARE(.name = "Tiny", .instance_size = 11, HPROF_FIELDS(fields)))                       \
    X("too small", DECLARE(.name = "Heir", .instance_size = 12, .super = &plain))               \
    X("below 2 GiB", DECLARE(.name = "Huge", .instance_size = 1ull << 32))                      \
    X("65535", DECLARE(.name = "Wide", .fields = fields, .field_count = 65536))                 \
    X("needs a name", DECLARE(.name = ""))                                                      \
    X("no fields", DECLARE(.name = "Odd[]", HPROF_FIELDS(fields)))                              \
    X("a type", DECLARE(.name = "Bad", .fields = &(struct hprof_field_spec){"f", 3, 0, 0},      \
                        .field_count = 1))                                                      \
    X("name its super", DECLARE(.name = "java/lang/Object", HPROF_FIELDS(fields)))              \
    X("size is not set", hprof_write_class(w, &other, &(struct hprof_class_spec){.name = "A"})) \
    X("size is not set", hprof_write_object(w, &list, &(struct hprof_object_spec){.id = 8}))    \
    X("handle of its own", hprof_write_class(w, &plain, CLASS(.name = "Again")))                \
    X("handle of its own", hprof_write_class(w, &array, CLASS(.name = "Again")))                \
    X("handle of its own", hprof_write_thread(w, &thread, 8, NULL, NULL, 0))                    \
    X("must come before", BYTES(0), DECLARE(.name = "Late"))                                    \
    X("must come before", BYTES(0), hprof_write_counter(w, "late", 1, NULL, NULL))              \
    X("needs a name", hprof_write_native(w, NULL, 1, 1, 1))                                     \
    X("4 GiB", BYTES(UINT32_MAX - 17))                                                          \
    X("4 GiB", hprof_write_primitive_array(w, HPROF_TYPE_LONG, 8, ids, 1ull << 61))             \
    X("4 GiB", hprof_write_object(w, &list, OBJECT(.id = 8, .items = 1ull << 61)))              \
    X("element type", hprof_write_primitive_array(w, 3, 8, ids, 1))                             \
    X("fewer elements", BYTES(2), hprof_write_elements(w, ids, 1))                              \
    X("fewer elements", BYTES(1 << 20), hprof_write_elements(w, ids, 1))                        \
    X("fewer elements", BYTES(2), hprof_write_instance(w, &plain, 16, ids))                     \
    X("fewer elements", hprof_write_object(w, &list, OBJECT(.id = 8, .items = 1)))              \
    X("more than", BYTES(2), hprof_write_elements(w, ids, 3))                                   \
    X("more than", hprof_write_ids(w, ids, 1))                                                  \
    X("primitive elements are expected", BYTES(8), hprof_write_ids(w, ids, 1))                  \
    X("do not list", hprof_write_object(w, &list, OBJECT(.id = 8, .text = 1)))                  \
    X("HPROF_EXTRA_SIZE", hprof_write_object(w, &list, OBJECT(.id = 8, .own_size = 1)))         \
    X("declared thread", hprof_write_root(w, HPROF_ROOT_JAVA_FRAME, 8, NULL, 0))                \
    X("not on its thread", hprof_write_root(w, HPROF_ROOT_JAVA_FRAME, 8, &thread, 0))           \
    X("no such root", hprof_write_root(w, HPROF_ROOT_DEBUGGER, 8, NULL, 0))                     \
    X("no such root", hprof_write_root(w, HPROF_ROOT_INFERRED, 8, NULL, 0))                     \
    X("lock and unlock", hprof_writer_fork(w, NULL, 0))                                         \
    X("not whole", hprof_raw_copy(w, "\x05short", 6))                                           \
    X("fall short", hprof_raw_group(w, 1 << 20))                                                \
    X("exceed the length", hprof_raw_group(w, 5000), BYTES(5000))                               \
    X("cannot write strings", hprof_raw_record(w, 0x2c, NULL, 0))                               \
    X("from the options", hprof_raw_metadata(w, "libhprof:1:layout", 17))                       \
    X("android option", hprof_raw_android_heap(w, 'A', 1))

#define WORDS(words, ...) words,
static const char *const expected[] = {CASES(WORDS)};

static void break_rule(struct hprof_writer *w, int which)
{
#define CALLS(words, ...) \
    if (which-- == 0)     \
        (__VA_ARGS__);
    CASES(CALLS)
}

static struct hprof_writer *start(struct dump *dump, unsigned id_size)
{
    struct hprof_writer *w = dump_open(dump, 4096, OPTIONS(.id_size = id_size));
    hprof_write_class(w, &plain, CLASS(.name = "Plain", .instance_size = 16, HPROF_FIELDS(fields)));
    hprof_write_class(w, &modelled, CLASS(.name = "Modelled", HPROF_FIELDS(fields)));
    hprof_write_class(w, &list, CLASS(.name = "List", .extras = HPROF_EXTRA_ITEMS));
    hprof_write_class(w, &array, CLASS(.name = "Plain[]"));
    hprof_write_thread(w, &thread, 0, NULL, NULL, 0);
    ck_assert_int_eq(hprof_writer_status(w), HPROF_OK);
    return w;
}

static void expect_failure(struct dump *dump, struct hprof_writer *writer, const char *words)
{
    enum hprof_status status = hprof_writer_finish(writer);
    const struct hprof_error *error = hprof_writer_error(writer);
    ck_assert(status == HPROF_ERROR_MISUSE || status == HPROF_ERROR_LIMIT);
    ck_assert_int_eq(error->status, status);
    ck_assert_msg(strstr(error->message, words), "\"%s\" lacks \"%s\"", error->message, words);
    ck_assert(!dump_has_end(dump));
    dump_close(dump);
}

START_TEST(a_broken_rule_is_named)
    {
        struct dump dump;
        struct hprof_writer *writer = start(&dump, 8);
        break_rule(writer, _i);
        expect_failure(&dump, writer, expected[_i]);
    }
END_TEST

START_TEST(the_first_error_sticks_and_nothing_follows_it)
    {
        struct dump dump;
        struct hprof_writer *writer = start(&dump, 8);
        for (int i = 1; i < 1000; i++)
            hprof_write_instance(writer, &plain, i, ids);
        hprof_write_instance(writer, &plain, 0, ids);
        size_t length = dump.length;
        for (int i = 0; i < (int)HP_COUNT(expected); i++)
            break_rule(writer, i);
        for (int i = 1; i < 1000; i++)
            hprof_write_object_array(writer, NULL, i, ids, 4);
        hprof_writer_finish(writer);
        ck_assert_uint_eq(dump.length, length);
        expect_failure(&dump, writer, "cannot be 0");
    }
END_TEST

START_TEST(no_id_is_cut_to_4_bytes)
    {
        static const uint64_t wide[] = {1ull << 32, 0};
        struct dump dump;
        struct hprof_writer *writer = start(&dump, 4);
        if (_i == 0)
            hprof_write_values(writer, &plain, *wide, ids, 2);
        else if (_i == 1)
            hprof_write_values(writer, &plain, 8, wide, 2);
        else if (_i == 2)
            hprof_write_object_array(writer, NULL, 8, wide, 2);
        else if (_i == 3)
            for (int i = 1; i >= 0; i--)
                hprof_write_instance(writer, &plain, wide[i] + 8, ids);
        else
            hprof_write_root(writer, HPROF_ROOT_UNKNOWN, *wide, NULL, 0);
        expect_failure(&dump, writer, "4 bytes");
    }
END_TEST

START_TEST(bad_options_are_refused)
    {
        struct hprof_vm_layout vm = {.size = sizeof vm, .alignment = 12};
        struct dump dump;
        expect_failure(&dump, dump_open(&dump, 4096, OPTIONS(.id_size = 2)), "id_size");
        expect_failure(&dump, dump_open(&dump, 4096, OPTIONS(.layout = &vm)), "power of two");
        expect_failure(&dump, dump_open(&dump, 4096, OPTIONS(.lock = free)), "set together");
        expect_failure(&dump, dump_open(&dump, 4096, OPTIONS(.id_size = 4, .first_id = UINT32_MAX)),
                       "ran out of ids");
    }
END_TEST

START_TEST(a_null_writer_is_one_that_failed)
    {
        struct dump dump;
        struct hprof_writer *writer = dump_open(&dump, HPROF_WRITER_MIN_BUFFER - 1, OPTIONS(0));
        ck_assert_ptr_null(writer);
        for (int i = 0; i < (int)HP_COUNT(expected); i++)
            break_rule(writer, i);
        expect_failure(&dump, writer, "HPROF_WRITER_MIN_BUFFER");
    }
END_TEST

START_TEST(a_finished_dump_stays_as_it_is)
    {
        struct dump dump;
        struct hprof_writer *writer = start(&dump, 8);
        dump_finish(&dump, writer);
        size_t length = dump.length;
        hprof_write_instance(writer, &plain, 8, ids);
        ck_assert_int_eq(hprof_writer_finish(writer), HPROF_ERROR_MISUSE);
        ck_assert_uint_eq(dump.length, length);

        writer = hprof_writer_open(dump_append, &dump, (char *)dump.buffer + 1, 4096, NULL);
        hprof_write_instance(writer, &plain, 8, ids);
        ck_assert_ptr_nonnull(
            strstr(hprof_writer_error(writer)->message, "not declared in this dump"));
        dump_close(&dump);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_broken_rule_is_named, 0, HP_COUNT(expected));
    tcase_add_test(tests, the_first_error_sticks_and_nothing_follows_it);
    tcase_add_loop_test(tests, no_id_is_cut_to_4_bytes, 0, 5);
    tcase_add_test(tests, bad_options_are_refused);
    tcase_add_test(tests, a_null_writer_is_one_that_failed);
    tcase_add_test(tests, a_finished_dump_stays_as_it_is);
}
