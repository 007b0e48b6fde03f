/* Tests the public reader on dumps whose bytes are written out here. */
#include "support/harness.h"

#include <hprof/reader.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

struct bytes {
    uint8_t data[1 << 12];
    size_t length;
    unsigned id_size;
};

/* Each letter of `widths` is the width of a value in bytes, or 'i' for an id. */
static void put_values(struct bytes *out, const char *widths, const uint64_t *values)
{
    for (; *widths; widths++, values++)
        for (unsigned left = *widths == 'i' ? out->id_size : *widths & 15u; left--;)
            out->data[out->length++] = *values >> 8 * left;
}
#define PUT(out, widths, ...) put_values(out, widths, (const uint64_t[]){__VA_ARGS__})

static struct bytes header(unsigned id_size)
{
    struct bytes out = {"JAVA PROFILE 1.0.3", 19, id_size};
    PUT(&out, "48", id_size, 1234567);
    return out;
}

static void put_top_level_records(struct bytes *out)
{
    unsigned id = out->id_size;
    PUT(out, "144i11", 0x01, 0, id + 2, 7, 'h', 'i');
    PUT(out, "1444i4i", 0x02, 0, 2 * id + 8, 1, 0x100, 2, 7);
    PUT(out, "1444", 0x03, 0, 4, 9);
    PUT(out, "144iiii44", 0x04, 0, 4 * id + 8, 10, 11, 12, 13, 1, (uint32_t)-3);
    PUT(out, "144444i", 0x05, 0, id + 12, 2, 3, 1000, 10);
    PUT(out, "1444i4iii", 0x0a, 0, 4 * id + 8, 3, 0x200, 2, 14, 15, 16);
}

static void put_heap(struct bytes *out)
{
    PUT(out, "144", 0x1c, 0, 0);
    size_t body = out->length;
    PUT(out, "1i4iiiiii4", 0x20, 0x100, 2, 0x108, 0x110, 0x118, 0x120, 0, 0, 24);
    PUT(out, "2214", 1, 5, HPROF_TYPE_INT, 42);
    PUT(out, "2i1i", 1, 20, HPROF_TYPE_OBJECT, 0x200);
    PUT(out, "2i1i1", 2, 21, HPROF_TYPE_SHORT, 22, HPROF_TYPE_BYTE);
    PUT(out, "1i4i421", 0x21, 0x200, 2, 0x100, 3, 0xbeef, 1);
    PUT(out, "1i44iii", 0x22, 0x300, 2, 2, 0x128, 0, 0x200);
    PUT(out, "1i44122", 0x23, 0x400, 2, 2, HPROF_TYPE_CHAR, 'a', 0x20ac);
    PUT(out, "1i441", 0xc3, 0x500, 2, 99, HPROF_TYPE_LONG);
    PUT(out, "14i", 0xfe, 'Z', 7);
    PUT(out, "1ii", HPROF_ROOT_JNI_GLOBAL, 0x200, 77);
    PUT(out, "1i44", HPROF_ROOT_THREAD_OBJECT, 0x200, 3, 2);
    PUT(out, "1i44", HPROF_ROOT_JAVA_FRAME, 0x300, 3, 5);
    size_t end = out->length;
    out->length = body - 4;
    PUT(out, "4", end - body);
    out->length = end;
    PUT(out, "144", 0x2c, 0, 0);
}

static struct bytes sample(unsigned id_size)
{
    struct bytes out = header(id_size);
    put_top_level_records(&out);
    put_heap(&out);
    return out;
}

static const struct hprof_record *expect(struct hprof_cursor *cursor, enum hprof_record_kind kind)
{
    const struct hprof_record *record = hprof_cursor_next(cursor);
    ck_assert_ptr_nonnull(record);
    ck_assert_str_eq(hprof_record_kind_name(record->kind), hprof_record_kind_name(kind));
    return record;
}

static void expect_member(struct hprof_members *list, struct hprof_member expected)
{
    struct hprof_member member;
    ck_assert(hprof_members_next(list, &member));
    ck_assert(member.name_id == expected.name_id && member.type == expected.type &&
              member.value == expected.value);
}

