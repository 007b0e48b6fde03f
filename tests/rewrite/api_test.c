/* Tests <hprof/rewrite.h> directly, on a small dump that is made in memory. */
#include "base/base.h"
#include "base/system.h"
#include "support/harness.h"

#include <hprof/rewrite.h>
#include <hprof/writer/raw.h>

#define SECRET "correct-horse"
#define COMMAND "java -Dpassword=battery-staple"
#define PIN_TEXT "PIN-1234" /* These are the bytes of PIN. */
#define PIN 0x50494e2d31323334
#define ACCOUNTS 100
#define LARGE_ARRAY_BYTES (9 << 20) /* This is more than one step of progress. */

enum {
    ACCOUNT_CLASS = 0x1000,
    ARRAY_CLASS = 0x2000,
    SECRET_ARRAY = 0x3000,
    FIRST_ACCOUNT = 0x4000,
    LARGE_ARRAY = 0x100000,
};

struct bytes {
    char *data;
    size_t length;
};

/* This avoids the library's allocator, so that the fault injector does not fail it. */
static int append(void *context, const void *data, size_t length)
{
    struct bytes *bytes = context;
    bytes->data = realloc(bytes->data, bytes->length + length + 1);
    ck_assert_ptr_nonnull(bytes->data);
    memcpy(bytes->data + bytes->length, data, length);
    bytes->length += length;
    return 0;
}

static bool contains(struct bytes bytes, const char *text)
{
    return memmem(bytes.data, bytes.length, text, strlen(text));
}

static bool equal(struct bytes a, struct bytes b)
{
    return a.length == b.length && !memcmp(a.data, b.data, a.length);
}

static struct bytes make_dump(size_t large_array_bytes)
{
    static const struct hprof_field_spec fields[] = {{.name = "pin", .type = HPROF_TYPE_LONG},
                                                     {.name = "name", .type = HPROF_TYPE_OBJECT}};
    static char buffer[1 << 16];
    struct bytes dump = {0};
    struct hprof_writer_class account, array;
    struct hprof_writer_thread thread;
    struct hprof_writer *writer = hprof_writer_open(append, &dump, buffer, sizeof buffer, NULL);
    struct hprof_class_spec spec = {
        .size = sizeof spec, .name = "Account", .id = ACCOUNT_CLASS, HPROF_FIELDS(fields)};
    hprof_write_class(writer, &account, &spec);
    spec = (struct hprof_class_spec){.size = sizeof spec, .name = "Account[]", .id = ARRAY_CLASS};
    hprof_write_class(writer, &array, &spec);
    hprof_write_thread(writer, &thread, FIRST_ACCOUNT, "main", NULL, 0);
    hprof_write_process(writer, 4096, HPROF_ABSENT, COMMAND, HPROF_TRACKING_OFF);
    hprof_write_primitive_array(writer, HPROF_TYPE_BYTE, SECRET_ARRAY, SECRET, strlen(SECRET));
    char *large = calloc(large_array_bytes + 1, 1);
    hprof_write_primitive_array(writer, HPROF_TYPE_BYTE, LARGE_ARRAY, large, large_array_bytes);
    free(large);
    hprof_write_root(writer, HPROF_ROOT_JAVA_FRAME, SECRET_ARRAY, &thread, UINT32_MAX);
    for (uint64_t i = 0; i < ACCOUNTS; i++)
        hprof_write_values(writer, &account, FIRST_ACCOUNT + 64 * i,
                           (uint64_t[]){PIN, SECRET_ARRAY}, 2);
    ck_assert_int_eq(hprof_writer_finish(writer), HPROF_OK);
    return dump;
}

static struct hprof_heap *open_with(struct bytes dump, const struct hprof_heap_options *options)
{
    struct hprof_error error = {0};
    struct hprof_heap *heap = hprof_heap_open_memory(dump.data, dump.length, options, &error);
    ck_assert_msg(heap, "%s", error.message);
    return heap;
}

static struct bytes rewritten(struct hprof_heap *heap, struct hprof_rewrite_options options)
{
    struct bytes out = {0};
    options.size = sizeof options;
    enum hprof_status status = hprof_rewrite(heap, append, &out, &options);
    ck_assert_msg(status == HPROF_OK, "%s", hprof_heap_error(heap)->message);
    return out;
}

/* Each test has this source, and may leave one output for the teardown to release. */
static struct bytes source, output;
static struct hprof_heap *heap, *reopened;

static void set_up(void)
{
    source = make_dump(0);
    heap = open_with(source, NULL);
    output = (struct bytes){0};
    reopened = NULL;
}

