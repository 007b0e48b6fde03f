/* What a dump says about its process: native memory, buffers, counters and threads. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

static struct builder *build_statistics(void)
{
    struct builder *builder = BUILDER_START();
    hprof_write_process(builder->writer, 1000, 4000, "shop --serve", HPROF_TRACKING_ON);
    hprof_write_native(builder->writer, "Code", 500, 100, HPROF_ABSENT);
    hprof_write_native(builder->writer, "Arenas", 900, 600, 700);
    hprof_write_counter(builder->writer, "requests", 12, "events", "http");
    hprof_write_counter(builder->writer, "balance", -3, NULL, NULL);
    builder_root(builder, 0x1000);
    builder_bytes(builder, 0x1000, 1, 1);
    builder_finish(builder);
    return builder;
}

/* A pool owns direct buffers of 100 and 30 bytes. An unreachable buffer maps 4096 bytes. */
static struct builder *build_buffers(void)
{
    enum {
        POOL = 0x1000,
        LARGE = 0x2000,
        SMALL = 0x3000,
        SLICE = 0x4000,
        MAPPED = 0x5000,
        FILE_DESCRIPTOR = 0x6000,
        CLEANER_DISTANCE = 0x100,
    };
    static const struct hprof_field_spec buffer[] = {{"address", HPROF_TYPE_LONG, 0, 0},
                                                     {"capacity", HPROF_TYPE_INT, 0, 0},
                                                     {"cleaner", HPROF_TYPE_OBJECT, 0, 0},
                                                     {"att", HPROF_TYPE_OBJECT, 0, 0},
                                                     {"fd", HPROF_TYPE_OBJECT, 0, 0}};
    static const struct hprof_field_spec cleaner[] = {{"prev", HPROF_TYPE_OBJECT, 0, 0}};
    static const struct hprof_field_spec pool[] = {{"large", HPROF_TYPE_OBJECT, 0, 0},
                                                   {"small", HPROF_TYPE_OBJECT, 0, 0},
                                                   {"slice", HPROF_TYPE_OBJECT, 0, 0}};
    struct builder *builder = BUILDER_START();
    built_class buffers =
        BUILDER_CLASS(builder, .name = "java.nio.DirectByteBuffer", HPROF_FIELDS(buffer));
    built_class cleaners =
        BUILDER_CLASS(builder, .name = "sun.misc.Cleaner", HPROF_FIELDS(cleaner));
    built_class pools = BUILDER_CLASS(builder, .name = "app.Pool", HPROF_FIELDS(pool));
    builder_root(builder, POOL);
    BUILDER_OBJECT(builder, pools, POOL, LARGE, SMALL, SLICE);
    BUILDER_OBJECT(builder, buffers, LARGE, 0x70000, 100, LARGE + CLEANER_DISTANCE, 0, 0);
    BUILDER_OBJECT(builder, buffers, SMALL, 0x80000, 30, SMALL + CLEANER_DISTANCE, 0, 0);
    BUILDER_OBJECT(builder, buffers, SLICE, 0x70010, 10, 0, LARGE, 0);
    BUILDER_OBJECT(builder, buffers, MAPPED, 0x90000, 4096, MAPPED + CLEANER_DISTANCE, 0,
                   FILE_DESCRIPTOR);
    BUILDER_OBJECT(builder, cleaners, LARGE + CLEANER_DISTANCE, 0);
    BUILDER_OBJECT(builder, cleaners, SMALL + CLEANER_DISTANCE, 0);
    BUILDER_OBJECT(builder, cleaners, MAPPED + CLEANER_DISTANCE, 0);
    builder_bytes(builder, FILE_DESCRIPTOR, 1, 1);
    builder_finish(builder);
    return builder;
}

/* Each thread's object has 16 bytes. The second thread's stack holds arrays of 120 and 24 bytes. */
static struct builder *build_threads(void)
{
    struct builder *builder = BUILDER_START();
    struct hprof_writer *writer = builder->writer;
    built_class fiber = BUILDER_CLASS(builder, .name = "app.Fiber");
    const struct hprof_frame_spec frames[] = {{"parse", "parse.c", 12, fiber, NULL},
                                              {"serve", "serve.c", 34, fiber, NULL}};
    struct hprof_writer_thread idle, busy;
    hprof_write_thread(writer, &idle, 0x1000, "idle", NULL, 0);
    hprof_write_thread(writer, &busy, 0x2000, "busy", frames, 2);
    hprof_write_values(writer, fiber, 0x1000, NULL, 0);
    hprof_write_values(writer, fiber, 0x2000, NULL, 0);
    builder_bytes(builder, 0x3000, 104, 1);
    builder_bytes(builder, 0x4000, 8, 1);
    hprof_write_root(writer, HPROF_ROOT_JAVA_FRAME, 0x3000, &busy, 1);
    hprof_write_root(writer, HPROF_ROOT_NATIVE_STACK, 0x4000, &busy, UINT32_MAX);
    builder_finish(builder);
    return builder;
}

static bool add_native(void *context, const struct hprof_native_row *row)
{
    if (row->kind == HPROF_NATIVE_CATEGORY)
        return TRANSCRIPT_ROW(context, "%s reserved %u committed %u peak %u", row->name,
                              row->reserved, row->committed, row->peak);
    return TRANSCRIPT_ROW(context, "%s: %u with %u bytes", row->name, row->buffers, row->committed);
}

static bool add_owner(void *context, const struct hprof_buffer_owner *owner)
{
    return TRANSCRIPT_ROW(context, "%s of %s by %s: %u with %u bytes", owner->pool->name,
                          owner->largest ? owner->largest->cls->name : NULL, owner->owner,
                          owner->buffers, owner->bytes);
}

