/* hprof-stat layout: where the bytes go, in one instance or in the heap, and in another VM. */
#include <stdio.h>

#include "hprof-stat/commands.h"

struct report {
    struct call *call;
    struct hprof_heap *heap;
    enum hprof_status status;
    const struct hprof_class *first;
    bool inferred, guessed;
};

static const char *const offset_sources[] = {"recorded", "inferred", "guessed"};

/* Text gives each class a table under its name; CSV and JSON have one table for all. */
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
    struct report *report = context;
    struct output *output = report->call->output;
    const char *label = label_of(part);
    char explained[512];
    bool inherited = part->declared_by && part->declared_by != part->cls;
    if (output_is_text(output) && (inherited || part->kind == HPROF_PART_INJECTED)) {
        snprintf(explained, sizeof explained, "%s  (%s)", label,
                 part->kind == HPROF_PART_INJECTED ? "added by the VM" : part->declared_by->name);
        label = explained;
    }
    report->inferred |= part->source == HPROF_OFFSET_INFERRED;
    report->guessed |= part->source == HPROF_OFFSET_GUESSED;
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
    struct report *report = context;
    struct output *output = report->call->output;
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
    report->status = hprof_heap_parts(report->heap, cls, add_part, report);
    return report->status == HPROF_OK && !output_failed(output);
}

static bool count_class(void *context, const struct hprof_class *cls)
{
    (void)cls;
    ++*(uint64_t *)context;
    return true;
}

static enum hprof_status show_instances(struct report *report)
{
    struct output *output = report->call->output;
    struct hprof_query query = call_query(report->call), all = query;
    uint64_t matches = 0;
    all.limit = 0;
    enum hprof_status status = hprof_heap_classes(report->heap, &all, count_class, &matches);
    if (status != HPROF_OK)
        return status;
    if (!output_is_text(output))
        begin_parts(output);
    status = hprof_heap_classes(report->heap, &query, add_instance, report);
    if (query.limit && matches > query.limit)
        output_note(output, "%s more classes match; --limit 0 shows all.",
                    format_cell(cell_count(matches - query.limit)).text);
    if (report->guessed)
        output_note(output, "Guessed offsets are one arrangement that gives this size: a dump does "
                            "not say which fields are contended, nor where unexplained bytes lie.");
    else if (report->inferred && output_is_text(output))
        output_note(output, "A dump holds no offsets: inferred ones follow from the VM's rules.");
    return status != HPROF_OK ? status : report->status;
}

static void add_heap_ledger(struct report *report, const struct hprof_ledger_row *sum)
{
    static const struct column columns[] = {
        {.name = "part"}, {"bytes", .total = true}, {"share", .total = true}};
    static const struct column class_columns[] = {
        {"class", .last = true},      {"count", .total = true}, {"shallow", .total = true},
        {"lost", .total = true},      {"gaps", .total = true},  {"contended", .total = true},
        {"alignment", .total = true},
    };
    struct output *output = report->call->output;
    output_table(
        output, &(struct table){.name = "ledger", .title = "Where the bytes go", COLUMNS(columns)});
    for (unsigned kind = 0; kind < sum->kinds; kind++)
        OUTPUT_ROW(output, cell_text(hprof_part_kind_name(kind)), cell_bytes(sum->bytes[kind]),
                   cell_share(sum->bytes[kind], sum->total));
    output_table(output, &(struct table){.name = "padding",
                                         .title = "Classes that lose most to padding",
                                         .empty = "None.",
                                         COLUMNS(class_columns),
                                         .limit = report->call->limit});
}

static bool add_ledger_row(void *context, const struct hprof_ledger_row *row)
{
    struct report *report = context;
    if (!row->cls) {
        add_heap_ledger(report, row);
        return true;
    }
    if (!row->lost)
        return false;
    if (!report->first && !row->cls->element_type)
        report->first = row->cls;
    return OUTPUT_ROW(
        report->call->output, cell_text(row->cls->name), cell_count(row->cls->count),
        cell_bytes(row->total), cell_bytes(row->lost), cell_bytes(row->bytes[HPROF_PART_GAP]),
        cell_bytes(row->bytes[HPROF_PART_CONTENDED]), cell_bytes(row->bytes[HPROF_PART_ALIGNMENT]));
}