static void tear_down(void)
{
    hprof_heap_close(reopened);
    hprof_heap_close(heap);
    free(output.data);
    free(source.data);
}

static void replace_source(struct bytes dump, const struct hprof_heap_options *options)
{
    hprof_heap_close(heap);
    free(source.data);
    source = dump;
    heap = open_with(source, options);
}

static void rewrite_and_reopen(struct hprof_rewrite_options options)
{
    output = rewritten(heap, options);
    reopened = open_with(output, NULL);
}

static void assert_same_totals(void)
{
    ck_assert_uint_eq(hprof_heap_summary(reopened)->objects, hprof_heap_summary(heap)->objects);
    ck_assert_uint_eq(hprof_heap_summary(reopened)->bytes, hprof_heap_summary(heap)->bytes);
}

START_TEST(the_defaults_keep_everything_and_are_final)
    {
        ck_assert_int_eq(hprof_rewrite(heap, append, &output, NULL), HPROF_OK);
        reopened = open_with(output, NULL);
        assert_same_totals();
        ck_assert_uint_eq(hprof_heap_class(reopened, ACCOUNT_CLASS)->count, ACCOUNTS);
        ck_assert(contains(output, SECRET) && contains(output, PIN_TEXT) &&
                  contains(output, COMMAND));
        struct bytes again = rewritten(reopened, (struct hprof_rewrite_options){0});
        ck_assert(equal(output, again));
        free(again.data);
    }
END_TEST

START_TEST(a_descriptor_gets_the_same_bytes)
    {
        output = rewritten(heap, (struct hprof_rewrite_options){0});
        int fd = open(scratch_path("out.hprof"), O_RDWR | O_CREAT | O_TRUNC, 0600);
        ck_assert_int_eq(hprof_rewrite_fd(heap, fd, NULL), HPROF_OK);
        struct bytes file = {.data = malloc(output.length + 1)};
        file.length = pread(fd, file.data, output.length + 1, 0);
        ck_assert(equal(output, file));
        free(file.data);
        close(fd);
        ck_assert_int_eq(hprof_rewrite_fd(heap, -1, NULL), HPROF_ERROR_SYSTEM);
        ck_assert_int_eq(hprof_heap_error(heap)->system_error, EBADF);
    }
END_TEST

START_TEST(redaction_removes_values_and_keeps_references)
    {
        rewrite_and_reopen((struct hprof_rewrite_options){.redact = true});
        assert_same_totals();
        ck_assert(!contains(output, SECRET));
        ck_assert(!contains(output, PIN_TEXT));
        ck_assert(!contains(output, "battery-staple"));
        ck_assert(contains(output, "resident=4096"));
        const struct hprof_reader *reader = hprof_heap_reader(reopened);
        struct hprof_cursor *cursor = hprof_cursor_open(reader);
        unsigned references = 0;
        for (const struct hprof_record *record; (record = hprof_cursor_next(cursor));)
            if (record->kind == HPROF_RECORD_INSTANCE_DUMP &&
                record->as.object.class_id == ACCOUNT_CLASS)
                references += hprof_reader_value(reader, record->as.object.data + sizeof(uint64_t),
                                                 HPROF_TYPE_OBJECT, 0) == SECRET_ARRAY;
        hprof_cursor_close(cursor);
        ck_assert_uint_eq(references, ACCOUNTS);
    }
END_TEST

START_TEST(the_format_options_take_effect)
    {
        rewrite_and_reopen((struct hprof_rewrite_options){
            .gzip_level = 6, .android = true, .classic_sizes = true});
        const struct hprof_file_info *info = hprof_reader_info(hprof_heap_reader(reopened));
        ck_assert(info->gzipped);
        ck_assert_str_eq(info->version, "JAVA PROFILE 1.0.3");
        assert_same_totals();
    }
END_TEST

START_TEST(a_cut_dump_is_repaired_and_stays_marked)
    {
        struct bytes cut = make_dump(0);
        cut.length -= 1000;
        replace_source(cut, NULL);
        rewrite_and_reopen((struct hprof_rewrite_options){0});
        assert_same_totals();
        ck_assert(hprof_heap_summary(reopened)->damaged);
        struct hprof_cursor *cursor = hprof_cursor_open(hprof_heap_reader(reopened));
        for (const struct hprof_record *record; (record = hprof_cursor_next(cursor));)
            ck_assert_int_ne(record->kind, HPROF_RECORD_DEFECT);
        hprof_cursor_close(cursor);
    }
END_TEST

