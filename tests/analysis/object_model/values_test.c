/* Finds classes and reads values through the object model, in a dump whose content is known. */
#include "base/system.h"
#include "support/harness.h"

#include <hprof/heap/object.h>
#include <hprof/heap/values.h>
#include <hprof/writer.h>
#include <string.h>

#define OK(call) ck_assert_int_eq(call, HPROF_OK)
#define NOT_FOUND(call, text)                                                 \
    do {                                                                      \
        ck_assert_int_eq(call, HPROF_ERROR_NOT_FOUND);                        \
        ck_assert_msg(strstr(error.message, text), "got: %s", error.message); \
    } while (0)
#define SPEC(...) (&(struct hprof_class_spec){sizeof(struct hprof_class_spec), __VA_ARGS__})

enum ids {
    ORDER = 0x1000,
    TEXT = 0x2000,
    BOX = 0x3000,
    MAP = 0x4000,
    SHORTS = 0x5000,
    DOUBLES = 0x6000,
    LOADER = 0x7000,
    FLAGS = 0x8000,
    DANGLING = 0x9000,
};

static const char text[] = "caf\xc3\xa9 \xe2\x82\xac";
static struct hprof_heap *heap;
static struct hprof_error error;
static char phases[1024];

static void write_objects(struct hprof_writer *writer, const struct hprof_writer_class *classes)
{
    const uint64_t values[] = {(uint64_t)-7, TEXT,       DANGLING, 1,  0xffff,
                               0xfe,         0x3fc00000, 0x8000,   42, 1ull << 63};
    hprof_write_values(writer, &classes[1], ORDER, values, sizeof values / sizeof *values);
    hprof_write_object(
        writer, &classes[2],
        &(struct hprof_object_spec){sizeof(struct hprof_object_spec), TEXT, .text = strlen(text)});
    hprof_write_elements(writer, text, strlen(text));
    hprof_write_values(writer, &classes[3], BOX, (uint64_t[]){1}, 1);
    hprof_write_object(
        writer, &classes[4],
        &(struct hprof_object_spec){sizeof(struct hprof_object_spec), MAP, .entries = 2});
    hprof_write_ids(writer, (uint64_t[]){TEXT, ORDER, BOX, 0}, 4);
    hprof_write_primitive_array(writer, HPROF_TYPE_SHORT, SHORTS, (int16_t[]){1, -2, 3, -4}, 4);
    hprof_write_primitive_array(writer, HPROF_TYPE_DOUBLE, DOUBLES, (double[]){0.5, -1e300}, 2);
    hprof_write_primitive_array(writer, HPROF_TYPE_BOOLEAN, FLAGS, (uint8_t[]){0, 1, 0x80}, 3);
}

static void write_dump(const char *path)
{
    static const struct hprof_field_spec base[] = {{"count", HPROF_TYPE_INT, 0, 0},
                                                   {"stamp", HPROF_TYPE_LONG, 0, 0}};
    static const struct hprof_field_spec order[] = {
        {"count", HPROF_TYPE_INT, 0, 0},    {"note", HPROF_TYPE_OBJECT, 0, 0},
        {"lost", HPROF_TYPE_OBJECT, 0, 0},  {"paid", HPROF_TYPE_BOOLEAN, 0, 0},
        {"letter", HPROF_TYPE_CHAR, 0, 0},  {"tiny", HPROF_TYPE_BYTE, 0, 0},
        {"weight", HPROF_TYPE_FLOAT, 0, 0}, {"small", HPROF_TYPE_SHORT, 0, 0}};
    static const struct hprof_field_spec box[] = {{"value", HPROF_TYPE_BOOLEAN, 0, 0}};
    static const struct hprof_static_spec statics[] = {{"ALL", HPROF_TYPE_OBJECT, MAP},
                                                       {"LIMIT", HPROF_TYPE_SHORT, 0xfffe}};
    static char buffer[8192];
    static struct hprof_writer_class classes[8];
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    struct hprof_writer *writer = hprof_writer_open_fd(fd, buffer, sizeof buffer, NULL);
    hprof_write_class(writer, &classes[0],
                      SPEC("shop.Base", HPROF_FIELDS(base), .statics = statics, .static_count = 2));
    hprof_write_class(writer, &classes[1],
                      SPEC("shop.Cart$Order", .super = &classes[0], HPROF_FIELDS(order)));
    hprof_write_class(writer, &classes[2], SPEC("shop.Str", .extras = HPROF_EXTRA_TEXT));
    hprof_write_class(writer, &classes[3], SPEC("java.lang.Boolean", HPROF_FIELDS(box)));
    hprof_write_class(writer, &classes[4], SPEC("shop.Map", .extras = HPROF_EXTRA_ENTRIES));
    hprof_write_class(writer, &classes[5], SPEC("other.Map", .loader_id = LOADER));
    hprof_write_class(writer, &classes[6], SPEC("shop.Twice", .loader_id = LOADER));
    hprof_write_class(writer, &classes[7], SPEC("shop.Twice", .loader_id = LOADER + 8));
    write_objects(writer, classes);
    ck_assert_msg(!hprof_writer_finish(writer), "%s", hprof_writer_error(writer)->message);
    close(fd);
}

