/* The query for class loaders. tests/jvm/loaders_test.py has the frameworks. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

enum {
    PLUGIN_CLASS = 0x100,
    LOADER = 0x1000,
    STEP = 0x100
};

/* Each loader is a root, and defines a class of the same name. */
static struct builder *build(unsigned loaders)
{
    static const struct hprof_field_spec fields[] = {{"number", HPROF_TYPE_INT, 0, 0}};
    struct builder *builder = BUILDER_START(.producer = "plugins");
    built_class cls = BUILDER_CLASS(builder, .name = "app.Loader", HPROF_FIELDS(fields));
    for (uint64_t i = 0; i < loaders; i++)
        BUILDER_CLASS(builder, .name = "app.Plugin", .id = PLUGIN_CLASS + i * STEP,
                      .loader_id = LOADER + i * STEP);
    for (uint64_t i = 0; i < loaders; i++) {
        builder_root(builder, LOADER + i * STEP);
        BUILDER_OBJECT(builder, cls, LOADER + i * STEP, i);
    }
    builder_finish(builder);
    return builder;
}

static bool add_loader(void *context, const struct hprof_loader *loader)
{
    return TRANSCRIPT_ROW(context, "%x %s repeats %u of %u: %s", loader->object->id,
                          hprof_loader_state_name(loader->state), loader->repeated, loader->classes,
                          loader->repeated_class ? loader->repeated_class->name : NULL);
}

START_TEST(it_takes_three_idle_copies_to_be_dead)
    {
        static const char *const expected[] = {"", "0x1000 unknown repeats 0 of 1: -\n",
                                               "0x1000 unknown repeats 1 of 1: app.Plugin\n",
                                               "0x1000 dead repeats 1 of 1: app.Plugin\n"};
        for (unsigned loaders = 0; loaders < sizeof expected / sizeof *expected; loaders++) {
            struct builder *builder = build(loaders);
            ASSERT_ROWS(expected[loaders], hprof_heap_loaders, builder->heap, QUERY(.limit = 1),
                        add_loader);
            builder_free(builder);
        }
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_takes_three_idle_copies_to_be_dead);
}
