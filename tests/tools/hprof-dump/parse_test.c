/* Tests the parsers of hsperfdata, native memory and the class histogram. */
#include <hprof/base.h>
#include <stdlib.h>
#include <string.h>

#include "hprof-dump/parse/heap_info.h"
#include "hprof-dump/parse/histogram.h"
#include "hprof-dump/parse/nmt.h"
#include "hprof-dump/parse/perfdata.h"
#include "support/harness.h"

static const char native_reply[] =
    "\nNative Memory Tracking:\n\nTotal: reserved=9000, committed=900\n"
    "       mmap:   reserved=8000, committed=800\n\n"
    "-     Java Heap (reserved=6000, committed=400)\n"
    "                (mmap: reserved=6000, committed=400, peak=700)\n \n"
    "-         Class (reserved=2KB, committed=1KB) \n"
    "                (malloc=100 tag=Class #13) (peak=200 #20)\n"
    "                (mmap: reserved=1948, committed=924, at peak)\n"
    "                (  Metadata:   )\n"
    "                (    reserved=67108864, committed=589824)\n\n"
    "-  Shared class space (reserved=3MB, committed=2MB, readonly=0MB)\n"
    "                (malloc=1MB #1) (at peak)\n"
    "                (mmap: reserved=2MB, committed=1MB, at peak)\n"
    "-      Too much (reserved=99999999999999999GB, committed=1)\n"
    "-         Other (reserved=0, committed=0)\n";

static const char histogram_reply[] =
    " num     #instances         #bytes  class name (module)\n"
    "-------------------------------------------------------\n"
    "   1:          9129         415360  [B (java.base@25.0.2)\n"
    "   2:             3             48  Test$a name (with spaces) here\n"
    "1000:             1             16  Zoo$$Lambda/0x0000000801001000\n"
    "Total          9133         415424\n";

struct perf_file {
    char bytes[256];
    size_t length;
    bool little_endian;
};

static void store(struct perf_file *file, size_t at, uint64_t value, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        file->bytes[at + (file->little_endian ? i : width - 1 - i)] = (char)(value >> 8 * i);
}

static void add_entry(struct perf_file *file, const char *name, int64_t number, const char *text)
{
    size_t at = file->length;
    store(file, at, 56, 4);
    store(file, at + 4, 20, 4);
    store(file, at + 8, text ? 8 : 0, 4);
    file->bytes[at + 12] = text ? 'B' : 'J';
    file->bytes[at + 14] = text ? PERF_UNIT_STRING : PERF_UNIT_TICKS;
    store(file, at + 16, 48, 4);
    memcpy(file->bytes + at + 20, name, strlen(name));
    if (text)
        memcpy(file->bytes + at + 48, text, strlen(text));
    else
        store(file, at + 48, number, 8);
    file->length += 56;
}

static struct perf_file perf_file(bool little_endian)
{
    struct perf_file file = {"\xca\xfe\xc0\xc0\0\2\0\1", 32, little_endian};
    file.bytes[4] = (char)little_endian;
    store(&file, 24, 32, 4);
    store(&file, 28, 3, 4);
    add_entry(&file, "sun.gc.time", 0x0102030405060708, NULL);
    add_entry(&file, "sun.gc.cause", 0, "No NULs!");
    add_entry(&file, "negative", -5, NULL);
    return file;
}

START_TEST(perfdata_in_either_byte_order)
    {
        struct perf_file file = perf_file(_i);
        struct span bytes = {file.bytes, file.length};
        struct perf_entry entry;
        ck_assert(perfdata_find(bytes, "sun.gc.time", &entry));
        ck_assert(!entry.is_text && entry.unit == PERF_UNIT_TICKS);
        ck_assert_int_eq(entry.number, 0x0102030405060708);
        ck_assert(perfdata_find(bytes, "sun.gc.cause", &entry));
        ck_assert(entry.is_text && span_equals(entry.text, "No NULs!"));
        ck_assert(perfdata_find(bytes, "negative", &entry) && entry.number == -5);
        ck_assert(!perfdata_find(bytes, "sun.gc", &entry));
    }
END_TEST

START_TEST(perfdata_ends_at_an_entry_with_a_bad_length)
    {
        struct perf_file file = perf_file(true);
        struct span bytes = {file.bytes, file.length};
        struct perf_entry entry;
        store(&file, 28, UINT32_MAX, 4);
        store(&file, 32 + 56, _i ? -56 : 0, 4);
        ck_assert(perfdata_find(bytes, "sun.gc.time", &entry));
        ck_assert(!perfdata_find(bytes, "negative", &entry));
        file.bytes[7] = 0;
        ck_assert(!perfdata_find(bytes, "sun.gc.time", &entry));
    }