static bool log_phase(void *context, const char *phase, uint64_t done, uint64_t total)
{
    (void)context, (void)done, (void)total;
    size_t length = strlen(phases);
    if (!strstr(phases, phase))
        snprintf(phases + length, sizeof phases - length, "%s;", phase);
    return true;
}

static void open_heap(void)
{
    write_dump(scratch_path("values.hprof"));
    struct hprof_heap_options options = {sizeof options, .progress = log_phase};
    heap = hprof_heap_open(scratch_path("values.hprof"), &options, NULL);
    ck_assert_ptr_nonnull(heap);
    *phases = '\0';
}

static void close_heap(void)
{
    OK(hprof_heap_error(heap)->status);
    hprof_heap_close(heap);
}

static struct hprof_handle object(uint64_t id)
{
    struct hprof_handle handle;
    OK(hprof_heap_find_object(heap, id, &handle, NULL));
    return handle;
}

static struct hprof_datum field(const char *name)
{
    struct hprof_datum value;
    OK(hprof_object_field(object(ORDER), name, &value, NULL));
    return value;
}

START_TEST(a_class_is_found_as_people_spell_it)
    {
        const char *spellings[] = {"shop.Cart$Order", "Cart$Order", "cart.order",
                                   "shop/Cart$Order"};
        const struct hprof_class *cls, *base;
        for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
            OK(hprof_heap_find_class(heap, spellings[i], &cls, NULL));
            ck_assert_str_eq(cls->name, spellings[0]);
        }
        OK(hprof_heap_find_class(heap, "Base", &base, NULL));
        ck_assert(hprof_class_extends(cls, base) && !hprof_class_extends(base, cls));
        NOT_FOUND(hprof_heap_find_class(heap, "Map", &cls, &error), "shop.Map and other.Map");
        NOT_FOUND(hprof_heap_find_class(heap, "Twice", &cls, &error), "several class loaders");
        NOT_FOUND(hprof_heap_find_class(heap, "Bass", &cls, &error), "shop.Base");
        ck_assert_ptr_null(cls);
        ck_assert_ptr_null(hprof_heap_iterate_classes(heap, "nothing*", &error));
        ck_assert_ptr_nonnull(strstr(error.message, "nothing*"));

        struct hprof_iterator *classes = hprof_heap_iterate_classes(heap, "Twice", NULL);
        ck_assert_uint_eq(hprof_iterator_next(classes)->cls->loader_id, LOADER);
        ck_assert_uint_eq(hprof_iterator_next(classes)->cls->loader_id, LOADER + 8);
        ck_assert(!hprof_iterator_next(classes) && !hprof_iterator_next(classes));
        hprof_iterator_close(classes);
        ck_assert_str_eq(phases, "");
    }
END_TEST

