/* hprof-stat diff shows what grew between two dumps. */
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "hprof-stat/commands.h"

struct diff {
    struct call *call;
    struct hprof_heap *before, *after;
    struct hprof_class_change total;
    const struct hprof_class *grew_most;
};

struct budget {
    uint64_t bytes; /* HPROF_ABSENT if it was not given as a size. */
    double percent; /* Negative if it was not given as a percentage. */
};

static int64_t delta(uint64_t before, uint64_t after)
{
    return (int64_t)(after - before);
}

static bool add_class(void *context, const struct hprof_class_change *row)
{
    struct diff *diff = context;
    int64_t count = delta(row->count_before, row->count_after);
    int64_t shallow = delta(row->shallow_before, row->shallow_after);
    int64_t retained = delta(row->retained_before, row->retained_after);
    diff->total.count_before += row->count_before;
    diff->total.count_after += row->count_after;
    diff->total.shallow_before += row->shallow_before;
    diff->total.shallow_after += row->shallow_after;
    if (!diff->grew_most && shallow > 0)
        diff->grew_most = row->cls;
    /* The budget needs every row, even once the pipe has closed. */
    if (count || shallow || retained)
        OUTPUT_ROW(diff->call->output, cell_text(row->name), cell_count_delta(count),
                   cell_bytes_delta(shallow), cell_bytes_delta(retained),
                   cell_count(row->count_before), cell_count(row->count_after),
                   cell_bytes(row->shallow_before), cell_bytes(row->shallow_after),
                   cell_bytes(row->retained_before), cell_bytes(row->retained_after));
    return true;
}

static enum hprof_status list_classes(struct diff *diff)
{
    struct hprof_query query = call_query(diff->call);
    query.retained = option_given(diff->call, "retained");
    query.limit = 0;
    const struct column columns[] = {
        {"class", .last = true},
        {"count_delta", "objects", .total = true},
        {"shallow_delta", "shallow", .total = true},
        {"retained_delta", "retained", .audience = query.retained ? EVERYWHERE : NOWHERE},
        {"count_old", .audience = ONLY_MACHINE},
        {"count_new", .title = "objects now"},
        {"shallow_old", .audience = ONLY_MACHINE},
        {"shallow_new", .title = "shallow now"},
        {"retained_old", .audience = query.retained ? ONLY_MACHINE : NOWHERE},
        {"retained_new", .audience = query.retained ? ONLY_MACHINE : NOWHERE},
    };
    output_table(diff->call->output, &(struct table){.name = "diff",
                                                     COLUMNS(columns),
                                                     .empty = "No class grew or shrank.",
                                                     .limit = diff->call->limit});
    return hprof_heap_diff(diff->before, diff->after, &query, add_class, diff);
}

static bool add_metric(struct output *output, const struct hprof_figure_change *row, bool bytes)
{
    bool both = row->has_before && row->has_after;
    if (both ? row->before == row->after : output_is_text(output))
        return true;
    struct cell change = cell_count_delta(delta(row->before, row->after));
    struct cell before = cell_integer(row->before), after = cell_integer(row->after);
    if (bytes) {
        change.kind = CELL_BYTES_DELTA;
        before.kind = after.kind = CELL_BYTES;
    }
    return OUTPUT_ROW(output, cell_text(row->name), both ? change : cell_absent(),
                      row->has_before ? before : cell_absent(),
                      row->has_after ? after : cell_absent(), cell_text(row->unit));
}

static bool add_native(void *output, const struct hprof_figure_change *row)
{
    return add_metric(output, row, true);
}

static bool add_counter(void *output, const struct hprof_figure_change *row)
{
    return add_metric(output, row, false);
}

static enum hprof_status add_resident(struct diff *diff)
{
    const struct hprof_process_summary *before, *after;
    /* An error in the older dump recurs in the comparison that follows, which reports it. */
    if (hprof_heap_process(diff->before, &before))
        return HPROF_OK;
    enum hprof_status status = hprof_heap_process(diff->after, &after);
    if (!status && before->resident != HPROF_ABSENT && after->resident != HPROF_ABSENT)
        add_native(diff->call->output, &(struct hprof_figure_change){
                                           "Resident size", "bytes", true, true,
                                           (int64_t)before->resident, (int64_t)after->resident});
    return status;
}