END_TEST

static void expect_category(struct span *reply, const char *name, uint64_t reserved,
                            uint64_t committed, uint64_t peak)
{
    struct nmt_category category;
    ck_assert(nmt_next(reply, &category));
    ck_assert_msg(span_equals(category.name, name), "%.*s", SPAN_ARGUMENTS(category.name));
    ck_assert_uint_eq(category.reserved, reserved);
    ck_assert_uint_eq(category.committed, committed);
    ck_assert_uint_eq(category.peak, peak);
}

START_TEST(native_memory_has_a_peak_only_where_that_is_known)
    {
        struct span reply = span_of(native_reply);
        expect_category(&reply, "Java Heap", 6000, 400, 700);
        expect_category(&reply, "Class", 2048, 1024, HPROF_ABSENT);
        expect_category(&reply, "Shared class space", 3 << 20, 2 << 20, 2 << 20);
        expect_category(&reply, "Other", 0, 0, HPROF_ABSENT);
        ck_assert(!nmt_next(&reply, &(struct nmt_category){0}));
    }
END_TEST

START_TEST(histogram_rows_lose_their_module_only)
    {
        struct span reply = span_of(histogram_reply);
        struct histogram_row row;
        ck_assert(histogram_is_whole(reply));
        ck_assert(!histogram_is_whole((struct span){reply.at, reply.length - 40}));
        ck_assert(histogram_next(&reply, &row) && span_equals(row.name, "[B"));
        ck_assert(row.count == 9129 && row.bytes == 415360);
        ck_assert(histogram_next(&reply, &row) &&
                  span_equals(row.name, "Test$a name (with spaces) here"));
        ck_assert(histogram_next(&reply, &row) && span_ends(row.name, "/0x0000000801001000"));
        ck_assert(!histogram_next(&reply, &row));
    }
END_TEST

static void expect_inside(struct span part, struct span whole)
{
    ck_assert(!part.length ||
              (part.at >= whole.at && part.at + part.length <= whole.at + whole.length));
}

static void parse_every_way(struct span input)
{
    struct perf_cursor cursor;
    perfdata_begin(&cursor, input);
    for (struct perf_entry entry; perfdata_next(&cursor, &entry);) {
        expect_inside(entry.name, input);
        expect_inside(entry.text, input);
    }
    struct span rest = input;
    for (struct nmt_category category; nmt_next(&rest, &category);)
        expect_inside(category.name, input);
    rest = input;
    for (struct histogram_row row; histogram_next(&rest, &row);)
        expect_inside(row.name, input);
}

START_TEST(cut_and_corrupt_input_stays_in_bounds)
    {
        struct perf_file file = perf_file(true);
        struct span inputs[] = {
            {file.bytes, file.length}, span_of(native_reply), span_of(histogram_reply)};
        uint64_t seed = _i;
        for (size_t length = 1; length <= inputs[_i].length; length++) {
            char *copy = malloc(length);
            memcpy(copy, inputs[_i].at, length);
            for (int changes = 0; changes < 8; changes++) {
                parse_every_way((struct span){copy, length});
                copy[random_below(&seed, length)] = (char)random_next(&seed);
            }
            free(copy);
        }
    }
END_TEST

START_TEST(heap_in_use_is_the_sum_of_the_generations)
    {
        static const struct {
            const char *reply;
            uint64_t kibibytes;
        } cases[] = {
            {"garbage-first heap   total reserved 8192K, committed 4096K, used 1234K [0x1, 0x2)\n",
             1234},
            {" PSYoungGen total 900K, used 70K [0x1, 0x2)\n  eden space 800K, 8% used [0x1,0x2)\n"
             " ParOldGen total 900K, used 5K [0x1)\n Metaspace used 99K\n  class space used 9K\n",
             75},
            {" ZHeap           used 8M, capacity 256M, max capacity 256M\n", 8192},
            {"Shenandoah Heap\n 256M max, 256M soft max, 16384K committed, 2048K used\n", 2048},
            {"Unknown diagnostic command\n", 0},
            {"used 99999999999999999G", 0},
        };
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            ck_assert_uint_eq(heap_info_used(span_of(cases[i].reply)), cases[i].kibibytes << 10);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, heap_in_use_is_the_sum_of_the_generations);
    tcase_add_loop_test(tests, perfdata_in_either_byte_order, 0, 2);
    tcase_add_loop_test(tests, perfdata_ends_at_an_entry_with_a_bad_length, 0, 2);
    tcase_add_test(tests, native_memory_has_a_peak_only_where_that_is_known);
    tcase_add_test(tests, histogram_rows_lose_their_module_only);
    tcase_add_loop_test(tests, cut_and_corrupt_input_stays_in_bounds, 0, 3);
}
