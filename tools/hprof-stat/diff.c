/* hprof-stat diff shows what grew between dumps, by class or by owner. */
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/session.h"
#include "hprof-stat/commands.h"
#include "hprof-stat/growth.h"

/* These are the choices of --by. */
enum grouping {
    BY_CLASS,
    BY_OWNER
};

struct diff {
    struct call *call;
    struct hprof_heap *before, *after;
    struct hprof_class_change total;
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
    if (row->is_clock && output_is_text(output))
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
        add_native(diff->call->output,
                   &(struct hprof_figure_change){"Resident size", "bytes", true, true,
                                                 (int64_t)before->resident,
                                                 (int64_t)after->resident, .is_clock = false});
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

static uint64_t allowed_bytes(struct budget budget, uint64_t old_total)
{
    double allowed = (double)old_total * budget.percent / 100;
    return budget.percent >= 0 && allowed < (double)INT64_MAX ? (uint64_t)allowed : budget.bytes;
}

static bool is_over_budget(const struct diff *diff, struct budget budget)
{
    const struct hprof_class_change *total = &diff->total;
    bool bytes =
        exceeds("the shallow size", cell_bytes(total->shallow_after - total->shallow_before),
                cell_bytes(allowed_bytes(budget, total->shallow_before)));
    bool count =
        exceeds("the number of objects", cell_count(total->count_after - total->count_before),
                cell_count(option_number(diff->call, "count-budget", HPROF_ABSENT)));
    return bytes || count;
}

static bool is_any_owner_over_budget(const struct call *call, const struct growth *growth,
                                     struct budget budget)
{
    struct cell bytes = cell_bytes(allowed_bytes(budget, growth->summary->dumps[0].bytes));
    struct cell count = cell_count(option_number(call, "count-budget", HPROF_ABSENT));
    struct buffer objects = {0};
    bool is_over = false;
    const struct hprof_owner_growth *owner;
    for (size_t rank = 0; (owner = hprof_series_owner(growth->series, rank)); rank++) {
        objects.length = 0;
        buffer_printf(&objects, "the number of objects of %s", owner->name);
        is_over |= exceeds(owner->name, cell_bytes((uint64_t)owner->bytes_delta), bytes);
        is_over |= exceeds(buffer_text(&objects), cell_count((uint64_t)owner->count_delta), count);
    }
    buffer_free(&objects);
    return is_over;
}

static void hint_at_owner(struct call *call, const struct growth *growth)
{
    const struct hprof_series_summary *summary = growth->summary;
    const struct hprof_owner_growth *first = hprof_series_owner(growth->series, 0);
    /* A hint names the last operand, so an id is of use only if that is the newest dump. */
    bool has_ids = summary->dumps[summary->dump_count - 1].position == summary->dump_count - 1;
    if (summary->suspects && has_ids && first->id != HPROF_ABSENT)
        call_hint(call, "to see what the first owner holds", "show",
                  format_cell(cell_id(first->id)).text, NULL);
    else
        call_hint(call, "to see who holds the memory", "owners", NULL);
}

static bool stop_at_class(void *context, const struct hprof_class *cls)
{
    (void)context, (void)cls;
    return false;
}

/* Only the last dump is still open, so a glob that found nothing in any dump is checked there. */
static enum exit_status check_glob(struct call *call, const struct growth *growth)
{
    const struct hprof_series_summary *summary = growth->summary;
    for (size_t i = 0; i < summary->dump_count; i++)
        if (summary->dumps[i].bytes)
            return EXIT_DONE;
    struct hprof_heap *heap = call_heap(call, call_operand_count(call) - 1);
    struct hprof_query query = call_query(call);
    return call_check(heap, hprof_heap_classes(heap, &query, stop_at_class, NULL));
}

static enum exit_status diff_owners(struct call *call, struct growth *growth, struct budget budget)
{
    if (option_given(call, "retained"))
        return fail_usage("--retained applies to classes, so it cannot be used with --by owner");
    if (!growth_read(growth, call, option_given(call, "no-values")))
        return EXIT_FAILED;
    if (check_glob(call, growth))
        return EXIT_FAILED;
    growth_warn(growth, call, call->output);
    growth_list(growth, call->output, call->limit, option_given(call, "all"));
    hint_at_owner(call, growth);
    return is_any_owner_over_budget(call, growth, budget) ? EXIT_OVER_BUDGET : EXIT_DONE;
}

static void name_owners(struct call *call, const struct growth *growth)
{
    growth_list_briefly(growth, call->output);
    growth_warn(growth, call, call->output);
    const struct hprof_owner_growth *first = hprof_series_owner(growth->series, 0);
    if (!first || first->trend >= HPROF_TREND_STEADY) {
        call_hint(call, "to see who holds the memory", "owners", NULL);
        return;
    }
    const char *glob = option_text(call, "class");
    struct buffer purpose = {0};
    buffer_printf(&purpose, "to see what %s gained", first->name);
    call_hint_again(call, buffer_text(&purpose),
                    WORDS("--by", "owner", glob ? "--class" : NULL, glob));
    buffer_free(&purpose);
}

static enum exit_status compare_ends(struct diff *diff)
{
    struct call *call = diff->call;
    /* Two dumps are open at once, so each gets half of a budget that the user has set. */
    uint64_t *memory = &call->session->options.memory;
    *memory -= *memory / 2;
    diff->before = call_heap(call, 0);
    if (!diff->before)
        return EXIT_FAILED;
    diff->after = call_heap(call, call_operand_count(call) - 1);
    if (!diff->after)
        return EXIT_FAILED;
    enum hprof_status status = list_classes(diff);
    if (!status && !option_given(call, "class"))
        status = list_metrics(diff);
    if (!status)
        note_layouts(diff);
    return call_check(diff->after, status);
}

static enum exit_status diff_classes(struct call *call, struct growth *growth, struct budget budget)
{
    struct diff diff = {.call = call};
    if (compare_ends(&diff))
        return EXIT_FAILED;
    bool is_over = is_over_budget(&diff, budget);
    /* Owners need the object graph, which CSV and JSON can do without. */
    if (!is_over && !output_is_text(call->output))
        return EXIT_DONE;
    if (!growth_read(growth, call, option_given(call, "no-values")))
        return EXIT_FAILED;
    name_owners(call, growth);
    const struct hprof_owner_growth *largest = growth_largest(growth);
    if (is_over && largest)
        inform("the owner that grew most is %s, by %s", largest->name,
               format_cell(cell_bytes((uint64_t)largest->bytes_delta)).text);
    return is_over ? EXIT_OVER_BUDGET : EXIT_DONE;
}

static enum exit_status run(struct call *call)
{
    struct budget budget;
    if (!parse_budget(option_text(call, "budget"), &budget))
        return fail_usage("--budget takes a size such as 10M or a percentage such as 5%%, not '%s'",
                          option_text(call, "budget"));
    if (growth_check_operands(call))
        return EXIT_USAGE;
    struct growth growth = {0};
    bool by_owner = option_number(call, "by", BY_CLASS) == BY_OWNER;
    enum exit_status status = (by_owner ? diff_owners : diff_classes)(call, &growth, budget);
    growth_close(&growth);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW [LATER...]",
    .summary = "show what grew between dumps, by class or by owner",
    .details =
        "Lists the classes that changed from the first dump to the last, with the largest growth "
        "first, and then native memory, counters and the owners that grew most. With --by owner it "
        "shows what each owner gained, and three or more dumps tell a leak from a cache that "
        "levels off. Names are matched without the numbers and addresses of lambdas and other "
        "generated classes. A budget limits the net growth of all classes, or with --by owner that "
        "of each owner. If it is exceeded, the exit status is 4.",
    .example = "diff monday.hprof friday.hprof --budget 10M",
    .second_example = "diff monday.hprof friday.hprof --by owner",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"by", OPTION_CHOICE, "class|owner", .help = "what to compare (default: class)"},
            {"all", OPTION_FLAG, .help = "with --by owner, also list owners that hardly changed"},
            {"no-values", OPTION_FLAG, .help = "leave out keys, which may be secrets"},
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