static bool add_counter(void *context, const struct hprof_counter_row *row)
{
    return TRANSCRIPT_ROW(context, "%s %d %s %s", row->name, row->value, row->unit, row->group);
}

static void add_stack_objects(struct transcript *transcript, const struct hprof_stack_object *held)
{
    for (; held; held = held->next)
        transcript_add(transcript, " holds %x as %s", held->object->id,
                       hprof_root_kind_name(held->kind));
}

static bool add_thread(void *context, const struct hprof_thread *thread)
{
    transcript_add(context, "%s %x retains %u", thread->name, thread->object->id,
                   thread->object->retained);
    add_stack_objects(context, thread->objects);
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next) {
        transcript_add(context, "; %s.%s %s:%d", frame->class_name, frame->method, frame->file,
                       (int64_t)frame->line);
        add_stack_objects(context, frame->objects);
    }
    return transcript_end_row(context);
}

START_TEST(the_process_sums_its_categories)
    {
        struct builder *builder = build_statistics();
        const struct hprof_process_summary *process;
        ck_assert_int_eq(hprof_heap_process(builder->heap, &process), HPROF_OK);
        ck_assert_str_eq(process->command, "shop --serve");
        ck_assert_uint_eq(process->resident, 1000);
        ck_assert_uint_eq(process->limit, 4000);
        ck_assert_uint_eq(process->reserved, 500 + 900);
        ck_assert_uint_eq(process->committed, 100 + 600);
        ck_assert_uint_eq(process->unaccounted, 1000 - 700);
        ck_assert_uint_eq(process->gc_cpu_nanoseconds, HPROF_ABSENT);
        ck_assert(!process->untracked && !process->redacted);
        builder_free(builder);
    }
END_TEST

START_TEST(statistics_keep_the_runtimes_order)
    {
        struct builder *builder = build_statistics();
        ASSERT_ROWS("Code reserved 500 committed 100 peak -\n"
                    "Arenas reserved 900 committed 600 peak 700\n",
                    hprof_heap_native, builder->heap, add_native);
        ASSERT_ROWS("requests 12 events http\nbalance -3 - -\n", hprof_heap_counters, builder->heap,
                    add_counter);
        builder_free(builder);
    }
END_TEST

START_TEST(what_was_not_recorded_is_absent)
    {
        struct builder *builder = build_threads();
        const struct hprof_process_summary *process;
        ck_assert_int_eq(hprof_heap_process(builder->heap, &process), HPROF_OK);
        ck_assert_ptr_null(process->command);
        ck_assert_uint_eq(process->resident, HPROF_ABSENT);
        ck_assert_uint_eq(process->committed, HPROF_ABSENT);
        ASSERT_ROWS("", hprof_heap_native, builder->heap, add_native);
        ASSERT_ROWS("", hprof_heap_counters, builder->heap, add_counter);
        ASSERT_ROWS("", hprof_heap_buffer_owners, builder->heap, add_owner);
        builder_free(builder);
    }
END_TEST

START_TEST(a_slice_adds_nothing_to_its_buffer)
    {
        struct builder *builder = build_buffers();
        ASSERT_ROWS("Direct buffers: 2 with 130 bytes\nMapped buffers: 1 with 4096 bytes\n",
                    hprof_heap_native, builder->heap, add_native);
        ASSERT_ROWS("Mapped buffers of - by -: 1 with 4096 bytes\n"
                    "Direct buffers of app.Pool by app.Pool.large: 1 with 100 bytes\n"
                    "Direct buffers of app.Pool by app.Pool.small: 1 with 30 bytes\n",
                    hprof_heap_buffer_owners, builder->heap, add_owner);
        builder_free(builder);
    }
END_TEST

#define BUSY                                                                             \
    "busy 0x2000 retains 160 holds 0x4000 as native-stack; app.Fiber.parse parse.c:12; " \
    "app.Fiber.serve serve.c:34 holds 0x3000 as frame\n"

static bool count_unsized_thread(void *context, const struct hprof_thread *thread)
{
    ck_assert_uint_eq(thread->object->retained, HPROF_ABSENT);
    ck_assert_uint_eq(thread->object->dominator, HPROF_ABSENT);
    ck_assert_uint_gt(thread->object->shallow, 0);
    ++*(unsigned *)context;
    return true;
}

START_TEST(threads_can_be_listed_without_retained_sizes)
    {
        struct builder *builder = build_threads();
        unsigned count = 0;
        ck_assert_int_eq(hprof_heap_threads(builder->heap, QUERY(.no_retained = true),
                                            count_unsized_thread, &count),
                         HPROF_OK);
        ck_assert_uint_eq(count, 2);
        builder_free(builder);
    }
END_TEST

START_TEST(a_thread_retains_what_its_stack_holds)
    {
        struct builder *builder = build_threads();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS(BUSY "idle 0x1000 retains 16\n", hprof_heap_threads, heap, NULL, add_thread);
        ASSERT_ROWS(BUSY, hprof_heap_threads, heap, QUERY(.limit = 1), add_thread);
        ASSERT_ROWS("", hprof_heap_threads, heap, QUERY(.class_glob = "byte[]"), add_thread);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "Missing", hprof_heap_threads, heap,
                     QUERY(.class_glob = "Missing"), add_thread);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_process_sums_its_categories);
    tcase_add_test(tests, statistics_keep_the_runtimes_order);
    tcase_add_test(tests, what_was_not_recorded_is_absent);
    tcase_add_test(tests, a_slice_adds_nothing_to_its_buffer);
    tcase_add_test(tests, threads_can_be_listed_without_retained_sizes);
    tcase_add_test(tests, a_thread_retains_what_its_stack_holds);
}