START_TEST(fields_read_as_their_types_and_build_only_offsets)
    {
        ck_assert_int_eq(field("count").as.integer, -7);
        ck_assert_int_eq(field("letter").as.integer, 0xffff);
        ck_assert_int_eq(field("tiny").as.integer, -2);
        ck_assert_int_eq(field("small").as.integer, INT16_MIN);
        ck_assert_int_eq(field("stamp").as.integer, INT64_MIN);
        ck_assert(field("paid").as.boolean && field("paid").type == HPROF_TYPE_BOOLEAN);
        ck_assert(field("weight").as.real == 1.5);
        ck_assert_str_eq(field("note").as.object.cls->name, "shop.Str");
        ck_assert_str_eq(phases, "locating objects;");
    }
END_TEST

START_TEST(a_hidden_field_is_named_by_its_class)
    {
        ck_assert_int_eq(field("shop.Base.count").as.integer, 42);
        ck_assert_int_eq(field("Base.count").as.integer, 42);
        ck_assert_int_eq(field("Order.count").as.integer, -7);
        struct hprof_datum value;
        NOT_FOUND(hprof_object_field(object(ORDER), "ase.count", &value, &error),
                  "it has count, note");

        const struct hprof_field *hidden;
        OK(hprof_class_find_field(object(ORDER).cls->super, "count", &hidden, NULL));
        OK(hprof_object_read(object(ORDER), hidden, &value, NULL));
        ck_assert_int_eq(value.as.integer, 42);
        NOT_FOUND(hprof_object_read(object(BOX), hidden, &value, &error), "does not inherit");

        char names[200] = "";
        struct hprof_iterator *fields = hprof_object_iterate_fields(object(ORDER), NULL);
        for (const struct hprof_item *item; (item = hprof_iterator_next(fields));) {
            ck_assert_int_eq(item->value.type, item->field->type);
            snprintf(names + strlen(names), 20, "%s ", item->field->name);
        }
        hprof_iterator_close(fields);
        ck_assert_str_eq(names, "count note lost paid letter tiny weight small count stamp ");
    }
END_TEST

START_TEST(null_and_dangling_references_are_errors_that_say_which)
    {
        struct hprof_handle lost = field("lost").as.object, none = {0};
        struct hprof_datum value;
        ck_assert(lost.id == DANGLING && !lost.cls);
        NOT_FOUND(hprof_object_field(lost, "x", &value, &error), "0x9000");
        NOT_FOUND(hprof_object_unbox(none, &value, &error), "null");
        NOT_FOUND(hprof_heap_find_object(heap, DANGLING, &lost, &error), "0x9000");
        ck_assert_uint_eq(hprof_object_shallow(none), HPROF_ABSENT);
        ck_assert_ptr_null(hprof_object_iterate_outgoing(none, NULL));
        ck_assert_ptr_null(hprof_iterator_next(NULL));
        ck_assert_int_eq(hprof_heap_prepare(heap, 1u << 20, NULL), HPROF_ERROR_MISUSE);
    }
END_TEST

START_TEST(a_chain_may_go_on_after_a_failed_lookup)
    {
        const struct hprof_class *cls;
        const struct hprof_field *count;
        struct hprof_datum value;
        struct hprof_handle mirror;
        NOT_FOUND(hprof_heap_find_class(heap, "no.Such", &cls, &error), "no class matches");
        NOT_FOUND(hprof_class_static(cls, "ALL", &value, &error), "the class is null");
        NOT_FOUND(hprof_class_object(cls, &mirror, &error), "the class is null");
        NOT_FOUND(hprof_class_find_field(cls, "count", &count, &error), "the class is null");
        NOT_FOUND(hprof_object_read(object(ORDER), count, &value, &error), "the field is null");
        ck_assert_ptr_null(hprof_class_iterate_instances(cls, true, &error));
        NOT_FOUND(error.status, "the class is null");
        ck_assert_ptr_null(hprof_class_iterate_statics(cls, NULL));
        ck_assert(!hprof_class_extends(cls, cls) && !hprof_class_extends(object(ORDER).cls, cls));
    }
END_TEST

START_TEST(a_slice_of_booleans_holds_only_0_and_1)
    {
        uint8_t flags[3];
        OK(hprof_object_slice(object(FLAGS), HPROF_TYPE_BOOLEAN, 0, 3, flags, &error));
        ck_assert(flags[0] == 0 && flags[1] == 1 && flags[2] == 1);
    }