START_TEST(top_level_records_are_decoded)
    {
        struct bytes in = sample(_i ? 8 : 4);
        struct hprof_reader *reader = hprof_reader_open_memory(in.data, in.length, NULL, NULL);
        const struct hprof_file_info *info = hprof_reader_info(reader);
        ck_assert_str_eq(info->version, "JAVA PROFILE 1.0.3");
        ck_assert(info->id_size == in.id_size && info->time_ms == 1234567 && info->dumps == 1 &&
                  info->bytes == in.length && !info->gzipped);

        struct hprof_cursor *cursor = hprof_cursor_open(reader);
        const struct hprof_record *r = expect(cursor, HPROF_RECORD_UTF8);
        ck_assert(r->offset == 31 && r->length == 11 + in.id_size && r->bytes == in.data + 31);
        ck_assert(r->as.utf8.id == 7 && r->as.utf8.length == 2 &&
                  !memcmp(r->as.utf8.text, "hi", 2));
        r = expect(cursor, HPROF_RECORD_LOAD_CLASS);
        ck_assert(r->as.load_class.serial == 1 && r->as.load_class.id == 0x100 &&
                  r->as.load_class.trace_serial == 2 && r->as.load_class.name_id == 7);
        ck_assert_uint_eq(expect(cursor, HPROF_RECORD_UNLOAD_CLASS)->as.serial, 9);
        r = expect(cursor, HPROF_RECORD_FRAME);
        ck_assert(r->as.frame.id == 10 && r->as.frame.method_id == 11 &&
                  r->as.frame.signature_id == 12 && r->as.frame.source_id == 13 &&
                  r->as.frame.class_serial == 1 && r->as.frame.line == -3);
        r = expect(cursor, HPROF_RECORD_TRACE);
        ck_assert(r->as.trace.serial == 2 && r->as.trace.thread_serial == 3);
        ck_assert_uint_eq(r->as.trace.count, 1); /* what the record holds, not what it claims */
        r = expect(cursor, HPROF_RECORD_START_THREAD);
        ck_assert(r->as.start_thread.id == 0x200 && r->as.start_thread.name_id == 14 &&
                  r->as.start_thread.parent_group_id == 16);
        ck_assert_uint_eq(expect(cursor, HPROF_RECORD_HEAP_DUMP_SEGMENT)->dump, 1);
        hprof_cursor_skip_segment(cursor);
        expect(cursor, HPROF_RECORD_HEAP_DUMP_END);
        ck_assert_ptr_null(hprof_cursor_next(cursor));
        ck_assert_ptr_null(hprof_cursor_next(cursor));
        hprof_cursor_close(cursor);
        hprof_reader_close(reader);
    }
END_TEST

START_TEST(subrecords_are_decoded)
    {
        struct bytes in = header(_i ? 8 : 4);
        put_heap(&in);
        struct hprof_reader *reader = hprof_reader_open_memory(in.data, in.length, NULL, NULL);
        struct hprof_cursor *cursor = hprof_cursor_open(reader);
        expect(cursor, HPROF_RECORD_HEAP_DUMP_SEGMENT);
        struct hprof_record cls = *expect(cursor, HPROF_RECORD_CLASS_DUMP);
        ck_assert(cls.dump == 1 && cls.as.class_dump.super_id == 0x108 &&
                  cls.as.class_dump.loader_id == 0x110 && cls.as.class_dump.signers_id == 0x118 &&
                  cls.as.class_dump.domain_id == 0x120 && cls.as.class_dump.instance_size == 24);
        expect_member(&cls.as.class_dump.constants, (struct hprof_member){5, HPROF_TYPE_INT, 42});
        expect_member(&cls.as.class_dump.statics,
                      (struct hprof_member){20, HPROF_TYPE_OBJECT, 0x200});
        expect_member(&cls.as.class_dump.fields, (struct hprof_member){21, HPROF_TYPE_SHORT, 0});
        expect_member(&cls.as.class_dump.fields, (struct hprof_member){22, HPROF_TYPE_BYTE, 0});
        ck_assert(!hprof_members_next(&cls.as.class_dump.fields, &(struct hprof_member){0}));

        const struct hprof_record *r = expect(cursor, HPROF_RECORD_INSTANCE_DUMP);
        ck_assert(r->as.object.id == 0x200 && r->as.object.class_id == 0x100 &&
                  r->as.object.count == 3);
        ck_assert_uint_eq(hprof_reader_value(reader, r->as.object.data, HPROF_TYPE_SHORT, 0),
                          0xbeef);
        r = expect(cursor, HPROF_RECORD_OBJECT_ARRAY);
        ck_assert_uint_eq(hprof_reader_value(reader, r->as.object.data, r->as.object.type, 1),
                          0x200);
        r = expect(cursor, HPROF_RECORD_PRIMITIVE_ARRAY);
        ck_assert_uint_eq(hprof_reader_value(reader, r->as.object.data, r->as.object.type, 1),
                          0x20ac);
        r = expect(cursor, HPROF_RECORD_PRIMITIVE_ARRAY_NODATA);
        ck_assert(r->as.object.count == 99 && !r->as.object.data && !r->as.object.class_id);
        ck_assert_uint_eq(expect(cursor, HPROF_RECORD_HEAP_INFO)->as.heap_info.heap, 'Z');
        ck_assert_uint_eq(expect(cursor, HPROF_RECORD_ROOT)->as.root.handle, 77);
        r = expect(cursor, HPROF_RECORD_ROOT);
        ck_assert(r->as.root.trace_serial == 2 && r->as.root.frame == UINT32_MAX);
        r = expect(cursor, HPROF_RECORD_ROOT);
        ck_assert(r->as.root.kind == HPROF_ROOT_JAVA_FRAME && r->as.root.id == 0x300 &&
                  r->as.root.thread_serial == 3 && r->as.root.frame == 5);
        hprof_cursor_close(cursor);
        hprof_reader_close(reader);
    }
