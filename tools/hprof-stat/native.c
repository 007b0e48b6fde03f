/* hprof-stat native shows the memory outside the heap. */
#include "hprof-stat/commands.h"

struct listing {
    struct call *call;
    const struct hprof_process_summary *process;
    bool has_categories, has_totals;
    uint64_t buffers;
};

static void add_total(struct output *output, const char *name, const char *kind, uint64_t reserved,
                      uint64_t committed)
{
    if (reserved != HPROF_ABSENT || committed != HPROF_ABSENT)
        OUTPUT_ROW(output, cell_marked(cell_text(name), true), cell_bytes(reserved),
                   cell_bytes(committed), cell_absent(), cell_absent(), cell_text(kind));
}

/* The totals follow the categories and precede the buffers, which they do not include. */
static void add_totals_once(struct listing *listing)
{
    const struct hprof_process_summary *process = listing->process;
    struct output *output = listing->call->output;
    if (listing->has_totals)
        return;
    listing->has_totals = true;
    add_total(output, "Total", "total", process->reserved, process->committed);
    add_total(output, "Unaccounted", "process", HPROF_ABSENT, process->unaccounted);
    add_total(output, "Resident", "process", HPROF_ABSENT, process->resident);
    add_total(output, "Limit", "process", process->limit, HPROF_ABSENT);
}

static bool add_row(void *context, const struct hprof_native_row *row)
{
    struct listing *listing = context;
    bool is_category = row->kind == HPROF_NATIVE_CATEGORY;
    listing->has_categories |= is_category;
    if (!is_category) {
        add_totals_once(listing);
        listing->buffers += row->buffers;
    }
    return OUTPUT_ROW(listing->call->output, cell_text(row->name), cell_bytes(row->reserved),
                      cell_bytes(row->committed), cell_bytes(row->peak), cell_count(row->buffers),
                      cell_text(is_category ? "tracked" : "buffers"));
}

static void add_notes(const struct listing *listing)
{
    const struct hprof_process_summary *process = listing->process;
    struct output *output = listing->call->output;
    if (!listing->has_categories)
        output_note(output,
                    "%s. Start the JVM with -XX:NativeMemoryTracking=summary, and take the dump "
                    "with `hprof-dump capture PID -o FILE`.",
                    process->untracked ? "Native memory tracking was off"
                                       : "This dump has no native memory tracking");
    else if (listing->buffers)
        output_note(output, "Buffers are not added to the total: the JVM tracks direct ones under "
                            "Other (JDK 8: Internal), and mapped ones not at all.");
    if (process->resident != HPROF_ABSENT && process->committed != HPROF_ABSENT &&
        process->unaccounted == HPROF_ABSENT)
        output_note(output,
                    "More memory is committed than resident, so some of it was never touched or is "
                    "swapped out. The amount of untracked memory therefore cannot be estimated.");
    if (process->redacted && listing->buffers)
        output_note(output, "The dump is redacted, so the sizes of its buffers are unknown.");
}

static bool add_owner(void *context, const struct hprof_buffer_owner *owner)
{
    struct call *call = context;
    const struct hprof_object *largest = owner->largest;
    const char *unreachable = output_is_text(call->output) ? "(unreachable)" : NULL;
    return OUTPUT_ROW(call->output, cell_text(owner->pool->name),
                      largest ? cell_class_of(call, largest) : cell_text("(unreachable)"),
                      cell_count(largest ? owner->owners : HPROF_ABSENT),
                      cell_count(owner->buffers), cell_bytes(owner->bytes),
                      cell_id(largest ? largest->id : HPROF_ABSENT),
                      cell_text(owner->owner ? owner->owner : unreachable));
}

static enum exit_status list_owners(struct call *call, struct hprof_heap *heap)
{
    static const struct column columns[] = {
        {.name = "category"},
        {"class", .audience = ONLY_MACHINE},
        {"owners", .audience = ONLY_MACHINE},
        {.name = "buffers"},
        {.name = "bytes"},
        {"id", .title = "largest"},
        {.name = "owner"},
    };
    output_table(call->output, &(struct table){.name = "owners",
                                               .title = "Who keeps the buffers alive",
                                               .limit = call->limit,
                                               COLUMNS(columns)});
    return call_check(heap, hprof_heap_buffer_owners(heap, add_owner, call));
}

static enum exit_status run(struct call *call)
{
    static const struct column columns[] = {
        {.name = "category"}, {.name = "reserved"}, {.name = "committed"},
        {.name = "peak"},     {.name = "buffers"},  {.name = "kind", .audience = ONLY_MACHINE},
    };
    struct listing listing = {.call = call};
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    if (call_check(heap, hprof_heap_process(heap, &listing.process)))
        return EXIT_FAILED;
    output_table(call->output, &(struct table){.name = "native", COLUMNS(columns)});
    if (call_check(heap, hprof_heap_native(heap, add_row, &listing)))
        return EXIT_FAILED;
    add_totals_once(&listing);
    add_notes(&listing);
    call_hint(call, "to see the runtime's counters", "counters", NULL);
    return list_owners(call, heap);
}

const struct command native_command = {
    .name = "native",
    .operands = "FILE",
    .summary = "show the native memory and buffers outside the heap",
    .details = "Lists the JVM's native memory by category if `hprof-dump capture` recorded it, and "
               "the part of the resident size that no category accounts for. In any dump, it also "
               "finds the direct and mapped buffers, the memory segments, and their owners.",
    .example = "native app.hprof",
    .second_example = "native app.hprof --format json",
    .uses = USES_TABLES | USES_HEAP,
    .default_limit = 10,
    .run = run,
};
