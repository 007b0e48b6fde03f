/* The findings, at their thresholds. tests/jvm/findings_test.py checks them in real JVMs. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

#define MIB ((uint64_t)1 << 20)

enum {
    FILE_DESCRIPTOR = 0x1000,
    DIRECT = 0x2000,
    MAPPED = 0x3000,
    FREED = 0x4000,
    LIST_NODE = 0x5000,
    CLEANER_DISTANCE = 0x100,
};

/* Has a direct buffer, a mapped one and a freed one, with the cleaners of JDK 26. */
static struct builder *build_buffers(uint64_t bytes)
{
    static const struct hprof_field_spec buffer[] = {{"address", HPROF_TYPE_LONG, 0, 0},
                                                     {"capacity", HPROF_TYPE_INT, 0, 0},
                                                     {"cleaner", HPROF_TYPE_OBJECT, 0, 0},
                                                     {"fd", HPROF_TYPE_OBJECT, 0, 0}};
    static const struct hprof_field_spec cleaner[] = {{"node", HPROF_TYPE_OBJECT, 0, 0}};
    struct builder *builder = BUILDER_START();
    built_class buffers =
        BUILDER_CLASS(builder, .name = "java.nio.DirectByteBuffer", HPROF_FIELDS(buffer));
    built_class cleaners = BUILDER_CLASS(builder, .name = "java.nio.BufferCleaner$PhantomCleaner",
                                         HPROF_FIELDS(cleaner));
    builder_root(builder, FILE_DESCRIPTOR);
    builder_bytes(builder, FILE_DESCRIPTOR, 1, 1);
    builder_bytes(builder, LIST_NODE, 1, 1);
    BUILDER_OBJECT(builder, buffers, DIRECT, 1000 * MIB, bytes, DIRECT + CLEANER_DISTANCE, 0);
    BUILDER_OBJECT(builder, buffers, MAPPED, 2000 * MIB, bytes, MAPPED + CLEANER_DISTANCE,
                   FILE_DESCRIPTOR);
    BUILDER_OBJECT(builder, buffers, FREED, 3000 * MIB, bytes, FREED + CLEANER_DISTANCE, 0);
    BUILDER_OBJECT(builder, cleaners, DIRECT + CLEANER_DISTANCE, LIST_NODE);
    BUILDER_OBJECT(builder, cleaners, MAPPED + CLEANER_DISTANCE, LIST_NODE);
    BUILDER_OBJECT(builder, cleaners, FREED + CLEANER_DISTANCE, 0);
    builder_finish(builder);
    return builder;
}

static bool add_finding(void *context, const struct hprof_finding *finding)
{
    return TRANSCRIPT_ROW(context, "%s: %u with %u bytes of %s",
                          hprof_finding_kind_name(finding->kind), finding->count, finding->bytes,
                          finding->owner);
}

START_TEST(buffers_at_the_threshold_are_reported)
    {
        struct builder *builder = build_buffers(32 * MIB);
        ASSERT_ROWS("direct-buffers: 1 with 33554432 bytes of -\n"
                    "mapped-buffers: 1 with 33554432 bytes of -\n",
                    hprof_heap_findings, builder->heap, add_finding);
        builder_free(builder);
    }
END_TEST

START_TEST(buffers_below_the_threshold_are_not)
    {
        struct builder *builder = build_buffers(32 * MIB - 1);
        ASSERT_ROWS("", hprof_heap_findings, builder->heap, add_finding);
        builder_free(builder);
    }
END_TEST

START_TEST(each_kind_has_a_name)
    {
        for (unsigned kind = 0; kind <= HPROF_FINDING_FINALIZERS; kind++)
            ck_assert_ptr_nonnull(hprof_finding_kind_name(kind));
        ck_assert_ptr_null(hprof_finding_kind_name(HPROF_FINDING_FINALIZERS + 1));
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, buffers_at_the_threshold_are_reported);
    tcase_add_test(tests, buffers_below_the_threshold_are_not);
    tcase_add_test(tests, each_kind_has_a_name);
}
