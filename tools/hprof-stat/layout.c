/* hprof-stat layout breaks down the bytes of an instance or of the heap, also for another VM. */
#include <stdio.h>

#include "hprof-stat/commands.h"

struct listing {
    struct call *call;
    struct hprof_heap *heap;
    enum hprof_status status;
    const struct hprof_class *first;
    bool inferred, guessed;
};

static const char *const offset_sources[] = {"recorded", "inferred", "guessed"};

/* Text has a separate table for each class. CSV and JSON have one table for all classes. */
static void begin_parts(struct output *output)
{
    static const struct column columns[] = {
        {"class", .audience = ONLY_MACHINE},
        {.name = "offset"},
        {.name = "size"},
        {"field", .last = true},
        {"kind", .audience = ONLY_MACHINE},
        {.name = "type"},
        {"declared_by", .audience = ONLY_MACHINE},
        {"offset_source", .title = "offset is"},
    };
    output_table(output, &(struct table){.name = "layout", COLUMNS(columns)});
}

static const char *label_of(const struct hprof_part *part)
{
    static const char *const labels[] = {
        [HPROF_PART_HEADER] = "(header)",
        [HPROF_PART_REFERENCE] = "(each element)",
        [HPROF_PART_ARRAY_DATA] = "(each element)",
        [HPROF_PART_GAP] = "(gap)",
        [HPROF_PART_CONTENDED] = "(contended padding)",
        [HPROF_PART_ALIGNMENT] = "(alignment)",
        [HPROF_PART_UNEXPLAINED] = "(unexplained)",
    };
    return part->name ? part->name : labels[part->kind];
}

static bool add_part(void *context, const struct hprof_part *part)
{
    struct listing *listing = context;
    struct output *output = listing->call->output;
    const char *label = label_of(part);
    char explained[512];
    bool inherited = part->declared_by && part->declared_by != part->cls;
    if (output_is_text(output) && (inherited || part->kind == HPROF_PART_INJECTED)) {
        snprintf(explained, sizeof explained, "%s  (%s)", label,
                 part->kind == HPROF_PART_INJECTED ? "added by the VM" : part->declared_by->name);
        label = explained;
    }
    listing->inferred |= part->source == HPROF_OFFSET_INFERRED;
    listing->guessed |= part->source == HPROF_OFFSET_GUESSED;
    return OUTPUT_ROW(output, cell_text(part->cls->name), cell_integer((int64_t)part->offset),
                      cell_integer((int64_t)part->size),
                      cell_marked(cell_text(label), part->kind >= HPROF_PART_GAP),
                      cell_text(hprof_part_kind_name(part->kind)),
                      cell_text(hprof_type_name(part->type)),
                      cell_text(part->declared_by ? part->declared_by->name : NULL),
                      cell_text(offset_sources[part->source]));
}

static bool add_instance(void *context, const struct hprof_class *cls)
{
    struct listing *listing = context;
    struct output *output = listing->call->output;
    if (output_is_text(output)) {
        if (cls->element_type)
            output_heading(output, "%s", cls->name);
        else
            output_heading(output, "%s: %s bytes, %s", cls->name,
                           format_cell(cell_count(cls->instance_size)).text,
                           hprof_size_source_name(cls->size_source));
        output_line(output, "%s in this heap, taking %s", format_cell(cell_count(cls->count)).text,
                    format_cell(cell_bytes(cls->shallow)).text);
        begin_parts(output);
    }
    listing->status = hprof_heap_parts(listing->heap, cls, add_part, listing);
    return listing->status == HPROF_OK && !output_failed(output);
}

static bool count_class(void *context, const struct hprof_class *cls)
{
    (void)cls;
    ++*(uint64_t *)context;
    return true;
}

