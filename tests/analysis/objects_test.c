/* Opening a heap in memory, and the queries for its classes, its objects and their values. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

enum {
    ITEM_CLASS = 0x100,
    BOOK_CLASS = 0x200,
    UNUSED_CLASS = 0x300,
    BOOK = 0x1000,
    NUMBERS = 0x2000,
    SHELF = 0x3000,
    GARBAGE = 0x4000,
    NOTHING = 0x9998,
};

/* A root holds a shelf, which holds a book twice. The book holds three numbers. */
static struct builder *build(void)
{
    static const struct hprof_field_spec item[] = {{"stock", HPROF_TYPE_INT, 0, 0}};
    static const struct hprof_field_spec book[] = {{"pages", HPROF_TYPE_OBJECT, 0, 0},
                                                   {"sequel", HPROF_TYPE_OBJECT, 0, 0},
                                                   {"price", HPROF_TYPE_DOUBLE, 0, 0}};
    static const struct hprof_static_spec statics[] = {{"SOLD", HPROF_TYPE_LONG, 77}};
    const uint64_t one_and_a_half = 0x3ff8000000000000;
    struct builder *builder = BUILDER_START(.producer = "shop");
    built_class items =
        BUILDER_CLASS(builder, .name = "shop.Item", .id = ITEM_CLASS, HPROF_FIELDS(item));
    built_class books = BUILDER_CLASS(builder, .name = "shop.Book", .id = BOOK_CLASS,
                                      .super = items, HPROF_FIELDS(book));
    BUILDER_CLASS(builder, .name = "shop.Unused", .id = UNUSED_CLASS, .statics = statics,
                  .static_count = 1);
    builder_root(builder, SHELF);
    BUILDER_OBJECT(builder, books, BOOK, NUMBERS, 0, one_and_a_half, (uint32_t)-2);
    hprof_write_primitive_array(builder->writer, HPROF_TYPE_INT, NUMBERS, (int32_t[]){5, -1, 7}, 3);
    hprof_write_object_array(builder->writer, NULL, SHELF, (uint64_t[]){BOOK, 0, BOOK}, 3);
    BUILDER_OBJECT(builder, items, GARBAGE, 9);
    builder_finish(builder);
    return builder;
}

static bool add_class(void *context, const struct hprof_class *cls)
{
    return TRANSCRIPT_ROW(context, "%x %s extends %s: %u of %u bytes, %u in all", cls->id,
                          cls->name, cls->super->name, cls->count, cls->instance_size,
                          cls->shallow);
}

static bool add_object(void *context, const struct hprof_object *object)
{
    return TRANSCRIPT_ROW(context, "%x %s shallow %u retained %u dominator %x", object->id,
                          object->cls->name, object->shallow, object->retained, object->dominator);
}

static bool add_value(void *context, const struct hprof_value *value)
{
    return TRANSCRIPT_ROW(context, "%s %s bits %x text %s target %s", value->name,
                          hprof_type_name(value->type), value->bits, value->text,
                          value->object ? value->object->cls->name : NULL);
}

START_TEST(a_heap_in_memory_reads_the_given_bytes)
    {
        struct builder *builder = build();
        const struct hprof_summary *summary = hprof_heap_summary(builder->heap);
        ck_assert_str_eq(summary->producer, "shop");
        ck_assert_uint_eq(summary->instances, 2);
        ck_assert_uint_eq(summary->object_arrays, 1);
        ck_assert_uint_eq(summary->primitive_arrays, 1);

        struct hprof_cursor *cursor = hprof_cursor_open(hprof_heap_reader(builder->heap));
        const struct hprof_record *record = hprof_cursor_next(cursor);
        ck_assert_ptr_eq(record->bytes, builder->bytes + record->offset);
        hprof_cursor_close(cursor);
        builder_free(builder);
    }
END_TEST

START_TEST(other_bytes_are_refused)
    {
        static const char text[] = "This text is long enough for a header, but it is not a dump.";
        struct hprof_error error = {0};
        ck_assert_ptr_null(hprof_heap_open_memory(text, sizeof text, NULL, &error));
        transcript_check_error(&error, HPROF_ERROR_UNSUPPORTED, "HPROF");
    }
END_TEST

START_TEST(a_class_is_found_by_its_id)
    {
        struct builder *builder = build();
        const struct hprof_class *book = hprof_heap_class(builder->heap, BOOK_CLASS);
        ck_assert_str_eq(book->name, "shop.Book");
        ck_assert_ptr_eq(book->super, hprof_heap_class(builder->heap, ITEM_CLASS));
        ck_assert_ptr_null(hprof_heap_class(builder->heap, BOOK));
        ck_assert_ptr_null(hprof_heap_class(builder->heap, 0));
        builder_free(builder);
    }
END_TEST