END_TEST

struct counts {
    unsigned subrecords, damage;
    uint64_t last_end; /* of a sub-record */
};

/* Reads from a copy of the exact length, so that the sanitizer sees any read past the end. */
static struct counts read_all(const uint8_t *data, size_t length)
{
    struct counts counts = {0};
    uint8_t *copy = malloc(length + !length);
    memcpy(copy, data, length);
    struct hprof_error error = {0};
    struct hprof_reader *reader = hprof_reader_open_memory(copy, length, NULL, &error);
    struct hprof_cursor *cursor = reader ? hprof_cursor_open(reader) : NULL;
    counts.damage = error.status && *error.message;
    for (const struct hprof_record *r; cursor && (r = hprof_cursor_next(cursor));) {
        if (r->offset + r->length > hprof_reader_info(reader)->bytes)
            ck_abort_msg("a record at %llu lies outside", (unsigned long long)r->offset);
        if (r->kind == HPROF_RECORD_DEFECT) {
            counts.damage += r->as.defect.severity == HPROF_SEVERITY_DAMAGE;
        } else if (r->kind > 0x100 && r->kind <= HPROF_RECORD_ROOT) {
            counts.subrecords++;
            counts.last_end = r->offset + r->length;
        }
    }
    hprof_cursor_close(cursor);
    hprof_reader_close(reader);
    free(copy);
    return counts;
}

START_TEST(a_cut_keeps_each_whole_subrecord)
    {
        struct bytes in = sample(_i ? 8 : 4);
        struct counts before = {0};
        for (size_t length = 0; length <= in.length; length++) {
            struct counts now = read_all(in.data, length);
            ck_assert_uint_eq(!now.damage, length == in.length);
            ck_assert_uint_eq(now.subrecords,
                              before.subrecords + (length && now.last_end == length));
            before = now;
        }
        ck_assert_uint_eq(before.subrecords, 9);
    }
END_TEST

START_TEST(no_corruption_leads_outside_the_file)
    {
        uint64_t seed = _i;
        for (unsigned round = 0; round < 5000; round++) {
            struct bytes in = sample(_i ? 8 : 4);
            for (unsigned changes = 0; changes <= round % 5; changes++)
                in.data[31 + random_below(&seed, in.length - 31)] = random_next(&seed);
            read_all(in.data, in.length);
        }
    }
END_TEST

