/* What soft, weak, final and phantom references hold, and the backlog of finalizers. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

static const struct hprof_field_spec referent[] = {{"referent", HPROF_TYPE_OBJECT, 0, 0}};
static const struct hprof_field_spec data[] = {{"data", HPROF_TYPE_OBJECT, 0, 0}};

static void add_reference(struct builder *builder, built_class cls, uint64_t id, uint64_t target)
{
    builder_root(builder, id);
    BUILDER_OBJECT(builder, cls, id, target);
}

static struct builder *build(void)
{
    struct builder *builder = BUILDER_START();
    built_class base =
        BUILDER_CLASS(builder, .name = "java.lang.ref.Reference", HPROF_FIELDS(referent));
    built_class soft = BUILDER_CLASS(builder, .name = "java.lang.ref.SoftReference", .super = base);
    built_class weak = BUILDER_CLASS(builder, .name = "java.lang.ref.WeakReference", .super = base);
    built_class final =
        BUILDER_CLASS(builder, .name = "java.lang.ref.FinalReference", .super = base);
    built_class file = BUILDER_CLASS(builder, .name = "app.File", HPROF_FIELDS(data));
    built_class lock = BUILDER_CLASS(builder, .name = "app.Lock", HPROF_FIELDS(data));
    hprof_write_references(builder->writer, HPROF_PROCESSED_WEAK, 7, 9000);

    /* Only a soft reference holds 120 bytes. Both a soft and a weak reference hold 40 more. */
    builder_bytes(builder, 0x1000, 104, 1);
    builder_bytes(builder, 0x1100, 24, 1);
    add_reference(builder, soft, 0x2000, 0x1000);
    add_reference(builder, soft, 0x2100, 0x1100);
    add_reference(builder, weak, 0x2200, 0x1100);
    add_reference(builder, weak, 0x2300, 0);

    /* A file with 64 bytes of data and one of two locks wait for their finalizers. */
    builder_bytes(builder, 0x3000, 48, 1);
    BUILDER_OBJECT(builder, file, 0x3100, 0x3000);
    BUILDER_OBJECT(builder, lock, 0x3200, 0);
    BUILDER_OBJECT(builder, lock, 0x3300, 0);
    builder_root(builder, 0x3300);
    add_reference(builder, final, 0x4100, 0x3100);
    add_reference(builder, final, 0x4200, 0x3200);
    add_reference(builder, final, 0x4300, 0x3300);
    builder_finish(builder);
    return builder;
}

static bool add_kind(void *context, const struct hprof_reference_row *row)
{
    return TRANSCRIPT_ROW(
        context, "%s %u, cleared %u, queued %u, held %u in %u, kept %u, %u in %u ns",
        hprof_reference_kind_name(row->kind), row->count, row->cleared, row->queued, row->held,
        row->held_objects, row->kept, row->processed, row->nanoseconds);
}

static bool add_finalizer(void *context, const struct hprof_finalizer_row *row)
{
    return TRANSCRIPT_ROW(context, "%s %u shallow %u retained %u", row->cls->name, row->count,
                          row->shallow, row->retained);
}

START_TEST(a_kind_holds_only_what_no_other_kind_reaches)
    {
        struct builder *builder = build();
        ASSERT_ROWS("soft 2, cleared 0, queued -, held 120 in 1, kept 160, - in - ns\n"
                    "weak 2, cleared 1, queued -, held 0 in 0, kept 0, 7 in 9000 ns\n"
                    "final 3, cleared 0, queued -, held 96 in 3, kept 96, - in - ns\n"
                    "phantom 0, cleared 0, queued -, held 0 in 0, kept 0, - in - ns\n",
                    hprof_heap_references, builder->heap, add_kind);
        ck_assert_ptr_null(hprof_reference_kind_name(HPROF_REFERENCE_PHANTOM + 1));
        builder_free(builder);
    }
END_TEST

START_TEST(an_object_in_use_waits_for_no_finalizer)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("app.File 1 shallow 16 retained 80\napp.Lock 1 shallow 16 retained 16\n",
                    hprof_heap_finalizers, heap, NULL, add_finalizer);
        ASSERT_ROWS("app.File 1 shallow 16 retained 80\n", hprof_heap_finalizers, heap,
                    QUERY(.limit = 1), add_finalizer);
        ASSERT_ROWS("app.Lock 1 shallow 16 retained 16\n", hprof_heap_finalizers, heap,
                    QUERY(.class_glob = "Lock"), add_finalizer);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "Missing", hprof_heap_finalizers, heap,
                     QUERY(.class_glob = "Missing"), add_finalizer);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_kind_holds_only_what_no_other_kind_reaches);
    tcase_add_test(tests, an_object_in_use_waits_for_no_finalizer);
}