START_TEST(classes_come_by_id_even_without_instances)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("0x100 shop.Item extends java.lang.Object: 1 of 16 bytes, 16 in all\n"
                    "0x200 shop.Book extends shop.Item: 1 of 32 bytes, 32 in all\n"
                    "0x300 shop.Unused extends java.lang.Object: 0 of 16 bytes, 0 in all\n",
                    hprof_heap_classes, heap, QUERY(.class_glob = "shop.*"), add_class);
        ASSERT_ROWS("0x100 shop.Item extends java.lang.Object: 1 of 16 bytes, 16 in all\n",
                    hprof_heap_classes, heap, QUERY(.class_glob = "shop.*", .limit = 1), add_class);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "shop.Book", hprof_heap_classes, heap,
                     QUERY(.class_glob = "shop.Boko"), add_class);
        builder_free(builder);
    }
END_TEST

START_TEST(an_object_has_its_sizes_and_its_dominator)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("0x3000 java.lang.Object[] shallow 32 retained 96 dominator 0x0\n",
                    hprof_heap_object, heap, SHELF, add_object);
        ASSERT_ROWS("0x1000 shop.Book shallow 32 retained 64 dominator 0x3000\n", hprof_heap_object,
                    heap, BOOK, add_object);
        ASSERT_ROWS("0x4000 shop.Item shallow 16 retained - dominator -\n", hprof_heap_object, heap,
                    GARBAGE, add_object);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "0x9998", hprof_heap_object, heap, NOTHING,
                     add_object);
        builder_free(builder);
    }
END_TEST

static bool add_row(void *context, const struct hprof_histogram_row *row)
{
    return TRANSCRIPT_ROW(context, "%s: %u in %u bytes, retained %u", row->cls->name, row->count,
                          row->shallow, row->retained);
}

START_TEST(a_query_may_ask_for_the_garbage)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("shop.Item: 1 in 16 bytes, retained -\n", hprof_heap_histogram, heap,
                    QUERY(.class_glob = "shop.*", .retained = true, .unreachable = true), add_row);
        ASSERT_ROWS("0x4000 shop.Item shallow 16 retained - dominator -\n", hprof_heap_objects,
                    heap, QUERY(.class_glob = "shop.*", .unreachable = true), add_object);
        ASSERT_FAILS(heap, HPROF_ERROR_MISUSE, "newer", hprof_heap_objects, heap,
                     QUERY(.reserved = {1}), add_object);
        builder_free(builder);
    }
END_TEST

START_TEST(an_objects_value_is_a_reference_to_it)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("- object bits 0x1000 text 0x1000 target shop.Book\n", hprof_heap_value, heap,
                    BOOK, add_value);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "0x9998", hprof_heap_value, heap, NOTHING,
                     add_value);
        builder_free(builder);
    }
END_TEST

START_TEST(fields_come_before_inherited_ones)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("pages object bits 0x2000 text 0x2000 target int[]\n"
                    "sequel object bits 0x0 text null target -\n"
                    "price double bits 0x3ff8000000000000 text 1.5 target -\n"
                    "stock int bits 0xfffffffe text -2 target -\n",
                    hprof_heap_fields, heap, BOOK, add_value);
        ASSERT_ROWS("", hprof_heap_fields, heap, NUMBERS, add_value);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "0x9998", hprof_heap_fields, heap, NOTHING,
                     add_value);

        struct transcript first = {.stop_after = 1};
        ck_assert_int_eq(hprof_heap_fields(heap, UNUSED_CLASS, add_value, &first), HPROF_OK);
        ck_assert_str_eq(first.text, "SOLD long bits 0x4d text 77 target -\n");
        builder_free(builder);
    }
END_TEST

START_TEST(only_arrays_and_collections_have_elements)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("[0] int bits 0x5 text 5 target -\n"
                    "[1] int bits 0xffffffff text -1 target -\n"
                    "[2] int bits 0x7 text 7 target -\n",
                    hprof_heap_elements, heap, NUMBERS, add_value);
        ASSERT_ROWS("[0] object bits 0x1000 text 0x1000 target shop.Book\n"
                    "[1] object bits 0x0 text null target -\n"
                    "[2] object bits 0x1000 text 0x1000 target shop.Book\n",
                    hprof_heap_elements, heap, SHELF, add_value);
        ASSERT_ROWS("", hprof_heap_elements, heap, BOOK, add_value);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "0x9998", hprof_heap_elements, heap, NOTHING,
                     add_value);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_heap_in_memory_reads_the_given_bytes);
    tcase_add_test(tests, other_bytes_are_refused);
    tcase_add_test(tests, a_class_is_found_by_its_id);
    tcase_add_test(tests, classes_come_by_id_even_without_instances);
    tcase_add_test(tests, an_object_has_its_sizes_and_its_dominator);
    tcase_add_test(tests, a_query_may_ask_for_the_garbage);
    tcase_add_test(tests, an_objects_value_is_a_reference_to_it);
    tcase_add_test(tests, fields_come_before_inherited_ones);
    tcase_add_test(tests, only_arrays_and_collections_have_elements);
}