static enum hprof_status list_metrics(struct diff *diff)
{
    static const struct column native[] = {
        {"category", .last = true},        {"committed_delta", .title = "committed"},
        {"committed_old", .title = "old"}, {"committed_new", .title = "new"},
        {"unit", .audience = NOWHERE},
    };
    static const struct column counters[] = {
        {"name", .last = true},
        {"value_delta", .title = "change"},
        {"value_old", .title = "old"},
        {"value_new", .title = "new"},
        {.name = "unit"},
    };
    struct call *call = diff->call;
    output_table(call->output,
                 &(struct table){"native", "Native memory", COLUMNS(native), .limit = call->limit});
    enum hprof_status status = add_resident(diff);
    if (status)
        return status;
    status = hprof_heap_diff_native(diff->before, diff->after, add_native, call->output);
    if (status)
        return status;
    output_table(call->output,
                 &(struct table){"counters", "Counters", COLUMNS(counters), .limit = call->limit});
    return hprof_heap_diff_counters(diff->before, diff->after, add_counter, call->output);
}

static void note_layouts(const struct diff *diff)
{
    const struct hprof_vm_layout *a = hprof_heap_layout(diff->before);
    const struct hprof_vm_layout *b = hprof_heap_layout(diff->after);
    if (a->header != b->header || a->reference != b->reference || a->alignment != b->alignment)
        output_note(diff->call->output,
                    "The VMs differ in header size, reference width or alignment, so the same "
                    "objects take different numbers of bytes.");
}

static bool parse_budget(const char *text, struct budget *budget)
{
    *budget = (struct budget){HPROF_ABSENT, -1};
    if (!text || parse_size(text, &budget->bytes))
        return true;
    char *end;
    *budget = (struct budget){HPROF_ABSENT, strtod(text, &end)};
    /* strtod() also accepts signs, exponents and "inf", which a percentage may not have. */
    if (end == text || end != text + strspn(text, "0123456789."))
        return false;
    return !strcmp(end + strspn(end, " "), "%");
}

static bool exceeds(const char *what, struct cell growth, struct cell budget)
{
    if (budget.kind == CELL_ABSENT || growth.integer <= 0 || growth.number <= budget.number)
        return false;
    inform("over budget: %s grew by %s, and the budget is %s", what, format_cell(growth).text,
           format_cell(budget).text);
    return true;
}

static bool is_over_budget(const struct diff *diff, struct budget budget)
{
    const struct hprof_class_change *total = &diff->total;
    double allowed = (double)total->shallow_before * budget.percent / 100;
    if (budget.percent >= 0 && allowed < (double)INT64_MAX)
        budget.bytes = (uint64_t)allowed;
    bool bytes =
        exceeds("the shallow size", cell_bytes(total->shallow_after - total->shallow_before),
                cell_bytes(budget.bytes));
    bool count =
        exceeds("the number of objects", cell_count(total->count_after - total->count_before),
                cell_count(option_number(diff->call, "count-budget", HPROF_ABSENT)));
    return bytes || count;
}

static enum exit_status run(struct call *call)
{
    struct budget budget;
    if (!parse_budget(option_text(call, "budget"), &budget))
        return fail_usage("--budget takes a size such as 10M or a percentage such as 5%%, not '%s'",
                          option_text(call, "budget"));
    if (!strcmp(call->operands[0], "-") && !strcmp(call->operands[1], "-"))
        return fail_usage("only one of the dumps can come from standard input");
    struct diff diff = {.call = call};
    diff.before = call_heap(call, 0);
    if (!diff.before)
        return EXIT_FAILED;
    diff.after = call_heap(call, 1);
    if (!diff.after)
        return EXIT_FAILED;
    enum hprof_status status = list_classes(&diff);
    if (!status && !option_given(call, "class"))
        status = list_metrics(&diff);
    if (status)
        return call_check(diff.after, status);
    note_layouts(&diff);
    if (diff.grew_most)
        call_hint(call, "to see what keeps the growth alive", "path", "--class",
                  diff.grew_most->name, NULL);
    else
        call_hint(call, "to see who holds the memory", "tree", NULL);
    return is_over_budget(&diff, budget) ? EXIT_OVER_BUDGET : EXIT_DONE;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "show what grew between two dumps",
    .details =
        "Lists the classes that changed, with the largest growth first, and then native memory and "
        "counters. Classes are matched by name, ignoring the numbers and addresses in the names of "
        "lambdas and other generated classes. A budget limits the net growth of all classes, or of "
        "those that --class selects. If it is exceeded, the exit status is 4.",
    .example = "diff monday.hprof friday.hprof --budget 10M",
    .second_example = "diff monday.hprof friday.hprof --retained --class 'com.shop.*'",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"retained", OPTION_FLAG, .help = "show and sort by the growth in retained size"},
            {"budget", OPTION_TEXT, "SIZE",
             .help = "exit 4 if the shallow size grew by more than SIZE, such as 10M or 5%"},
            {"count-budget", OPTION_COUNT, "N",
             .help = "exit 4 if the object count grew by more than N"},
            {0},
        },
    .default_limit = 25,
    .run = run,
};
