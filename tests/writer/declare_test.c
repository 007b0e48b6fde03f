/* Checks classes, threads and statistics, both as bytes and as the reader sees them. */
#include "writer/dump.h"

#include <stdio.h>

struct padded {
    char header[12];
    int32_t count;
    void *next;
    char padding[104];
};

static const struct hprof_field_spec padded_fields[] = {
    HPROF_FIELD(struct padded, count, HPROF_TYPE_INT),
    HPROF_FIELD(struct padded, next, HPROF_TYPE_OBJECT)};

static const uint8_t *find(const struct dump *dump, uint8_t tag, uint64_t id)
{
    uint8_t start[9] = {tag};
    hp_store64(start + 1, id);
    const uint8_t *at = memmem(dump->bytes, dump->length, start, sizeof start);
    ck_assert_ptr_nonnull(at);
    return at;
}

START_TEST(the_raw_bytes_hold_both_lengths)
    {
        struct dump dump;
        struct hprof_writer_class cls;
        struct hprof_writer *writer = dump_open(&dump, 4096, OPTIONS(.classic_sizes = _i));
        hprof_write_class(writer, &cls,
                          CLASS(.name = "Padded", .id = 0x1234,
                                .instance_size = sizeof(struct padded),
                                HPROF_FIELDS(padded_fields)));
        hprof_write_instance(writer, &cls, 0x5678,
                             &(struct padded){.count = -2, .next = (void *)0x99});
        dump_finish(&dump, writer);

        ck_assert_mem_eq(dump.bytes, "JAVA PROFILE 1.0.2\0\0\0\0\10\0\0\0\0\0\0\0\1", 31);
        ck_assert_uint_eq(hp_load32(find(&dump, 0x20, 0x1234) + 61), _i ? 12 : 128);
        ck_assert_mem_eq(find(&dump, 0x21, 0x5678) + 13,
                         "\0\0\0\0\0\0\x12\x34\0\0\0\14\xff\xff\xff\xfe\0\0\0\0\0\0\0\x99", 24);
        ck_assert(dump_has_string(&dump, _i ? "libhprof:1:class\tid=0x1234\tsize=128\toffsets=12,16"
                                            : "libhprof:1:class\tid=0x1234\toffsets=12,16"));
        ck_assert(dump_has_end(&dump));
        dump_close(&dump);
    }
END_TEST

/* The expected numbers are those that JDK 17 gives such classes. */
START_TEST(the_layout_gives_offsets_and_sizes)
    {
        static const struct hprof_field_spec base_fields[] = {{"wide", HPROF_TYPE_LONG, 0, 0}};
        static const struct hprof_field_spec derived_fields[] = {{"gap", HPROF_TYPE_INT, 0, 0},
                                                                 {"next", HPROF_TYPE_OBJECT, 0, 0}};
        static const struct hprof_field_spec hot_fields[] = {
            {"hot", HPROF_TYPE_LONG, 0, HPROF_CONTENDED_ALONE}};
        struct dump dump;
        struct hprof_writer_class base, derived, hot, cell;
        struct hprof_vm_layout vm = {.size = sizeof vm, .header = 12, .reference = 4};
        struct hprof_writer *writer = dump_open(&dump, 4096, OPTIONS(.layout = &vm));
        hprof_write_class(writer, &base, CLASS(.name = "Base", HPROF_FIELDS(base_fields)));
        hprof_write_class(
            writer, &derived,
            CLASS(.name = "Derived", .id = 8, .super = &base, HPROF_FIELDS(derived_fields)));
        hprof_write_class(writer, &hot, CLASS(.name = "Hot", HPROF_FIELDS(hot_fields)));
        hprof_write_class(writer, &cell,
                          CLASS(.name = "Cell", .contended = true, HPROF_FIELDS(base_fields)));
        dump_finish(&dump, writer);
        ck_assert_uint_eq(hprof_writer_class_size(&base), 24);
        ck_assert_uint_eq(hprof_writer_class_size(&derived), 32);
        ck_assert_uint_eq(hprof_writer_class_size(&hot), 280);
        ck_assert_uint_eq(hprof_writer_class_size(&cell), 280);
        ck_assert(dump_has_string(&dump, "libhprof:1:class\tid=0x8\toffsets=12,24"));
        ck_assert(dump_has_string(&dump,
                                  "libhprof:1:layout\theader=12\treference=4\talignment=8\t"
                                  "padding=128\trules=jdk15\tbases=16,16,16,16,16,16,16,16,16"));
        dump_close(&dump);
    }
END_TEST

