/* Bytes that could be saved, and the fields that own them. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

/*
 * Each of three pages has 20 bytes and is padded to 24. Their logos are equal arrays of 120 bytes,
 * and the first page also has an array of 1016 bytes that is all zeros.
 */
static struct builder *build(void)
{
    static const struct hprof_field_spec fields[] = {{"logo", HPROF_TYPE_OBJECT, 0, 0},
                                                     {"spare", HPROF_TYPE_OBJECT, 0, 0}};
    const uint64_t zeros = 0x9000;
    struct builder *builder = BUILDER_START();
    built_class pages = BUILDER_CLASS(builder, .name = "app.Page", HPROF_FIELDS(fields));
    BUILDER_CLASS(builder, .name = "app.Unused");
    for (uint64_t i = 0; i < 3; i++) {
        uint64_t page = 0x1000 + 0x100 * i, logo = 0x2000 + 0x100 * i;
        builder_root(builder, page);
        BUILDER_OBJECT(builder, pages, page, logo, i ? 0 : zeros);
        builder_bytes(builder, logo, 104, 'x');
    }
    builder_bytes(builder, zeros, 1000, 0);
    builder_finish(builder);
    return builder;
}

static bool add_waste(void *context, const struct hprof_waste_row *row)
{
    if (row->kind == HPROF_WASTE_ZERO_ARRAY)
        ck_assert_uint_eq(row->example_id, 0x9000);
    if (row->kind == HPROF_WASTE_PADDING)
        ck_assert_uint_eq(row->example_id, HPROF_ABSENT);
    return TRANSCRIPT_ROW(context, "%s in %s of %s: %u with %u bytes",
                          hprof_waste_kind_name(row->kind), row->where, row->owner->name,
                          row->count, row->bytes);
}

#define ZEROS "zero-array in app.Page.spare of app.Page: 1 with 1016 bytes\n"
#define COPIES "duplicate-array in app.Page.logo of app.Page: 2 with 240 bytes\n"
#define PADDING "padding in app.Page of app.Page: 3 with 12 bytes\n"

START_TEST(waste_is_charged_to_the_field_that_holds_it)
    {
        struct builder *builder = build();
        ASSERT_ROWS(ZEROS COPIES PADDING, hprof_heap_waste, builder->heap,
                    QUERY(.class_glob = "app.Page"), add_waste);
        ck_assert_ptr_null(hprof_waste_kind_name((enum hprof_waste_kind)1000));
        builder_free(builder);
    }
END_TEST

START_TEST(a_query_narrows_the_rows)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS(ZEROS COPIES, hprof_heap_waste, heap, QUERY(.limit = 2), add_waste);
        ASSERT_ROWS("", hprof_heap_waste, heap, QUERY(.class_glob = "app.Unused"), add_waste);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "Missing", hprof_heap_waste, heap,
                     QUERY(.class_glob = "Missing"), add_waste);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, waste_is_charged_to_the_field_that_holds_it);
    tcase_add_test(tests, a_query_narrows_the_rows);
}
