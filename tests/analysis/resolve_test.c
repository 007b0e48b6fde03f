/* Resolves paths in a dump whose content is known. tests/jvm/find_test.py covers the JDK's maps. */
#include "support/builder.h"
#include "support/harness.h"

#include <stdio.h>
#include <string.h>

enum ids {
    ORDER = 0x1000,
    KEY = 0x2000,
    MAP = 0x3000,
    SHORTS = 0x4000,
    BOX = 0x5000
};

static const char key[] = "caf\xc3\xa9 \"]\xf0\x9f\x98\x80";
static struct builder *builder;
static struct hprof_heap *heap;

static void open_heap(void)
{
    static const struct hprof_field_spec base_fields[] = {{"size", HPROF_TYPE_INT, 0, 0}};
    static const struct hprof_field_spec order_fields[] = {{"size", HPROF_TYPE_INT, 0, 0},
                                                           {"items", HPROF_TYPE_OBJECT, 0, 0},
                                                           {"next", HPROF_TYPE_OBJECT, 0, 0}};
    static const struct hprof_field_spec box_fields[] = {{"value", HPROF_TYPE_LONG, 0, 0}};
    static const struct hprof_static_spec statics[] = {{"CACHE", HPROF_TYPE_OBJECT, MAP}};
    builder = BUILDER_START();
    BUILDER_CLASS(builder, .name = "shop.App", .statics = statics, .static_count = 1);
    BUILDER_CLASS(builder, .name = "shop.App$Cache");
    BUILDER_CLASS(builder, .name = "Feed");
    built_class base = BUILDER_CLASS(builder, .name = "shop.Base", HPROF_FIELDS(base_fields));
    built_class order =
        BUILDER_CLASS(builder, .name = "shop.Order", .super = base, HPROF_FIELDS(order_fields));
    built_class text = BUILDER_CLASS(builder, .name = "Str", .extras = HPROF_EXTRA_TEXT);
    built_class map = BUILDER_CLASS(builder, .name = "Map", .extras = HPROF_EXTRA_ENTRIES);
    built_class number = BUILDER_CLASS(builder, .name = "java.lang.Number");
    built_class box =
        BUILDER_CLASS(builder, .name = "java.lang.Long", .super = number, HPROF_FIELDS(box_fields));
    BUILDER_OBJECT(builder, order, ORDER, 7, SHORTS, 0, 9);
    BUILDER_OBJECT(builder, box, BOX, (uint64_t)-5);
    struct hprof_object_spec spec = {sizeof spec, KEY, .text = strlen(key)};
    hprof_write_object(builder->writer, text, &spec);
    hprof_write_elements(builder->writer, key, strlen(key));
    spec = (struct hprof_object_spec){sizeof spec, MAP, .entries = 3};
    hprof_write_object(builder->writer, map, &spec);
    hprof_write_ids(builder->writer, (uint64_t[]){KEY, ORDER, BOX, SHORTS, 0, KEY}, 6);
    hprof_write_primitive_array(builder->writer, HPROF_TYPE_SHORT, SHORTS, (int16_t[]){1, -2}, 2);
    heap = builder_finish(builder);
}

static void close_heap(void)
{
    builder_free(builder);
}

static struct hprof_datum value_of(const char *text)
{
    struct hprof_datum value;
    struct hprof_error error = {0};
    ck_assert_msg(!hprof_heap_resolve(heap, text, &value, &error), "%s: %s", text, error.message);
    return value;
}

static const char *class_of(const char *text)
{
    const struct hprof_class *cls = hprof_object_as_class(value_of(text).as.object);
    ck_assert_ptr_nonnull(cls);
    return cls->name;
}

static void check_failure(const char *text, enum hprof_status status, const char *message)
{
    struct hprof_datum value;
    struct hprof_error error = {0};
    ck_assert_msg(hprof_heap_resolve(heap, text, &value, &error) == status, "%s", text);
    ck_assert_msg(strstr(error.message, message), "%s: %s", text, error.message);
    ck_assert_int_eq(value.type, 0);
    ck_assert_int_eq(hprof_heap_resolve(heap, text, &value, NULL), status);
}