static enum hprof_status show_instances(struct listing *listing)
{
    struct output *output = listing->call->output;
    struct hprof_query query = call_query(listing->call), all = query;
    uint64_t matches = 0;
    all.limit = 0;
    enum hprof_status status = hprof_heap_classes(listing->heap, &all, count_class, &matches);
    if (status != HPROF_OK)
        return status;
    if (!output_is_text(output))
        begin_parts(output);
    status = hprof_heap_classes(listing->heap, &query, add_instance, listing);
    if (query.limit && matches > query.limit)
        output_note(output, "%s more classes match; --limit 0 shows all.",
                    format_cell(cell_count(matches - query.limit)).text);
    if (listing->guessed)
        output_note(output, "Guessed offsets are one arrangement that gives this size: a dump does "
                            "not say which fields are contended, nor where unexplained bytes lie.");
    else if (listing->inferred && output_is_text(output))
        output_note(output, "A dump holds no offsets: inferred ones follow from the VM's rules.");
    return status != HPROF_OK ? status : listing->status;
}

static void add_heap_ledger(struct listing *listing, const struct hprof_ledger_row *sum)
{
    static const struct column columns[] = {
        {.name = "part"}, {"bytes", .total = true}, {"share", .total = true}};
    static const struct column class_columns[] = {
        {"class", .last = true},      {"count", .total = true}, {"shallow", .total = true},
        {"lost", .total = true},      {"gaps", .total = true},  {"contended", .total = true},
        {"alignment", .total = true},
    };
    struct output *output = listing->call->output;
    output_table(
        output, &(struct table){.name = "ledger", .title = "Where the bytes go", COLUMNS(columns)});
    for (unsigned kind = 0; kind < sum->kinds; kind++)
        OUTPUT_ROW(output, cell_text(hprof_part_kind_name(kind)), cell_bytes(sum->bytes[kind]),
                   cell_share(sum->bytes[kind], sum->total));
    output_table(output, &(struct table){.name = "padding",
                                         .title = "Classes that lose the most bytes to padding",
                                         .empty = "None.",
                                         COLUMNS(class_columns),
                                         .limit = listing->call->limit});
}

static bool add_ledger_row(void *context, const struct hprof_ledger_row *row)
{
    struct listing *listing = context;
    if (!row->cls) {
        add_heap_ledger(listing, row);
        return true;
    }
    if (!row->lost)
        return false;
    if (!listing->first && !row->cls->element_type)
        listing->first = row->cls;
    return OUTPUT_ROW(
        listing->call->output, cell_text(row->cls->name), cell_count(row->cls->count),
        cell_bytes(row->total), cell_bytes(row->lost), cell_bytes(row->bytes[HPROF_PART_GAP]),
        cell_bytes(row->bytes[HPROF_PART_CONTENDED]), cell_bytes(row->bytes[HPROF_PART_ALIGNMENT]));
}

/* Only JDK 24 and later have compact headers, so this also selects the newest field rules. */
#define COMPACT_HEADERS .header = 8, .field_rules = HPROF_FIELD_RULES_JDK25

static bool keep_sum(void *context, const struct hprof_forecast_row *row)
{
    *(struct hprof_forecast_row *)context = *row;
    return false;
}

/* Forecasts the common changes of layout, except for those that the dumped VM already has. */
static enum hprof_status show_scenarios(struct listing *listing)
{
    static const struct column columns[] = {{"scenario", .title = "what if"},
                                            {.name = "bytes"},
                                            {.name = "delta"},
                                            {"share", .title = "of current"}};
    static const struct {
        const char *name;
        struct hprof_vm_layout change;
    } scenarios[] = {
        {"--if-compact-headers", {COMPACT_HEADERS}}, {"--if-reference-size 8", {.reference = 8}},
        {"--if-reference-size 4", {.reference = 4}}, {"--if-alignment 8", {.alignment = 8}},
        {"--if-alignment 16", {.alignment = 16}},
    };
    const struct hprof_vm_layout *vm = hprof_heap_layout(listing->heap);
    bool begun = false;
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct hprof_vm_layout change = scenarios[i].change;
        struct hprof_forecast_row sum;
        change.size = sizeof change;
        if (change.header == vm->header || change.reference == vm->reference ||
            change.alignment == vm->alignment)
            continue;
        enum hprof_status status =
            hprof_heap_forecast(listing->heap, &change, NULL, keep_sum, &sum);
        if (status != HPROF_OK)
            return status == HPROF_ERROR_UNSUPPORTED ? HPROF_OK : status;
        if (!begun)
            output_table(listing->call->output,
                         &(struct table){.name = "scenarios",
                                         .title = "The same heap in another VM",
                                         COLUMNS(columns)});
        begun = true;
        OUTPUT_ROW(listing->call->output, cell_text(scenarios[i].name), cell_bytes(sum.then),
                   cell_bytes_delta((int64_t)(sum.then - sum.now)), cell_share(sum.then, sum.now));
    }
    return HPROF_OK;
}