/* Only JDK 24 and later have compact headers, so their rules come with them. */
#define COMPACT_HEADERS .header = 8, .field_rules = HPROF_FIELD_RULES_JDK25

static bool keep_sum(void *context, const struct hprof_forecast_row *row)
{
    *(struct hprof_forecast_row *)context = *row;
    return false;
}

/* The usual questions, as far as the dumped VM does not already run that way. */
static enum hprof_status show_scenarios(struct report *report)
{
    static const struct column columns[] = {{"scenario", .title = "what if"},
                                            {.name = "bytes"},
                                            {.name = "delta"},
                                            {"share", .title = "of now"}};
    static const struct {
        const char *name;
        struct hprof_vm_layout change;
    } scenarios[] = {
        {"--if-compact-headers", {COMPACT_HEADERS}}, {"--if-reference-size 8", {.reference = 8}},
        {"--if-reference-size 4", {.reference = 4}}, {"--if-alignment 8", {.alignment = 8}},
        {"--if-alignment 16", {.alignment = 16}},
    };
    const struct hprof_vm_layout *vm = hprof_heap_layout(report->heap);
    bool begun = false;
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct hprof_vm_layout change = scenarios[i].change;
        struct hprof_forecast_row sum;
        change.size = sizeof change;
        if (change.header == vm->header || change.reference == vm->reference ||
            change.alignment == vm->alignment)
            continue;
        enum hprof_status status = hprof_heap_forecast(report->heap, &change, NULL, keep_sum, &sum);
        if (status != HPROF_OK)
            return status == HPROF_ERROR_UNSUPPORTED ? HPROF_OK : status;
        if (!begun)
            output_table(report->call->output,
                         &(struct table){.name = "scenarios",
                                         .title = "The same heap in another VM",
                                         COLUMNS(columns)});
        begun = true;
        OUTPUT_ROW(report->call->output, cell_text(scenarios[i].name), cell_bytes(sum.then),
                   cell_bytes_delta((int64_t)(sum.then - sum.now)), cell_share(sum.then, sum.now));
    }
    return HPROF_OK;
}

static enum hprof_status show_ledger(struct report *report)
{
    enum hprof_status status = hprof_heap_ledger(report->heap, NULL, add_ledger_row, report);
    if (report->first)
        call_hint(report->call, "to see the holes in an instance", "layout", "--class",
                  report->first->name, NULL);
    return status != HPROF_OK ? status : show_scenarios(report);
}

static bool add_forecast_row(void *context, const struct hprof_forecast_row *row)
{
    static const struct column columns[] = {
        {"class", .last = true},     {"count", .total = true}, {"shallow", .total = true},
        {"forecast", .total = true}, {"delta", .total = true},
    };
    const struct call *call = ((struct report *)context)->call;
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
    struct report report = {.call = call, .heap = call_heap(call, 0)};
    if (!report.heap)
        return EXIT_FAILED;
    struct hprof_query query = call_query(call);
    query.limit = 0; /* the table applies it, so that the total is of all rows */
    call_hint(call, "to see what else could be saved", "waste", NULL);
    if (change.header || change.reference || change.alignment)
        return call_check(report.heap, hprof_heap_forecast(report.heap, &change, &query,
                                                           add_forecast_row, &report));
    return call_check(report.heap,
                      query.class_glob ? show_instances(&report) : show_ledger(&report));
}

const struct command layout_command = {
    .name = "layout",
    .operands = "FILE",
    .summary = "where the bytes go: headers, fields and padding",
    .details = "Alone, a ledger of the whole heap and the classes that lose most to padding. With "
               "--class, each field and hole of an instance. With any of the --if options, which "
               "may be combined, what the same objects would take in such a VM, by class.",
    .example = "layout app.hprof --class java.util.HashMap",
    .uses = USES_TABLES | USES_CLASS | USES_READER | USES_SCAN,
    .options =
        (const struct option_spec[]){
            {"if-compact-headers", OPTION_FLAG, .help = "forecast -XX:+UseCompactObjectHeaders"},
            {"if-reference-size", OPTION_SIZE, "4|8",
             "forecast this width: 8 is a heap past 32 GB, or ZGC", .min = 4, .max = 8},
            {"if-alignment", OPTION_SIZE, "BYTES", "forecast -XX:ObjectAlignmentInBytes", .min = 8,
             .max = 256},
            {0},
        },
    .default_limit = 15,
    .run = run,
};
