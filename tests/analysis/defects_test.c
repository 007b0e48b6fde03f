/* The defects that the scan and the deeper check find, and Android's heaps. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

#include <stdio.h>
#include <string.h>

enum {
    NODE = 0x1000,
    DATA = 0x2000,
    NOTHING = 0x9998,
    DATA_LENGTH = 200,
    DATA_FILL = 0x5a,
    /* A primitive array's tag, id, trace serial, length and type come before its elements. */
    ARRAY_HEAD_BYTES = 1 + 8 + 4 + 4 + 1,
};

static struct builder *build(uint64_t root, uint64_t next)
{
    static const struct hprof_field_spec fields[] = {{"next", HPROF_TYPE_OBJECT, 0, 0}};
    struct builder *builder = BUILDER_START();
    built_class nodes = BUILDER_CLASS(builder, .name = "app.Node", HPROF_FIELDS(fields));
    builder_root(builder, NODE);
    builder_root(builder, root);
    BUILDER_OBJECT(builder, nodes, NODE, next);
    builder_bytes(builder, DATA, DATA_LENGTH, DATA_FILL);
    builder_finish(builder);
    return builder;
}

static bool add_defect(void *context, const struct hprof_defect *defect)
{
    static const char *const severities[] = {"note", "warning", "damage"};
    return TRANSCRIPT_ROW(context, "%s at %u: %s", severities[defect->severity], defect->offset,
                          defect->message);
}

static enum hprof_status defects(const struct hprof_heap *heap, void *context)
{
    hprof_heap_defects(heap, add_defect, context);
    return HPROF_OK;
}

static bool add_android_heap(void *context, const struct hprof_android_heap *row)
{
    return TRANSCRIPT_ROW(context, "%s %u with %u bytes", row->name, row->objects, row->bytes);
}

START_TEST(a_whole_dump_has_no_defects)
    {
        struct builder *builder = build(DATA, DATA);
        ASSERT_ROWS("", defects, builder->heap);
        ASSERT_ROWS("", hprof_heap_verify, builder->heap, add_defect);
        builder_free(builder);
    }
END_TEST

START_TEST(a_cut_is_reported_at_the_record_that_it_damages)
    {
        struct builder *builder = build(DATA, DATA);
        uint8_t fill[DATA_LENGTH];
        memset(fill, DATA_FILL, sizeof fill);
        const uint8_t *elements = memmem(builder->bytes, builder->length, fill, sizeof fill);
        size_t offset = elements - builder->bytes;
        struct hprof_error error = {0};
        struct hprof_heap *heap = hprof_heap_open_memory(builder->bytes, offset + 10, NULL, &error);
        ck_assert_msg(heap, "%s", error.message);
        ck_assert(hprof_heap_summary(heap)->damaged);

        char expected[40];
        snprintf(expected, sizeof expected, "damage at %zu: ", offset - ARRAY_HEAD_BYTES);
        struct transcript scanned = {0}, verified = {0};
        hprof_heap_defects(heap, add_defect, &scanned);
        ck_assert_msg(strstr(scanned.text, expected), "no '%s' in\n%s", expected, scanned.text);
        ASSERT_ROWS(scanned.text, defects, heap);
        ck_assert_int_eq(hprof_heap_verify(heap, add_defect, &verified), HPROF_OK);
        ck_assert_msg(strstr(verified.text, expected), "no '%s' in\n%s", expected, verified.text);
        hprof_heap_close(heap);
        builder_free(builder);
    }
END_TEST

START_TEST(only_the_deeper_check_finds_ids_that_match_no_object)
    {
        struct builder *builder = build(NOTHING, NOTHING);
        ASSERT_ROWS("", defects, builder->heap);
        struct transcript verified = {0};
        ck_assert_int_eq(hprof_heap_verify(builder->heap, add_defect, &verified), HPROF_OK);
        ck_assert_msg(verified.rows == 2, "%s", verified.text);
        ck_assert_msg(strstr(verified.text, "in the dump: 1;"), "%s", verified.text);
        ck_assert_msg(strstr(verified.text, "0x9998"), "%s", verified.text);
        ASSERT_ROWS(verified.text, hprof_heap_verify, builder->heap, add_defect);
        builder_free(builder);
    }
END_TEST

START_TEST(android_objects_count_in_the_heap_that_was_announced)
    {
        enum {
            APP_NAME = 1,
            ZYGOTE_NAME,
            FIRST_FREE_STRING,
        };
        struct builder *builder =
            BUILDER_START(.android = true, .bare = true, .first_string_id = FIRST_FREE_STRING);
        hprof_raw_utf8(builder->writer, APP_NAME, "app", strlen("app"));
        hprof_raw_utf8(builder->writer, ZYGOTE_NAME, "zygote", strlen("zygote"));
        builder_root(builder, 0x1000);
        hprof_raw_android_heap(builder->writer, 'Z', ZYGOTE_NAME);
        builder_bytes(builder, 0x1000, 8, 1);
        hprof_raw_android_heap(builder->writer, 'A', APP_NAME);
        builder_bytes(builder, 0x2000, 16, 1);
        builder_bytes(builder, 0x3000, 24, 1);
        builder_finish(builder);
        ASSERT_ROWS("app 2 with 72 bytes\nzygote 1 with 24 bytes\n", hprof_heap_android_heaps,
                    builder->heap, add_android_heap);
        builder_free(builder);
    }
END_TEST

START_TEST(other_dumps_have_no_android_heaps)
    {
        struct builder *builder = build(DATA, DATA);
        ASSERT_ROWS("", hprof_heap_android_heaps, builder->heap, add_android_heap);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_whole_dump_has_no_defects);
    tcase_add_test(tests, a_cut_is_reported_at_the_record_that_it_damages);
    tcase_add_test(tests, only_the_deeper_check_finds_ids_that_match_no_object);
    tcase_add_test(tests, android_objects_count_in_the_heap_that_was_announced);
    tcase_add_test(tests, other_dumps_have_no_android_heaps);
}
