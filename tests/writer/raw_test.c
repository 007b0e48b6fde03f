/* Tests the functions that only a rewriter needs: members, groups and Android's heaps. */
#include "writer/dump.h"

START_TEST(a_class_keeps_its_members_and_metadata)
    {
        struct hprof_raw_member members[] = {{7, HPROF_TYPE_SHORT, 0xbeef},
                                             {100, HPROF_TYPE_OBJECT, 64},
                                             {101, HPROF_TYPE_DOUBLE, 0}};
        struct hprof_raw_class cls = {sizeof cls, 8,       16,          24,          32, 40, 5,
                                      48,         members, members + 1, members + 2, 1,  1,  1};
        struct hprof_class_note metadata = {.size = sizeof metadata,
                                            .id = 8,
                                            .source = HPROF_SIZE_MEASURED,
                                            .mirror_size = 96,
                                            .extras = HPROF_EXTRA_SIZE | HPROF_EXTRA_TEXT,
                                            .offsets = (uint32_t[]){16},
                                            .offset_count = 1};
        struct dump dump;
        struct hprof_writer *writer = dump_open(
            &dump, 4096, OPTIONS(.id_size = _i ? 4 : 8, .bare = true, .first_string_id = 500));
        hprof_raw_class_note(writer, &metadata);
        hprof_raw_metadata(writer, "libhprof:1:novel", 16);
        hprof_raw_class_dump(writer, &cls);
        dump_finish(&dump, writer);
        ck_assert_uint_eq(dump_next(&dump)->as.utf8.id, 500);
        struct hprof_record record = *dump_next_of(&dump, HPROF_RECORD_CLASS_DUMP);
        ck_assert(record.as.class_dump.super_id == 16 && record.as.class_dump.loader_id == 24);
        ck_assert(record.as.class_dump.signers_id == 32 && record.as.class_dump.domain_id == 40);
        ck_assert(record.as.class_dump.trace_serial == 5 &&
                  record.as.class_dump.instance_size == 48);
        struct hprof_members lists[] = {record.as.class_dump.constants,
                                        record.as.class_dump.statics, record.as.class_dump.fields};
        for (int i = 0; i < 3; i++) {
            struct hprof_member member;
            ck_assert(hprof_members_next(&lists[i], &member) && !lists[i].count);
            ck_assert(member.name_id == members[i].name_id && member.type == members[i].type);
            ck_assert_uint_eq(member.value, members[i].value);
        }
        ck_assert(dump_has_string(
            &dump, "libhprof:1:class\tid=0x8\tsource=measured\tmirror=96\textras=st\toffsets=16"));
        ck_assert(dump_has_string(&dump, "libhprof:1:novel"));
        dump_close(&dump);
    }
END_TEST

START_TEST(a_group_stays_in_one_segment)
    {
        struct dump dump;
        struct hprof_writer *writer = dump_open(&dump, 4096, OPTIONS(.bare = true));
        for (uint64_t count = 1; count < 6000; count += 97) {
            hprof_raw_group(writer, 25 + 18 + count);
            hprof_raw_instance(writer, 8, 1, 16, NULL, 0);
            hprof_raw_array(writer, 24, 1, HPROF_TYPE_BYTE, 0, NULL, count);
        }
        dump_finish(&dump, writer);
        for (uint64_t count = 1; count < 6000; count += 97) {
            dump_next_of(&dump, HPROF_RECORD_INSTANCE_DUMP);
            const struct hprof_record *tail = dump_next(&dump);
            ck_assert(tail->kind == HPROF_RECORD_PRIMITIVE_ARRAY && tail->as.object.count == count);
            ck_assert_uint_eq(tail->as.object.data[count - 1], 0);
        }
        dump_close(&dump);
    }
END_TEST

START_TEST(each_segment_names_its_android_heap)
    {
        static const uint32_t heaps[] = {'A', 'Z', 0};
        uint64_t seed = _i, arrays = 0;
        struct dump dump;
        struct hprof_writer *writer =
            dump_open(&dump, 4096, OPTIONS(.id_size = 4, .bare = true, .android = true));
        for (uint32_t i = 0, heap = 0; i < 2000; i++) {
            heap = random_below(&seed, 30) ? heap : heaps[random_below(&seed, 3)];
            hprof_raw_android_heap(writer, heap, heap + 1);
            hprof_raw_array(writer, 8 + 8 * i, heap, HPROF_TYPE_BYTE, 0, NULL,
                            random_below(&seed, i % 20 ? 99 : 5000));
        }
        hprof_raw_root(writer, HPROF_ROOT_JNI_MONITOR, 8, 1, 2);
        hprof_raw_copy(writer, "\x90\0\0\0\10\xc3\0\0\0\4\0\0\0\0\0\0\1\0\12", 19);
        dump_finish(&dump, writer);
        ck_assert_str_eq(hprof_reader_info(dump.reader)->version, "JAVA PROFILE 1.0.3");
        uint32_t heap = 0;
        for (const struct hprof_record *record; (record = dump_next(&dump));) {
            if (record->kind == HPROF_RECORD_HEAP_DUMP_SEGMENT)
                heap = 0;
            else if (record->kind == HPROF_RECORD_HEAP_INFO)
                heap = record->as.heap_info.heap;
            else if (record->kind == HPROF_RECORD_PRIMITIVE_ARRAY)
                arrays += record->as.object.trace_serial == heap;
        }
        ck_assert_uint_eq(arrays, 2000);
        dump_close(&dump);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_class_keeps_its_members_and_metadata, 0, 2);
    tcase_add_test(tests, a_group_stays_in_one_segment);
    tcase_add_loop_test(tests, each_segment_names_its_android_heap, 0, 4);
}