/* Without its first record, which names the producer, none of the dump's metadata is trusted. */
static struct bytes make_foreign_dump(void)
{
    struct bytes dump = make_dump(0);
    *(char *)memmem(dump.data, dump.length, "libhprof:", strlen("libhprof:")) = 'x';
    return dump;
}

START_TEST(only_a_foreign_dump_gets_a_new_producer)
    {
        output = rewritten(heap, (struct hprof_rewrite_options){.producer = "mine"});
        ck_assert(contains(output, "libhprof:1:producer\tname=libhprof"));
        free(output.data);
        replace_source(make_foreign_dump(), NULL);
        output = rewritten(heap, (struct hprof_rewrite_options){.producer = "mine"});
        ck_assert(contains(output, "libhprof:1:producer\tname=mine"));
    }
END_TEST

static void add_counter(void *value, struct hprof_writer *writer)
{
    hprof_write_counter(writer, "answer", *(int *)value, NULL, NULL);
}

static bool add_up_counter(void *sum, const struct hprof_counter_row *row)
{
    *(int64_t *)sum += row->value;
    return true;
}

START_TEST(the_caller_adds_sizes_and_metadata)
    {
        rewrite_and_reopen((struct hprof_rewrite_options){
            .instance_sizes = &(struct hprof_instance_size){ACCOUNT_CLASS, 56},
            .instance_size_count = 1,
            .annotate = add_counter,
            .annotate_context = &(int){42}});
        ck_assert_uint_eq(hprof_heap_class(reopened, ACCOUNT_CLASS)->shallow,
                          (uint64_t)56 * ACCOUNTS);
        int64_t sum = 0;
        ck_assert_int_eq(hprof_heap_counters(reopened, add_up_counter, &sum), HPROF_OK);
        ck_assert_int_eq(sum, 42);
    }
END_TEST

static void add_bad_metadata(void *unused, struct hprof_writer *writer)
{
    (void)unused;
    hprof_raw_metadata(writer, "no prefix", strlen("no prefix"));
}

static enum hprof_status status_with(struct hprof_rewrite_options options)
{
    options.size = sizeof options;
    return hprof_rewrite(heap, append, &output, &options);
}

static enum hprof_status status_with_size(uint64_t class_id, uint64_t bytes)
{
    return status_with((struct hprof_rewrite_options){
        .instance_sizes = &(struct hprof_instance_size){class_id, bytes},
        .instance_size_count = 1});
}

START_TEST(misuse_is_refused)
    {
        struct {
            struct hprof_rewrite_options known;
            size_t unknown;
        } newer = {.known.size = sizeof newer, .unknown = 1};
        const struct hprof_rewrite_options bad[] = {
            {.gzip_level = -1}, {.gzip_level = 10}, {.instance_size_count = 1}};
        for (size_t i = 0; i < HP_COUNT(bad); i++)
            ck_assert_int_eq(status_with(bad[i]), HPROF_ERROR_MISUSE);
        ck_assert_int_eq(hprof_rewrite(heap, NULL, NULL, NULL), HPROF_ERROR_MISUSE);
        ck_assert_int_eq(hprof_rewrite(heap, append, &output, &(struct hprof_rewrite_options){0}),
                         HPROF_ERROR_MISUSE);
        ck_assert_int_eq(hprof_rewrite(heap, append, &output, &newer.known), HPROF_ERROR_MISUSE);
        ck_assert_int_eq(status_with_size(SECRET_ARRAY, 16), HPROF_ERROR_NOT_FOUND);
        ck_assert_int_eq(status_with_size(ARRAY_CLASS, 16), HPROF_ERROR_MISUSE);
        ck_assert_int_eq(status_with_size(ACCOUNT_CLASS, 0), HPROF_ERROR_MISUSE);
        ck_assert_uint_eq(output.length, 0);
        ck_assert_int_eq(status_with((struct hprof_rewrite_options){.annotate = add_bad_metadata}),
                         HPROF_ERROR_MISUSE);
        newer.unknown = 0;
        ck_assert_int_eq(hprof_rewrite(heap, append, &output, &newer.known), HPROF_OK);
    }
END_TEST

static int refuse(void *context, const void *data, size_t length)
{
    (void)context, (void)data, (void)length;
    return EDQUOT;
}

START_TEST(the_error_of_a_sink_is_returned)
    {
        struct hprof_rewrite_options options = {.size = sizeof options, .gzip_level = _i};
        ck_assert_int_eq(hprof_rewrite(heap, refuse, NULL, &options), HPROF_ERROR_SYSTEM);
        ck_assert_int_eq(hprof_heap_error(heap)->system_error, EDQUOT);
        ck_assert_ptr_nonnull(strstr(hprof_heap_error(heap)->message, strerror(EDQUOT)));
    }
