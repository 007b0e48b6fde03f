/* hprof-stat histogram counts the objects and bytes of each class. */
#include "hprof-stat/commands.h"

struct histogram {
    struct output *output;
    uint64_t heap_bytes;
    const struct hprof_class *first;
};

static void begin_table(const struct call *call, bool retained)
{
    const struct column columns[] = {
        {"class", .last = true},
        {"count", .total = true},
        {"shallow", .total = true},
        {"share", .title = "of heap", .audience = ONLY_TEXT, .total = true},
        {"size_source", .title = "size", .audience = retained ? ONLY_MACHINE : EVERYWHERE},
        {"retained", .audience = retained ? EVERYWHERE : NOWHERE},
        {"share", .title = "of heap", .audience = retained ? ONLY_TEXT : NOWHERE},
    };
    output_table(call->output, &(struct table){.name = "histogram",
                                               COLUMNS(columns),
                                               .empty = "No objects.",
                                               .limit = call->limit});
}

static bool add_class(void *context, const struct hprof_histogram_row *row)
{
    struct histogram *histogram = context;
    const struct hprof_class *cls = row->cls;
    if (!histogram->first)
        histogram->first = cls;
    return OUTPUT_ROW(histogram->output, cell_text(cls->name), cell_count(row->count),
                      cell_bytes(row->shallow), cell_share(row->shallow, histogram->heap_bytes),
                      cell_text(hprof_size_source_name(cls->size_source)),
                      cell_bytes(row->retained), cell_share(row->retained, histogram->heap_bytes));
}

static enum exit_status run(struct call *call)
{
    if (option_given(call, "retained") && option_given(call, "unreachable"))
        return fail_usage("unreachable objects have no retained size, so leave out --retained");
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.retained = option_given(call, "retained");
    query.unreachable = option_given(call, "unreachable");
    query.limit = 0; /* The table applies the limit, so that its total covers all rows. */

    struct histogram histogram = {call->output, hprof_heap_summary(heap)->bytes, NULL};
    begin_table(call, query.retained);
    enum hprof_status status = hprof_heap_histogram(heap, &query, add_class, &histogram);

    if (histogram.first && query.unreachable)
        call_hint(call, "to see the largest of them", "objects", "--unreachable", NULL);
    else if (histogram.first && query.class_glob)
        call_hint(call, "to see what keeps them alive", "path", "--class", histogram.first->name,
                  NULL);
    else if (histogram.first)
        call_hint(call, "to see who holds this memory", "leaks", NULL);
    return call_check(heap, status);
}

const struct command histogram_command = {
    .name = "histogram",
    .operands = "FILE",
    .summary = "count the objects and bytes of each class",
    .details =
        "Counts every object, whether or not it is reachable. Each size is either recorded by the "
        "dump's writer, measured from addresses, or modelled from the declared fields.",
    .example = "histogram app.hprof --retained --class 'com.shop.*'",
    .second_example = "histogram app.hprof --limit 50",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"retained", OPTION_FLAG,
             .help =
                 "also show a lower bound of what each class's instances retain, and sort by it"},
            {"unreachable", OPTION_FLAG, .help = "count only the garbage, which no root leads to"},
            {0},
        },
    .default_limit = 25,
    .run = run,
};
