/* The changes from one dump to another: classes, native memory and counters. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

static const struct hprof_field_spec fields[] = {{"data", HPROF_TYPE_OBJECT, 0, 0}};

/* Writes `count` rooted instances of 16 bytes. */
static void add_instances(struct builder *builder, built_class cls, uint64_t first, unsigned count)
{
    for (uint64_t id = first; id < first + 16 * count; id += 16) {
        builder_root(builder, id);
        BUILDER_OBJECT(builder, cls, id, 0);
    }
}

static struct builder *build_before(void)
{
    struct builder *builder = BUILDER_START();
    built_class grown = BUILDER_CLASS(builder, .name = "app.Grown", HPROF_FIELDS(fields));
    built_class gone = BUILDER_CLASS(builder, .name = "app.Gone", HPROF_FIELDS(fields));
    hprof_write_native(builder->writer, "Code", 900, 300, HPROF_ABSENT);
    hprof_write_native(builder->writer, "Arenas", 900, 100, HPROF_ABSENT);
    hprof_write_counter(builder->writer, "requests", 10, "events", NULL);
    hprof_write_counter(builder->writer, "dropped", -1, NULL, NULL);
    add_instances(builder, grown, 0x1000, 1);
    add_instances(builder, gone, 0x2000, 2);
    builder_finish(builder);
    return builder;
}

/* The new class has one instance, which holds an array of 216 bytes. */
static struct builder *build_after(void)
{
    struct builder *builder = BUILDER_START();
    built_class added = BUILDER_CLASS(builder, .name = "app.New", HPROF_FIELDS(fields));
    built_class grown = BUILDER_CLASS(builder, .name = "app.Grown", HPROF_FIELDS(fields));
    hprof_write_native(builder->writer, "Code", 900, 250, HPROF_ABSENT);
    hprof_write_native(builder->writer, "Arenas", 900, 800, HPROF_ABSENT);
    hprof_write_counter(builder->writer, "requests", 25, "events", NULL);
    hprof_write_counter(builder->writer, "added", 4, "bytes", NULL);
    add_instances(builder, grown, 0x5000, 4);
    builder_root(builder, 0x6000);
    BUILDER_OBJECT(builder, added, 0x6000, 0x7000);
    builder_bytes(builder, 0x7000, 200, 1);
    builder_finish(builder);
    return builder;
}

static bool add_class(void *context, const struct hprof_class_change *change)
{
    ck_assert_int_eq(change->cls != NULL, change->count_after > 0);
    return TRANSCRIPT_ROW(context, "%s count %u %u shallow %u %u retained %u %u", change->name,
                          change->count_before, change->count_after, change->shallow_before,
                          change->shallow_after, change->retained_before, change->retained_after);
}

static bool add_figure(void *context, const struct hprof_figure_change *change)
{
    transcript_add(context, "%s %s", change->name, change->unit);
    if (change->has_before)
        transcript_add(context, " from %d", change->before);
    if (change->has_after)
        transcript_add(context, " to %d", change->after);
    return transcript_end_row(context);
}

START_TEST(classes_are_matched_by_name_and_sorted_by_growth)
    {
        struct builder *before = build_before(), *after = build_after();
        ASSERT_ROWS("app.Grown count 1 4 shallow 16 64 retained - -\n"
                    "app.New count 0 1 shallow 0 16 retained - -\n"
                    "app.Gone count 2 0 shallow 32 0 retained - -\n",
                    hprof_heap_diff, before->heap, after->heap, QUERY(.class_glob = "app.*"),
                    add_class);
        ASSERT_ROWS("app.New count 0 1 shallow 0 16 retained 0 232\n"
                    "app.Grown count 1 4 shallow 16 64 retained 16 64\n",
                    hprof_heap_diff, before->heap, after->heap,
                    QUERY(.class_glob = "app.*", .retained = true, .limit = 2), add_class);
        builder_free(before);
        builder_free(after);
    }
END_TEST

START_TEST(a_pattern_must_match_in_one_of_the_dumps)
    {
        struct builder *before = build_before(), *after = build_after();
        ASSERT_ROWS("app.Gone count 2 0 shallow 32 0 retained - -\n", hprof_heap_diff, before->heap,
                    after->heap, QUERY(.class_glob = "app.Gone"), add_class);
        ASSERT_FAILS(after->heap, HPROF_ERROR_NOT_FOUND, "Missing", hprof_heap_diff, before->heap,
                     after->heap, QUERY(.class_glob = "Missing"), add_class);
        builder_free(before);
        builder_free(after);
    }
END_TEST

START_TEST(native_memory_is_sorted_by_growth_and_counters_by_name)
    {
        struct builder *before = build_before(), *after = build_after();
        ASSERT_ROWS("Arenas bytes from 100 to 800\nCode bytes from 300 to 250\n",
                    hprof_heap_diff_native, before->heap, after->heap, add_figure);
        ASSERT_ROWS("added bytes to 4\ndropped - from -1\nrequests events from 10 to 25\n",
                    hprof_heap_diff_counters, before->heap, after->heap, add_figure);
        builder_free(before);
        builder_free(after);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, classes_are_matched_by_name_and_sorted_by_growth);
    tcase_add_test(tests, a_pattern_must_match_in_one_of_the_dumps);
    tcase_add_test(tests, native_memory_is_sorted_by_growth_and_counters_by_name);
}