static size_t add_member(uint8_t *out, size_t room, const uint8_t *data, size_t length, int level)
{
    z_stream stream = {.next_in = data, .avail_in = length, .next_out = out, .avail_out = room};
    deflateInit2(&stream, level, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

/* Stored blocks keep the payload's bytes, so a payload can hold what looks like a whole member. */
START_TEST(gzip_members_are_joined_on_any_threads)
    {
        const size_t size = 3 << 20;
        uint8_t *plain = calloc(size, 1), *packed = malloc(2 * size);
        struct bytes start = header(8);
        PUT(&start, "144", HPROF_RECORD_UTF8, 0, size - 40);
        memcpy(plain, start.data, start.length);
        uint64_t seed = _i;
        for (size_t at = 100; at < size - 100; at += 1 + random_below(&seed, 100000))
            at += add_member(plain + at, 90, (const uint8_t *)"decoy", 5, 1);
        size_t length = 0;
        for (size_t at = 0, step, count = 0; at < size; at += step, count++) {
            step = count == 3 ? 3 << 19 : 1 + random_below(&seed, 90000);
            step = step < size - at ? step : size - at;
            length +=
                add_member(packed + length, 2 * size - length, plain + at, step, count % 2 != 0);
        }
        struct hprof_reader_options options = {sizeof options, scratch_path("."), .threads = _i};
        struct hprof_reader *reader = hprof_reader_open_memory(packed, length, &options, NULL);
        const struct hprof_file_info *info = hprof_reader_info(reader);
        ck_assert(info->gzipped && info->bytes == size && info->stored_bytes == length);
        struct hprof_cursor *cursor = hprof_cursor_open(reader);
        ck_assert(!memcmp(expect(cursor, HPROF_RECORD_UTF8)->bytes, plain + 31, size - 31));
        hprof_cursor_close(cursor);
        hprof_reader_close(reader);
        free(plain);
        free(packed);
    }
END_TEST

static bool cancel(void *context, const char *phase, uint64_t done, uint64_t total)
{
    (void)context, (void)phase, (void)done, (void)total;
    return false;
}

static enum hprof_status status_of(const void *data, size_t length,
                                   struct hprof_reader_options options)
{
    struct hprof_error error = {0};
    hprof_reader_close(hprof_reader_open_memory(data, length, &options, &error));
    return error.status;
}

START_TEST(each_kind_of_failure_has_its_status)
    {
        struct bytes in = sample(8), packed, odd = header(5);
        struct hprof_reader_options plain = {.size = sizeof plain}, cancelling = plain;
        cancelling.progress = cancel;
        packed.length = add_member(packed.data, sizeof packed.data, in.data, in.length, 1);
        ck_assert_int_eq(status_of("PK", 2, plain), HPROF_ERROR_UNSUPPORTED);
        ck_assert_int_eq(status_of(odd.data, odd.length, plain), HPROF_ERROR_CORRUPT);
        ck_assert_int_eq(status_of(in.data, in.length, (struct hprof_reader_options){0}),
                         HPROF_ERROR_MISUSE);
        ck_assert_int_eq(status_of(packed.data, packed.length, cancelling), HPROF_ERROR_CANCELLED);
        struct hprof_error error = {0};
        ck_assert_ptr_null(hprof_reader_open(scratch_path("absent"), NULL, &error));
        ck_assert(error.status == HPROF_ERROR_SYSTEM && error.system_error);
    }
END_TEST

#define TEXT(literal) literal, sizeof(literal) - 1

static const struct {
    enum hprof_encoding encoding;
    const char *text;
    size_t length;
    const char *expected;
} texts[] = {
    {HPROF_ENCODING_UTF8, TEXT(""), ""},
    {HPROF_ENCODING_UTF8, TEXT("é€😀"), "é€😀"},
    {HPROF_ENCODING_UTF8, TEXT("\xed\xa0\xbd\xed\xb8\x80"), "😀"},
    {HPROF_ENCODING_UTF8, TEXT("\xc0\x80\0"), "␀␀"},
    {HPROF_ENCODING_UTF8, TEXT("\xed\xa0\xbdx"), "\ufffdx"},
    {HPROF_ENCODING_UTF8, TEXT("\xc1\x81\x80\xe2\x82"), "\ufffd\ufffd\ufffd"},
    {HPROF_ENCODING_UTF8, TEXT("\xf4\x90\x80\x80"), "\ufffd"},
    {HPROF_ENCODING_LATIN1, TEXT("\xe9\xff"), "éÿ"},
    {HPROF_ENCODING_UTF16_BE, TEXT("\x20\xac\xd8\x3d\xde\x00"), "€😀"},
    {HPROF_ENCODING_UTF16_LE, TEXT("\xac\x20\x00\xdez"), "€\ufffd\ufffd"},
};

START_TEST(text_becomes_whole_characters_of_utf8)
    {
        const char *expected = texts[_i].expected;
        for (size_t capacity = 1; capacity <= strlen(expected) + 1; capacity++) {
            char *out = malloc(capacity);
            ck_assert_uint_eq(hprof_text_decode((const uint8_t *)texts[_i].text, texts[_i].length,
                                                texts[_i].encoding, out, capacity),
                              strlen(expected));
            size_t fitting = capacity - 1;
            while ((expected[fitting] & 0xc0) == 0x80)
                fitting--;
            ck_assert(strlen(out) == fitting && !memcmp(out, expected, fitting));
            free(out);
        }
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, top_level_records_are_decoded, 0, 2);
    tcase_add_loop_test(tests, subrecords_are_decoded, 0, 2);
    tcase_add_loop_test(tests, a_cut_keeps_each_whole_subrecord, 0, 2);
    tcase_add_loop_test(tests, no_corruption_leads_outside_the_file, 0, 2);
    tcase_add_loop_test(tests, gzip_members_are_joined_on_any_threads, 1, 5);
    tcase_add_test(tests, each_kind_of_failure_has_its_status);
    tcase_add_loop_test(tests, text_becomes_whole_characters_of_utf8, 0,
                        sizeof texts / sizeof *texts);
}