END_TEST

struct progress {
    unsigned calls, cancel_at;
    bool saw_middle, saw_end;
};

static bool watch(void *context, const char *phase, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    ck_assert_uint_le(done, total);
    if (!strcmp(phase, "writing")) {
        progress->saw_middle |= done && done < total;
        progress->saw_end = done == total;
    }
    return ++progress->calls != progress->cancel_at;
}

START_TEST(progress_is_reported_and_each_report_can_cancel)
    {
        struct progress progress = {0};
        struct hprof_heap_options options = {
            .size = sizeof options, .progress = watch, .progress_context = &progress};
        replace_source(make_dump(LARGE_ARRAY_BYTES), &options);
        progress = (struct progress){0};
        output = rewritten(heap, (struct hprof_rewrite_options){0});
        ck_assert(progress.saw_middle && progress.saw_end);
        for (unsigned calls = progress.calls, nth = 1; nth <= calls; nth++) {
            struct bytes partial = {0};
            progress = (struct progress){.cancel_at = nth};
            ck_assert_int_eq(hprof_rewrite(heap, append, &partial, NULL), HPROF_ERROR_CANCELLED);
            ck_assert_uint_eq(progress.calls, nth);
            ck_assert_uint_lt(partial.length, output.length);
            free(partial.data);
        }
    }
END_TEST

#ifdef HPROF_FAULTS
/* Loses the name of a field, and the root of the thread that a later root belongs to. */
static struct bytes make_dump_to_repair(void)
{
    struct bytes dump = make_dump(0);
    struct hprof_reader *reader =
        hprof_reader_open_memory(dump.data, dump.length, NULL, &(struct hprof_error){0});
    struct hprof_cursor *cursor = hprof_cursor_open(reader);
    uint64_t name_end = 0, serial = 0;
    for (const struct hprof_record *record; (record = hprof_cursor_next(cursor));) {
        if (record->kind == HPROF_RECORD_UTF8 && record->as.utf8.length == strlen("pin") &&
            !memcmp(record->as.utf8.text, "pin", strlen("pin")))
            name_end = record->offset + record->length;
        if (record->kind == HPROF_RECORD_ROOT && record->as.root.kind == HPROF_ROOT_JAVA_FRAME)
            serial = record->offset + 1 + sizeof(void *);
    }
    hprof_cursor_close(cursor);
    hprof_reader_close(reader);
    ck_assert(name_end && serial);
    dump.data[name_end - strlen("pin") - sizeof(void *)] ^= 0x40;
    dump.data[serial] ^= 0x40;
    return dump;
}

/* With one thread, no failure can be absorbed, so each must be reported. */
START_TEST(each_allocation_can_fail)
    {
        struct hprof_heap_options one_thread = {.size = sizeof one_thread, .threads = 1};
        struct hprof_rewrite_options options = {
            .size = sizeof options, .redact = _i & 1, .gzip_level = _i >> 1};
        replace_source(make_dump_to_repair(), &one_thread);
        hp_fault_arm(0, false);
        output = rewritten(heap, options);
        unsigned long calls = hp_fault_arm(0, false);
        ck_assert_uint_gt(calls, 15);
        ck_assert(options.gzip_level || contains(output, "<unnamed>"));
        for (unsigned long nth = 1; nth <= calls; nth++) {
            struct bytes partial = {0};
            hp_fault_arm(nth, false);
            ck_assert_int_eq(hprof_rewrite(heap, append, &partial, &options), HPROF_ERROR_MEMORY);
            free(partial.data);
        }
        hp_fault_arm(0, false);
        struct bytes afterwards = rewritten(heap, options);
        ck_assert(equal(output, afterwards));
        free(afterwards.data);
    }
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_defaults_keep_everything_and_are_final);
    tcase_add_test(tests, a_descriptor_gets_the_same_bytes);
    tcase_add_test(tests, redaction_removes_values_and_keeps_references);
    tcase_add_test(tests, the_format_options_take_effect);
    tcase_add_test(tests, a_cut_dump_is_repaired_and_stays_marked);
    tcase_add_test(tests, only_a_foreign_dump_gets_a_new_producer);
    tcase_add_test(tests, the_caller_adds_sizes_and_metadata);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_loop_test(tests, the_error_of_a_sink_is_returned, 0, 2);
    tcase_add_test(tests, progress_is_reported_and_each_report_can_cancel);
#ifdef HPROF_FAULTS
    tcase_add_loop_test(tests, each_allocation_can_fail, 0, 4);
#endif
}