END_TEST

START_TEST(statics_are_inherited)
    {
        const struct hprof_class *cls = object(ORDER).cls;
        struct hprof_datum value;
        OK(hprof_class_static(cls, "LIMIT", &value, NULL));
        ck_assert_int_eq(value.as.integer, -2);
        OK(hprof_class_static(cls, "Base.ALL", &value, NULL));
        ck_assert_uint_eq(value.as.object.id, MAP);
        NOT_FOUND(hprof_class_static(cls, "count", &value, &error), "no static field 'count'");

        struct hprof_iterator *statics = hprof_class_iterate_statics(cls->super, NULL);
        const struct hprof_item *item = hprof_iterator_next(statics);
        ck_assert(item->field->is_static && item->object.id == MAP);
        ck_assert_int_eq(hprof_object_read(object(ORDER), item->field, &value, NULL),
                         HPROF_ERROR_MISUSE);
        hprof_iterator_close(statics);

        struct hprof_handle mirror;
        OK(hprof_class_object(cls, &mirror, NULL));
        ck_assert(hprof_object_as_class(mirror) == cls && !hprof_object_as_class(object(ORDER)));
    }
END_TEST

START_TEST(text_is_cut_between_characters)
    {
        char out[32];
        size_t length;
        OK(hprof_object_string(object(TEXT), out, sizeof out, NULL, NULL));
        ck_assert_str_eq(out, text);
        OK(hprof_object_string(object(TEXT), out, 5, &length, NULL));
        ck_assert_str_eq(out, "caf");
        ck_assert_uint_eq(length, strlen(text));
        OK(hprof_object_string(object(TEXT), NULL, 0, &length, NULL));
        ck_assert_uint_eq(length, strlen(text));
        NOT_FOUND(hprof_object_string(object(BOX), out, sizeof out, NULL, &error), "not a string");

        struct hprof_datum value;
        OK(hprof_object_unbox(object(BOX), &value, NULL));
        ck_assert(value.as.boolean);
        OK(hprof_object_label(object(SHORTS), out, sizeof out, NULL));
        ck_assert_str_eq(out, "length 4");
        OK(hprof_object_label(object(SHORTS), out, 6, NULL));
        ck_assert_str_eq(out, "le...");
    }
END_TEST

START_TEST(a_value_is_plain_text)
    {
        char out[32];
        size_t length;
        OK(hprof_object_value(object(BOX), out, sizeof out, &length, NULL));
        ck_assert_str_eq(out, "true");
        ck_assert_uint_eq(length, 4);
        OK(hprof_object_value(object(TEXT), out, 5, &length, NULL));
        ck_assert_str_eq(out, "caf");
        ck_assert_uint_eq(length, strlen(text));
        OK(hprof_object_value(object(BOX), NULL, 0, &length, NULL));
        ck_assert_uint_eq(length, 4);
        NOT_FOUND(hprof_object_value(object(ORDER), out, sizeof out, &length, &error), "a value");
        ck_assert_str_eq(out, "");
        ck_assert_uint_eq(length, 0);
    }
END_TEST

static bool count_property(void *count, const struct hprof_property *property)
{
    (void)property;
    ++*(unsigned *)count;
    return true;
}

START_TEST(another_runtime_has_no_system_properties)
    {
        unsigned count = 0;
        OK(hprof_heap_properties(heap, count_property, &count));
        OK(hprof_heap_program(heap, count_property, &count));
        ck_assert_uint_eq(count, 0);
    }
END_TEST