START_TEST(a_path_starts_at_an_id_a_class_or_a_static)
    {
        ck_assert_uint_eq(value_of("0x1000").as.object.id, ORDER);
        ck_assert_uint_eq(value_of("@1000.items").as.object.id, SHORTS);
        ck_assert_str_eq(class_of("Feed"), "Feed");
        ck_assert_str_eq(class_of("shop/Order"), "shop.Order");
        ck_assert_str_eq(class_of("App.Cache"), "shop.App$Cache");
        ck_assert_uint_eq(value_of("App.CACHE").as.object.id, MAP);
        ck_assert_uint_eq(value_of("shop.App.CACHE").as.object.id, MAP);
    }
END_TEST

START_TEST(steps_follow_fields_keys_and_indexes)
    {
        const char *escaped = "App.CACHE[\"caf\\u00e9 \\\"]\\ud83d\\ude00\"].items[1]";
        ck_assert_int_eq(value_of(escaped).as.integer, -2);
        ck_assert_int_eq(value_of("App.CACHE['caf\xc3\xa9 \"]\xf0\x9f\x98\x80'].size").as.integer,
                         7);
        ck_assert_int_eq(value_of("App.CACHE[ -5 ].length").as.integer, 2);
        ck_assert_uint_eq(value_of("App.CACHE[null]").as.object.id, KEY);
        ck_assert_uint_eq(value_of("App.CACHE[0x2000]").as.object.id, ORDER);
        ck_assert_int_eq(value_of("0x1000.(Base.size)").as.integer, 9);
        ck_assert_uint_eq(value_of("0x1000.next").as.object.id, 0);
    }
END_TEST

START_TEST(a_path_may_be_relative)
    {
        struct hprof_handle order = value_of("0x1000").as.object;
        struct hprof_datum value;
        ck_assert_int_eq(hprof_object_resolve(order, "items[0]", &value, NULL), HPROF_OK);
        ck_assert_int_eq(value.as.integer, 1);
        ck_assert_int_eq(hprof_object_resolve(order, "", &value, NULL), HPROF_ERROR_MISUSE);
        ck_assert_int_eq(hprof_object_resolve((struct hprof_handle){0}, "a", &value, NULL),
                         HPROF_ERROR_NOT_FOUND);
    }
END_TEST

START_TEST(a_wrong_step_lists_what_exists)
    {
        check_failure("App.CASH", HPROF_ERROR_NOT_FOUND, "it has CACHE");
        check_failure("shop.Ap.CACHE", HPROF_ERROR_NOT_FOUND, "shop.App");
        check_failure("0x1000.itms", HPROF_ERROR_NOT_FOUND, "it has size, items, next");
        check_failure("App.CACHE[6]", HPROF_ERROR_NOT_FOUND, "-5, null");
        check_failure("0x1000.items[2]", HPROF_ERROR_NOT_FOUND, "from 0 to 1");
        check_failure("0x1000.items[-1]", HPROF_ERROR_NOT_FOUND, "from 0 to 1");
        check_failure("0x1000.next.size", HPROF_ERROR_NOT_FOUND,
                      "0x1000.next: the reference is null");
        check_failure("0x1000.size.x", HPROF_ERROR_NOT_FOUND, "primitive int");
        check_failure("0x1000[0]", HPROF_ERROR_NOT_FOUND, "known collection");
        check_failure("0x1008", HPROF_ERROR_NOT_FOUND, "no object has the id");
    }
END_TEST

START_TEST(a_malformed_path_is_misuse)
    {
        static const char *const texts[] = {"",           "App.",     "App..a",    "App.a[",
                                            "App.a[\"b",  "App.a[]x", "App.a[1]b", "a b",
                                            "a['\\u12']", "a.(b"};
        for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
            check_failure(texts[i], HPROF_ERROR_MISUSE, "at position");
        check_failure("0xzz", HPROF_ERROR_MISUSE, "does not begin with");
        check_failure("0x10000000000001000", HPROF_ERROR_MISUSE, "does not begin with");
        char text[5000];
        snprintf(text, sizeof text, "a%04990d", 0);
        check_failure(text, HPROF_ERROR_MISUSE, "shorter than");
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_heap, close_heap);
    tcase_add_test(tests, a_path_starts_at_an_id_a_class_or_a_static);
    tcase_add_test(tests, steps_follow_fields_keys_and_indexes);
    tcase_add_test(tests, a_path_may_be_relative);
    tcase_add_test(tests, a_wrong_step_lists_what_exists);
    tcase_add_test(tests, a_malformed_path_is_misuse);
}
