/* Reads back the records of a stack trace, and skips runs of objects. */
#include "writer/dump.h"

enum {
    ARRAY_LENGTH = 10,
    ARRAY_RECORD_BYTES = 1 + 8 + 4 + 4 + 1 + ARRAY_LENGTH,
};

static struct hprof_writer *open_bare(struct dump *dump)
{
    return dump_open(dump, HPROF_WRITER_MIN_BUFFER,
                     (struct hprof_writer_options){.id_size = 8, .bare = true});
}

START_TEST(a_class_a_frame_and_a_trace_keep_their_numbers)
    {
        static const uint8_t frames[] = {0, 0, 0, 0, 0, 0, 0, 21, 0, 0, 0, 0, 0, 0, 1, 0};
        struct dump dump;
        struct hprof_writer *writer = open_bare(&dump);
        hprof_raw_load_class(writer, 11, 12, 13, 14);
        hprof_raw_frame(writer, 21, 22, 23, 24, 25, -3);
        hprof_raw_trace(writer, 31, 32, frames, 2);
        dump_finish(&dump, writer);

        const struct hprof_record *record = dump_next_of(&dump, HPROF_RECORD_LOAD_CLASS);
        ck_assert_uint_eq(record->as.load_class.serial, 11);
        ck_assert_uint_eq(record->as.load_class.id, 12);
        ck_assert_uint_eq(record->as.load_class.trace_serial, 13);
        ck_assert_uint_eq(record->as.load_class.name_id, 14);
        record = dump_next_of(&dump, HPROF_RECORD_FRAME);
        ck_assert_uint_eq(record->as.frame.id, 21);
        ck_assert_uint_eq(record->as.frame.method_id, 22);
        ck_assert_uint_eq(record->as.frame.signature_id, 23);
        ck_assert_uint_eq(record->as.frame.source_id, 24);
        ck_assert_uint_eq(record->as.frame.class_serial, 25);
        ck_assert_int_eq(record->as.frame.line, -3);
        record = dump_next_of(&dump, HPROF_RECORD_TRACE);
        ck_assert_uint_eq(record->as.trace.serial, 31);
        ck_assert_uint_eq(record->as.trace.thread_serial, 32);
        ck_assert_uint_eq(record->as.trace.count, 2);
        ck_assert_mem_eq(record->as.trace.frames, frames, sizeof frames);
        dump_close(&dump);
    }
END_TEST

START_TEST(skipping_ends_after_enough_bytes_or_at_a_root)
    {
        struct dump dump;
        struct hprof_writer *writer = open_bare(&dump);
        for (uint64_t id = 1; id <= 6; id++)
            hprof_raw_array(writer, id, 0, HPROF_TYPE_BYTE, 0, NULL, ARRAY_LENGTH);
        hprof_raw_root(writer, HPROF_ROOT_UNKNOWN, 1, 0, 0);
        dump_finish(&dump, writer);

        ck_assert_uint_eq(dump_next_of(&dump, HPROF_RECORD_PRIMITIVE_ARRAY)->as.object.id, 1);
        ck_assert_uint_eq(hprof_cursor_skip_objects(dump.cursor, ARRAY_RECORD_BYTES + 1),
                          2 * (uint64_t)ARRAY_RECORD_BYTES);
        ck_assert_uint_eq(dump_next(&dump)->as.object.id, 4);
        ck_assert_uint_eq(hprof_cursor_skip_objects(dump.cursor, UINT64_MAX),
                          2 * (uint64_t)ARRAY_RECORD_BYTES);
        ck_assert_uint_eq(hprof_cursor_skip_objects(dump.cursor, UINT64_MAX), 0);
        ck_assert_int_eq(dump_next(&dump)->kind, HPROF_RECORD_ROOT);
        dump_close(&dump);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_class_a_frame_and_a_trace_keep_their_numbers);
    tcase_add_test(tests, skipping_ends_after_enough_bytes_or_at_a_root);
}