START_TEST(a_wide_class_goes_through_the_smallest_buffer)
    {
        enum {
            COUNT = 6000
        };
        static struct hprof_field_spec fields[COUNT];
        static uint64_t values[COUNT];
        static char expected[8 * COUNT] = "libhprof:1:class\tid=0x8\toffsets=";
        char *end = expected + strlen(expected);
        for (int i = 0; i < COUNT; i++) {
            fields[i] = (struct hprof_field_spec){"f", HPROF_TYPE_INT, 0, 0};
            values[i] = i;
            end += sprintf(end, "%s%d", i ? "," : "", 12 + 4 * i);
        }
        struct dump dump;
        struct hprof_writer_class cls;
        struct hprof_writer *writer = dump_open(&dump, HPROF_WRITER_MIN_BUFFER, OPTIONS(0));
        hprof_write_class(writer, &cls, CLASS(.name = "Wide", .id = 8, HPROF_FIELDS(fields)));
        hprof_write_values(writer, &cls, 16, values, COUNT);
        dump_finish(&dump, writer);
        const uint8_t *data = dump_next_of(&dump, HPROF_RECORD_INSTANCE_DUMP)->as.object.data;
        for (int i = 0; i < COUNT; i += 97)
            ck_assert_uint_eq(hp_load32(data + 4 * i), i);
        ck_assert(dump_has_string(&dump, expected));
        dump_close(&dump);
    }
END_TEST

START_TEST(javas_classes_are_added_unless_declared)
    {
        struct dump dump;
        struct hprof_writer_class object, bytes, mine;
        struct hprof_writer *writer = dump_open(&dump, 4096, OPTIONS(0));
        hprof_write_class(writer, &mine, CLASS(.name = "Mine", .id = 8, .unrooted = true));
        hprof_write_class(writer, &object, CLASS(.name = "java.lang.Object", .id = 16));
        hprof_write_class(writer, &bytes, CLASS(.name = "byte[]"));
        dump_finish(&dump, writer);
        ck_assert(dump_has_string(&dump, "java/lang/Class") && dump_has_string(&dump, "[I"));
        ck_assert(!dump_has_string(&dump, "java/lang/Object") && !dump_has_string(&dump, "[B"));
        ck_assert_uint_eq(hp_load64(find(&dump, 0x20, 8) + 13), 16);
        ck_assert_uint_eq(hp_load64(find(&dump, 0x20, 16) + 13), 0);
        dump_rewind(&dump);
        for (const struct hprof_record *record; (record = dump_next(&dump));)
            ck_assert(record->kind != HPROF_RECORD_ROOT || record->as.root.id != 8);
        dump_close(&dump);
    }
END_TEST

START_TEST(a_thread_is_rooted_before_its_frames)
    {
        struct dump dump;
        struct hprof_writer_thread thread;
        struct hprof_frame_spec frames[] = {{.method = "inner", .file = "a.c", .line = 7},
                                            {.method = "outer", .line = -3}};
        struct hprof_writer *writer = dump_open(&dump, 4096, OPTIONS(.bare = true));
        hprof_write_thread(writer, &thread, 64, "main", frames, 2);
        hprof_write_root(writer, HPROF_ROOT_JAVA_FRAME, 72, &thread, 1);
        dump_finish(&dump, writer);
        struct hprof_record inner = *dump_next_of(&dump, HPROF_RECORD_FRAME);
        struct hprof_record outer = *dump_next_of(&dump, HPROF_RECORD_FRAME);
        struct hprof_record trace = *dump_next_of(&dump, HPROF_RECORD_TRACE);
        struct hprof_record start = *dump_next_of(&dump, HPROF_RECORD_START_THREAD);
        struct hprof_root first = dump_next_of(&dump, HPROF_RECORD_ROOT)->as.root;
        struct hprof_root second = dump_next_of(&dump, HPROF_RECORD_ROOT)->as.root;
        ck_assert(inner.as.frame.line == 7 && outer.as.frame.line == -3 &&
                  !outer.as.frame.source_id);
        ck_assert_uint_eq(trace.as.trace.count, 2);
        ck_assert_uint_eq(hp_load64(trace.as.trace.frames), inner.as.frame.id);
        ck_assert_uint_eq(hp_load64(trace.as.trace.frames + 8), outer.as.frame.id);
        ck_assert(first.kind == HPROF_ROOT_THREAD_OBJECT && first.id == 64);
        ck_assert_uint_eq(first.trace_serial, trace.as.trace.serial);
        ck_assert_uint_eq(first.thread_serial, start.as.start_thread.serial);
        ck_assert(second.id == 72 && second.frame == 1 &&
                  second.thread_serial == first.thread_serial);
        dump_close(&dump);
    }
END_TEST