static enum hprof_status show_ledger(struct listing *listing)
{
    enum hprof_status status = hprof_heap_ledger(listing->heap, NULL, add_ledger_row, listing);
    if (listing->first)
        call_hint(listing->call, "to see the fields and gaps of an instance", "layout", "--class",
                  listing->first->name, NULL);
    return status != HPROF_OK ? status : show_scenarios(listing);
}

static bool add_forecast_row(void *context, const struct hprof_forecast_row *row)
{
    static const struct column columns[] = {
        {"class", .last = true},     {"count", .total = true}, {"shallow", .total = true},
        {"forecast", .total = true}, {"delta", .total = true},
    };
    const struct call *call = ((struct listing *)context)->call;
    if (row->cls)
        return OUTPUT_ROW(call->output, cell_text(row->cls->name), cell_count(row->cls->count),
                          cell_bytes(row->now), cell_bytes(row->then),
                          cell_bytes_delta((int64_t)(row->then - row->now)));
    if (row->now)
        output_line(call->output, "%s would become %s: %+.1f%%",
                    format_cell(cell_bytes(row->now)).text, format_cell(cell_bytes(row->then)).text,
                    100 * ((double)row->then / (double)row->now - 1));
    output_table(call->output, &(struct table){.name = "forecast",
                                               COLUMNS(columns),
                                               .empty = "No objects.",
                                               .limit = call->limit});
    return true;
}

static enum exit_status read_change(const struct call *call, struct hprof_vm_layout *change)
{
    if (option_given(call, "if-compact-headers"))
        *change = (struct hprof_vm_layout){COMPACT_HEADERS};
    change->size = sizeof *change;
    change->reference = (uint32_t)option_number(call, "if-reference-size", 0);
    change->alignment = (uint32_t)option_number(call, "if-alignment", 0);
    if (change->reference % 4)
        return fail_usage("--if-reference-size is 4 for compressed references, or 8");
    if (change->alignment & (change->alignment - 1))
        return fail_usage("--if-alignment is a power of two, such as 16");
    return EXIT_DONE;
}

static enum exit_status run(struct call *call)
{
    struct hprof_vm_layout change = {0};
    if (read_change(call, &change) != EXIT_DONE)
        return EXIT_USAGE;
    struct listing listing = {.call = call, .heap = call_heap(call, 0)};
    if (!listing.heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.limit = 0; /* The table applies the limit, so that its total covers all rows. */
    call_hint(call, "to see what else could be saved", "waste", NULL);
    if (change.header || change.reference || change.alignment)
        return call_check(listing.heap, hprof_heap_forecast(listing.heap, &change, &query,
                                                            add_forecast_row, &listing));
    return call_check(listing.heap,
                      query.class_glob ? show_instances(&listing) : show_ledger(&listing));
}

const struct command layout_command = {
    .name = "layout",
    .operands = "FILE",
    .summary = "break the bytes down into headers, fields and padding",
    .details = "Without options, breaks down the whole heap and lists the classes that lose the "
               "most bytes to padding. With --class, lists each field and gap of an instance. The "
               "--if options, which may be combined, forecast what the objects of each class would "
               "occupy in another VM.",
    .example = "layout app.hprof --class java.util.HashMap",
    .second_example = "layout app.hprof --if-compact-headers",
    .uses = USES_TABLES | USES_CLASS | USES_READER | USES_SCAN | USES_NAMES,
    .options =
        (const struct option_spec[]){
            {"if-compact-headers", OPTION_FLAG, .help = "forecast -XX:+UseCompactObjectHeaders"},
            {"if-reference-size", OPTION_SIZE, "4|8",
             "forecast this reference size; ZGC and heaps over 32 GB use 8", .min = 4, .max = 8},
            {"if-alignment", OPTION_SIZE, "BYTES", "forecast -XX:ObjectAlignmentInBytes", .min = 8,
             .max = 256},
            {0},
        },
    .default_limit = 15,
    .run = run,
};
