/* The VM's layout, the parts of an instance, the ledger of bytes, and forecasts. */
#include "support/builder.h"
#include "support/harness.h"
#include "support/transcript.h"

enum {
    STAMP_CLASS = 0x100,
    PAIR_CLASS = 0x200,
    MIRROR_SIZE = 104,
};

/* Three stamps have a gap before their long. Two pairs are padded after their references. */
static struct builder *build(void)
{
    static const struct hprof_field_spec stamp[] = {{"time", HPROF_TYPE_LONG, 0, 0}};
    static const struct hprof_field_spec pair[] = {{"left", HPROF_TYPE_OBJECT, 0, 0},
                                                   {"right", HPROF_TYPE_OBJECT, 0, 0}};
    static const struct hprof_vm_layout layout = {.size = sizeof layout,
                                                  .header = 12,
                                                  .reference = 4,
                                                  .alignment = 8,
                                                  .contended_padding = 64,
                                                  .field_rules = HPROF_FIELD_RULES_JDK15};
    struct builder *builder = BUILDER_START(.layout = &layout, .origin = "HotSpot");
    built_class stamps = BUILDER_CLASS(builder, .name = "app.Stamp", .id = STAMP_CLASS,
                                       HPROF_FIELDS(stamp), .mirror_size = MIRROR_SIZE);
    built_class pairs =
        BUILDER_CLASS(builder, .name = "app.Pair", .id = PAIR_CLASS, HPROF_FIELDS(pair));
    for (uint64_t i = 0; i < 3; i++)
        BUILDER_OBJECT(builder, stamps, 0x1000 + 24 * i, i);
    for (uint64_t i = 0; i < 2; i++)
        BUILDER_OBJECT(builder, pairs, 0x2000 + 24 * i, 0, 0);
    builder_finish(builder);
    return builder;
}

static const char *name_of(const struct hprof_class *cls)
{
    return cls ? cls->name : "all";
}

static bool add_fact(void *context, const struct hprof_layout_fact *fact)
{
    ck_assert_str_ne(fact->evidence, "");
    return TRANSCRIPT_ROW(context, "%s %u %s", fact->name, fact->bytes, fact->text);
}

static bool add_part(void *context, const struct hprof_part *part)
{
    return TRANSCRIPT_ROW(context, "%u+%u %s %s", part->offset, part->size,
                          hprof_part_kind_name(part->kind), part->name);
}

static bool add_ledger_row(void *context, const struct hprof_ledger_row *row)
{
    transcript_add(context, "%s %u, lost %u:", name_of(row->cls), row->total, row->lost);
    for (unsigned kind = 0; kind < row->kinds; kind++)
        if (row->bytes[kind])
            transcript_add(context, " %s %u", hprof_part_kind_name(kind), row->bytes[kind]);
    return transcript_end_row(context);
}

static bool add_forecast(void *context, const struct hprof_forecast_row *row)
{
    return TRANSCRIPT_ROW(context, "%s %u to %u", name_of(row->cls), row->now, row->then);
}

static enum hprof_status layout_facts(const struct hprof_heap *heap, void *context)
{
    hprof_heap_layout_facts(heap, add_fact, context);
    return HPROF_OK;
}

START_TEST(the_layout_is_the_recorded_one)
    {
        struct builder *builder = build();
        const struct hprof_vm_layout *layout = hprof_heap_layout(builder->heap);
        ck_assert_uint_eq(layout->header, 12);
        ck_assert_uint_eq(layout->reference, 4);
        ck_assert_uint_eq(layout->alignment, 8);
        ck_assert_uint_eq(layout->contended_padding, 64);
        ck_assert_uint_eq(layout->array_base[HPROF_TYPE_LONG], 16);
        ASSERT_ROWS("header 12 -\nreference 4 -\nalignment 8 -\npadding 64 -\nfield_rules - jdk15\n"
                    "array_base 16 -\n",
                    layout_facts, builder->heap);
        builder_free(builder);
    }
END_TEST