enum {
    METHODS = 300,
    DEEP_THREADS = 5,
    MAX_STRING_IDS = 1 << 14,
};

/* All threads use the same memory for their names, each in another order. */
static void write_deep_stacks(struct hprof_writer *writer)
{
    static struct hprof_writer_thread threads[DEEP_THREADS];
    char names[METHODS][32];
    struct hprof_frame_spec frames[METHODS];
    for (int thread = 0; thread < DEEP_THREADS; thread++) {
        for (int i = 0; i < METHODS; i++) {
            int number = (i + thread) % METHODS;
            sprintf(names[i], "method%d", number);
            frames[i] = (struct hprof_frame_spec){names[i], "deep.c", .line = number};
        }
        hprof_write_thread(writer, &threads[thread], 0, NULL, frames, METHODS);
    }
}

START_TEST(frames_share_their_strings)
    {
        static struct hprof_record strings[MAX_STRING_IDS];
        bool is_roomy = _i;
        struct dump dump;
        struct hprof_writer *writer = dump_open(&dump, is_roomy ? 1 << 16 : 4096, OPTIONS(0));
        write_deep_stacks(writer);
        dump_finish(&dump, writer);
        unsigned methods = 0, files = 0, frames = 0;
        for (const struct hprof_record *record; (record = dump_next(&dump));) {
            if (record->kind == HPROF_RECORD_UTF8 && record->as.utf8.length >= 6) {
                strings[record->as.utf8.id % MAX_STRING_IDS] = *record;
                methods += !memcmp(record->as.utf8.text, "method", 6);
                files += !memcmp(record->as.utf8.text, "deep.c", 6);
            }
            if (record->kind != HPROF_RECORD_FRAME)
                continue;
            char expected[32];
            const struct hprof_record *method = &strings[record->as.frame.method_id];
            ck_assert_uint_eq(method->as.utf8.length,
                              sprintf(expected, "method%d", record->as.frame.line));
            ck_assert_mem_eq(method->as.utf8.text, expected, method->as.utf8.length);
            ck_assert_mem_eq(strings[record->as.frame.source_id].as.utf8.text, "deep.c", 6);
            frames++;
        }
        ck_assert_uint_eq(frames, METHODS * DEEP_THREADS);
        ck_assert(is_roomy ? methods == METHODS && files == 1 : files < frames / 20);
        dump_close(&dump);
    }
END_TEST

START_TEST(statistics_are_escaped_and_absent_ones_left_out)
    {
        struct dump dump;
        struct hprof_writer *writer = dump_open(&dump, 4096, OPTIONS(.producer = "a\tb\\c\n"));
        hprof_write_native(writer, "Code", 0, 5, HPROF_ABSENT);
        hprof_write_counter(writer, "least", INT64_MIN, NULL, "gc");
        hprof_write_references(writer, HPROF_PROCESSED_PHANTOM, HPROF_ABSENT, 0);
        hprof_write_process(writer, 1, HPROF_ABSENT, "a b", HPROF_TRACKING_OFF);
        hprof_raw_damage(writer, 31, "cut");
        hprof_raw_utf8(writer, 999, "libhprof:1:native", 17);
        dump_finish(&dump, writer);
        ck_assert_mem_eq(dump_next(&dump)->as.utf8.text, "libhprof:1:producer\tname=a\\tb\\\\c\\n",
                         34);
        ck_assert(
            dump_has_string(&dump, "libhprof:1:native\tcategory=Code\treserved=0\tcommitted=5"));
        ck_assert(dump_has_string(
            &dump, "libhprof:1:counter\tname=least\tvalue=-9223372036854775808\tgroup=gc"));
        ck_assert(dump_has_string(&dump, "libhprof:1:references\tkind=phantom\tnanoseconds=0"));
        ck_assert(
            dump_has_string(&dump, "libhprof:1:process\tresident=1\tcommand=a b\ttracking=off"));
        ck_assert(dump_has_string(&dump, "libhprof:1:damage\toffset=31\tmessage=cut"));
        ck_assert(dump_has_string(&dump, "libhprof;1:native"));
        dump_close(&dump);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_raw_bytes_hold_both_lengths, 0, 2);
    tcase_add_test(tests, the_layout_gives_offsets_and_sizes);
    tcase_add_test(tests, a_wide_class_goes_through_the_smallest_buffer);
    tcase_add_test(tests, javas_classes_are_added_unless_declared);
    tcase_add_test(tests, a_thread_is_rooted_before_its_frames);
    tcase_add_loop_test(tests, frames_share_their_strings, 0, 2);
    tcase_add_test(tests, statistics_are_escaped_and_absent_ones_left_out);
}