START_TEST(slices_are_in_the_machines_order_and_checked)
    {
        int16_t shorts[3] = {0};
        double doubles[2];
        OK(hprof_object_slice(object(SHORTS), HPROF_TYPE_SHORT, 1, 2, shorts, NULL));
        ck_assert(shorts[0] == -2 && shorts[1] == 3 && shorts[2] == 0);
        OK(hprof_object_slice(object(DOUBLES), HPROF_TYPE_DOUBLE, 0, 2, doubles, NULL));
        ck_assert(doubles[0] == 0.5 && doubles[1] == -1e300);
        OK(hprof_object_slice(object(SHORTS), HPROF_TYPE_SHORT, 4, 0, NULL, NULL));
        NOT_FOUND(hprof_object_slice(object(SHORTS), HPROF_TYPE_SHORT, 2, 3, shorts, &error),
                  "4 elements");
        NOT_FOUND(
            hprof_object_slice(object(SHORTS), HPROF_TYPE_SHORT, 2, UINT64_MAX, shorts, &error),
            "4 elements");
        NOT_FOUND(hprof_object_slice(object(DOUBLES), HPROF_TYPE_SHORT, 0, 1, shorts, &error),
                  "that type");
    }
END_TEST

START_TEST(entries_come_from_arrays_and_maps)
    {
        uint64_t length;
        OK(hprof_object_length(object(MAP), &length, NULL));
        ck_assert_uint_eq(length, 2);
        NOT_FOUND(hprof_object_length(object(BOX), &length, &error), "known collection");
        ck_assert_ptr_null(hprof_object_iterate_entries(object(BOX), NULL));

        struct hprof_iterator *entries = hprof_object_iterate_entries(object(MAP), NULL);
        const struct hprof_item *item = hprof_iterator_next(entries);
        ck_assert(item->has_key && item->key.id == TEXT && item->object.id == ORDER);
        item = hprof_iterator_next(entries);
        ck_assert(item->index == 1 && item->key.id == BOX && !item->object.id);
        ck_assert_ptr_null(hprof_iterator_next(entries));
        hprof_iterator_close(entries);

        int64_t sum = 0;
        entries = hprof_object_iterate_entries(object(SHORTS), NULL);
        while ((item = hprof_iterator_next(entries)))
            sum += item->value.as.integer * (int64_t)item->index;
        hprof_iterator_close(entries);
        ck_assert_int_eq(sum, -2 + 2 * 3 - 3 * 4);

        entries = hprof_object_iterate_incoming(object(ORDER), NULL);
        item = hprof_iterator_next(entries);
        ck_assert(item->kind == HPROF_VIA_VALUE && item->key.id == TEXT && item->object.id == MAP);
        hprof_iterator_close(entries);
        ck_assert_ptr_null(strstr(phases, "dominators"));
    }
END_TEST

#ifdef HPROF_FAULTS
START_TEST(a_call_that_failed_for_memory_can_be_made_again)
    {
        unsigned long nth = 1;
        for (enum hprof_status status = HPROF_ERROR_MEMORY; status; nth++) {
            (void)hp_fault_arm(nth, false);
            status = hprof_heap_prepare(heap, HPROF_PREPARE_ALL, &error);
            if (hp_fault_arm(0, false) >= nth && !status)
                status = HPROF_ERROR_MEMORY; /* The fault was survived, so try the next. */
            OK(hprof_heap_prepare(heap, HPROF_PREPARE_ALL, &error));
            ck_assert_int_eq(field("count").as.integer, -7);
            close_heap();
            open_heap();
        }
        ck_assert_uint_gt(nth, 20);
    }
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_heap, close_heap);
    tcase_add_test(tests, a_class_is_found_as_people_spell_it);
    tcase_add_test(tests, fields_read_as_their_types_and_build_only_offsets);
    tcase_add_test(tests, a_hidden_field_is_named_by_its_class);
    tcase_add_test(tests, null_and_dangling_references_are_errors_that_say_which);
    tcase_add_test(tests, a_chain_may_go_on_after_a_failed_lookup);
    tcase_add_test(tests, a_slice_of_booleans_holds_only_0_and_1);
    tcase_add_test(tests, statics_are_inherited);
    tcase_add_test(tests, another_runtime_has_no_system_properties);
    tcase_add_test(tests, a_value_is_plain_text);
    tcase_add_test(tests, text_is_cut_between_characters);
    tcase_add_test(tests, slices_are_in_the_machines_order_and_checked);
    tcase_add_test(tests, entries_come_from_arrays_and_maps);
#ifdef HPROF_FAULTS
    tcase_add_test(tests, a_call_that_failed_for_memory_can_be_made_again);
#endif
}