START_TEST(a_class_object_has_its_recorded_size)
    {
        struct builder *builder = build();
        const struct hprof_class *stamp = hprof_heap_class(builder->heap, STAMP_CLASS);
        ck_assert_uint_eq(hprof_heap_mirror_size(builder->heap, stamp), MIRROR_SIZE);
        builder_free(builder);
    }
END_TEST

START_TEST(the_parts_cover_an_instance)
    {
        struct builder *builder = build(), *other = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("0+12 header -\n12+4 gap -\n16+8 primitive time\n", hprof_heap_parts, heap,
                    hprof_heap_class(heap, STAMP_CLASS), add_part);
        ASSERT_ROWS("0+12 header -\n12+4 reference left\n16+4 reference right\n20+4 alignment -\n",
                    hprof_heap_parts, heap, hprof_heap_class(heap, PAIR_CLASS), add_part);
        ASSERT_FAILS(heap, HPROF_ERROR_MISUSE, "class", hprof_heap_parts, heap,
                     hprof_heap_class(other->heap, PAIR_CLASS), add_part);
        ck_assert_ptr_null(hprof_part_kind_name(HPROF_PART_UNEXPLAINED + 1));
        builder_free(builder);
        builder_free(other);
    }
END_TEST

#define SUM "all 120, lost 20: header 60 primitive 24 reference 16 gap 12 alignment 8\n"
#define STAMPS "app.Stamp 72, lost 12: header 36 primitive 24 gap 12\n"
#define PAIRS "app.Pair 48, lost 8: header 24 reference 16 alignment 8\n"

START_TEST(the_ledger_accounts_for_every_byte)
    {
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS(SUM STAMPS PAIRS, hprof_heap_ledger, heap, QUERY(.class_glob = "app.*"),
                    add_ledger_row);
        ASSERT_ROWS(SUM STAMPS, hprof_heap_ledger, heap, QUERY(.class_glob = "app.*", .limit = 1),
                    add_ledger_row);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "Missing", hprof_heap_ledger, heap,
                     QUERY(.class_glob = "Missing"), add_ledger_row);
        builder_free(builder);
    }
END_TEST

START_TEST(a_forecast_lays_the_fields_out_again)
    {
        const struct hprof_vm_layout compact = {.size = sizeof compact, .header = 8};
        const struct hprof_vm_layout wide = {.size = sizeof wide, .reference = 8};
        struct builder *builder = build();
        struct hprof_heap *heap = builder->heap;
        ASSERT_ROWS("all 120 to 80\napp.Stamp 72 to 48\napp.Pair 48 to 32\n", hprof_heap_forecast,
                    heap, &compact, QUERY(.class_glob = "app.*"), add_forecast);
        ASSERT_ROWS("all 120 to 136\napp.Pair 48 to 64\napp.Stamp 72 to 72\n", hprof_heap_forecast,
                    heap, &wide, QUERY(.class_glob = "app.*"), add_forecast);
        ASSERT_FAILS(heap, HPROF_ERROR_NOT_FOUND, "Missing", hprof_heap_forecast, heap, &wide,
                     QUERY(.class_glob = "Missing"), add_forecast);
        builder_free(builder);
    }
END_TEST

START_TEST(a_forecast_needs_hotspots_rules)
    {
        const struct hprof_vm_layout compact = {.size = sizeof compact, .header = 8};
        struct builder *builder = BUILDER_START();
        builder_bytes(builder, 0x1000, 1, 1);
        struct hprof_heap *heap = builder_finish(builder);
        ASSERT_FAILS(heap, HPROF_ERROR_UNSUPPORTED, "HotSpot", hprof_heap_forecast, heap, &compact,
                     NULL, add_forecast);
        builder_free(builder);
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_layout_is_the_recorded_one);
    tcase_add_test(tests, a_class_object_has_its_recorded_size);
    tcase_add_test(tests, the_parts_cover_an_instance);
    tcase_add_test(tests, the_ledger_accounts_for_every_byte);
    tcase_add_test(tests, a_forecast_lays_the_fields_out_again);
    tcase_add_test(tests, a_forecast_needs_hotspots_rules);
}
