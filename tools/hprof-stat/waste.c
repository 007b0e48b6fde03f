/* hprof-stat waste lists the bytes that could be saved, and the fields that own them. */
#include "hprof-stat/commands.h"

/* The choices are in the order of enum hprof_waste_kind. */
#define KIND_CHOICES                                                                     \
    "duplicate-string|duplicate-array|empty-collection|oversized-collection|zero-array|" \
    "boxed-number|padding"

static const char *const remedies[] = {
    [HPROF_WASTE_DUPLICATE_STRING] = "intern or share them",
    [HPROF_WASTE_DUPLICATE_ARRAY] = "share one copy",
    [HPROF_WASTE_EMPTY_COLLECTION] = "create them on first use",
    [HPROF_WASTE_OVERSIZED_COLLECTION] = "size or trim them",
    [HPROF_WASTE_ZERO_ARRAY] = "allocate them on first use",
    [HPROF_WASTE_BOXED_NUMBER] = "store primitives",
    [HPROF_WASTE_PADDING] = "see the layout command",
};

static const struct column columns[] = {
    {.name = "kind"},
    {"where", .last = true},
    {.name = "count"},
    {"bytes", .total = true},
    {"example_id", .audience = ONLY_MACHINE},
    {"example", .last = true, .values = true},
    {"owner", .last = true},
};

static const struct column kind_columns[] = {
    {.name = "kind"},
    {.name = "count"},
    {.name = "bytes"},
    {"share", .title = "of heap", .audience = ONLY_TEXT},
    {"remedy", .audience = ONLY_TEXT},
};

struct listing {
    struct call *call;
    uint64_t kind; /* The value of --kind, or HPROF_ABSENT for all kinds. */
    struct {
        uint64_t count, bytes;
    } kinds[COUNT_OF(remedies)];
    bool hinted;
};

static void hint(struct call *call, const struct hprof_waste_row *row)
{
    if (row->example_id == HPROF_ABSENT)
        call_hint(call, "to see where the padding lies", "layout", "--class", row->where, NULL);
    else
        call_hint(call, "to see how an example is held", "path",
                  format_cell(cell_id(row->example_id)).text, NULL);
}

static bool add_row(void *context, const struct hprof_waste_row *row)
{
    struct listing *listing = context;
    if (listing->kind != HPROF_ABSENT && row->kind != listing->kind)
        return true;
    if (!listing->hinted)
        hint(listing->call, row);
    listing->hinted = true;
    listing->kinds[row->kind].count += row->count;
    listing->kinds[row->kind].bytes += row->bytes;
    return OUTPUT_ROW(listing->call->output, cell_text(hprof_waste_kind_name(row->kind)),
                      cell_text(row->where), cell_count(row->count), cell_bytes(row->bytes),
                      cell_id(row->example_id), cell_text(row->example),
                      cell_text(row->charged_to));
}

static void list_kinds(const struct listing *listing, uint64_t heap_bytes)
{
    struct output *output = listing->call->output;
    output_table(output, &(struct table){"waste_kinds", "By kind", COLUMNS(kind_columns)});
    for (enum hprof_waste_kind kind = 0; kind < COUNT_OF(remedies); kind++)
        if (listing->kinds[kind].count)
            OUTPUT_ROW(
                output, cell_text(hprof_waste_kind_name(kind)),
                cell_count(listing->kinds[kind].count), cell_bytes(listing->kinds[kind].bytes),
                cell_share(listing->kinds[kind].bytes, heap_bytes), cell_text(remedies[kind]));
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.limit = 0; /* The table applies the limit, so that its totals cover all rows. */
    struct listing listing = {call, .kind = option_number(call, "kind", HPROF_ABSENT)};
    const struct hprof_process_summary *process;
    output_table(call->output, &(struct table){.name = "waste",
                                               COLUMNS(columns),
                                               .empty = "No waste was found.",
                                               .limit = call->limit});
    enum hprof_status status = hprof_heap_waste(heap, &query, add_row, &listing);
    if (status)
        return call_check(heap, status);
    status = hprof_heap_process(heap, &process);
    if (status)
        return call_check(heap, status);
    list_kinds(&listing, hprof_heap_summary(heap)->bytes);
    if (process->redacted)
        output_note(call->output, "The dump is redacted, so only padding can be found in it.");
    if (!listing.hinted)
        call_hint(call, "to see who holds the memory", "tree", NULL);
    return EXIT_DONE;
}

const struct command waste_command = {
    .name = "waste",
    .operands = "FILE",
    .summary = "find memory that could be saved, by owning field",
    .details = "Finds duplicate strings and arrays, empty and oversized collections, arrays of "
               "zeros, boxed numbers and padding. Each is charged to the field that refers to it, "
               "and an element of a collection to the field that holds the collection. --class "
               "selects rows by the class that declares that field. The last column names the "
               "owner of most of a row's bytes, as the owners command does.",
    .example = "waste app.hprof --kind duplicate-string --class 'com.shop.*'",
    .second_example = "waste app.hprof --limit 50",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"kind", OPTION_CHOICE, KIND_CHOICES, .help = "show only this kind of waste"},
            {0},
        },
    .default_limit = 25,
    .run = run,
};
