/* hprof-stat threads lists the threads, their stacks, and the objects that each frame holds. */
#include <fnmatch.h>

#include "hprof-stat/commands.h"
#include "hprof-stat/thread_groups.h"
#include "hprof-stat/thread_stack.h"

struct listing {
    struct call *call;
    struct hprof_heap *heap;
    uint64_t id;         /* The id of the one thread to show, or 0. */
    const char *pattern; /* The value of --name, or NULL. */
    hprof_thread_fn *add;
    uint64_t matched, last_detailed;
    uint64_t hint_id;
    bool adds_details;
    struct stack_gaps gaps;
    bool by_stack;
    bool folds; /* Threads with equal stacks share one row. */
    struct thread_groups groups;
    size_t next_group; /* This is the group whose stack is described next. */
};

static uint64_t retained_by(const struct hprof_object *object)
{
    return object ? object->retained : HPROF_ABSENT;
}

/* ---- The table of threads ---- */

static const struct column thread_columns[] = {
    {.name = "id"},
    {"name", .last = true},
    {"retained", .total = true},
    {.name = "state"},
    {.name = "frames"},
    {"out_of_memory", .audience = ONLY_MACHINE},
    {"virtual", .audience = ONLY_MACHINE},
    {"daemon", .audience = ONLY_MACHINE},
    {"priority", .audience = ONLY_MACHINE},
    {"class", .audience = ONLY_MACHINE},
    {"serial", .audience = ONLY_MACHINE},
};

static bool add_thread(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    return OUTPUT_ROW(listing->call->output, cell_id(id_of(thread->object)),
                      cell_text(thread->name), cell_bytes(retained_by(thread->object)),
                      cell_text(thread->state), cell_count(thread->frame_count),
                      cell_flag(thread->out_of_memory), cell_flag(thread->is_virtual),
                      thread->daemon == HPROF_ABSENT ? cell_absent() : cell_flag(thread->daemon),
                      cell_integer_or_absent(thread->priority),
                      cell_text(thread->object ? thread->object->cls->name : NULL),
                      cell_integer_or_absent(thread->serial));
}

/* ---- Groups of threads ---- */

/* Text shows this table in place of the one above. */
static const struct column group_columns[] = {
    {.name = "id"},    {"threads", .total = true}, {"retained", .total = true},
    {.name = "state"}, {.name = "frames"},         {"notes", .title = ""},
    {.name = "name"},
};

static const struct column stack_columns[] = {
    {"count", .total = true},
    {"retained", .total = true},
    {.name = "name"},
    {.name = "frame"},
    {"id", .audience = ONLY_MACHINE},
    {"state", .audience = ONLY_MACHINE},
    {"virtual", .audience = ONLY_MACHINE},
};

static struct cell cell_unless_empty(struct buffer *text)
{
    return cell_text(text->length ? buffer_text(text) : NULL);
}

static void add_group(struct output *output, struct thread_group *group)
{
    bool oom = group->out_of_memory;
    const char *notes = oom                  ? "out of memory"
                        : group->is_virtual  ? "virtual"
                        : group->daemon == 1 ? "daemon"
                                             : NULL;
    OUTPUT_ROW(output, cell_id(group->id), cell_count(group->count), cell_bytes(group->retained),
               cell_unless_empty(&group->state), cell_count(group->frame_count),
               cell_marked(cell_text(notes), oom),
               cell_marked(cell_text(shown_name(thread_group_name(group))), oom));
}

static void add_stack(struct output *output, struct thread_group *group)
{
    const char *name = thread_group_name(group);
    OUTPUT_ROW(output, cell_count(group->count), cell_bytes(group->retained),
               cell_text(output_is_text(output) ? shown_name(name) : name),
               cell_unless_empty(&group->frame), cell_id(group->id),
               cell_unless_empty(&group->state), cell_flag(group->is_virtual));
}

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static uint64_t known_bytes(uint64_t bytes)
{
    return bytes == HPROF_ABSENT ? 0 : bytes;
}

static int compare_firsts(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    return order(a->first, b->first);
}

static int compare_sizes(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    int result = order(b->out_of_memory, a->out_of_memory);
    result = result ? result : order(known_bytes(b->retained), known_bytes(a->retained));
    return result ? result : compare_firsts(a, b);
}

static int compare_counts(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    int result = order(b->count, a->count);
    return result ? result : compare_sizes(a, b);
}

static bool collect_thread(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    thread_groups_add(&listing->groups, thread, listing->folds);
    return true;
}

/* The groups are in the order in which their first threads arrive here. */
static bool describe_stack_of_group(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    struct thread_group *group = thread_group_at(&listing->groups, listing->next_group);
    if (group->first + 1 != listing->matched)
        return true;
    if (group->is_listed)
        describe_stack(listing->call, thread, group->count - 1, &group->stack);
    return ++listing->next_group < listing->groups.count;
}

/* ---- The command ---- */

static bool has_name(const struct hprof_thread *thread, const char *pattern)
{
    /* A name such as "worker[3]" does not match itself as a pattern, so it is also compared. */
    return thread->name &&
           (!strcmp(pattern, thread->name) || !fnmatch(pattern, thread->name, FNM_CASEFOLD));
}

static bool filter(void *context, const struct hprof_thread *thread)
{
    struct listing *listing = context;
    if (listing->id && id_of(thread->object) != listing->id)
        return true;
    if (listing->pattern && !has_name(thread, listing->pattern))
        return true;
    uint64_t limit = listing->call->limit;
    bool detailed = listing->matched++ < limit || !limit || thread->out_of_memory;
    if (listing->adds_details) {
        if (detailed && !listing->add(listing->call->output, thread))
            return false;
        return listing->matched < listing->last_detailed;
    }
    if (detailed)
        listing->last_detailed = listing->matched;
    if (thread->object && !listing->hint_id)
        listing->hint_id = thread->object->id;
    find_stack_gaps(&listing->gaps, thread);
    return listing->add(listing, thread);
}

static enum hprof_status each_thread(struct listing *listing, hprof_thread_fn *add)
{
    struct hprof_query query = call_query(listing->call);
    query.limit = 0;
    query.no_values = add == add_thread || add == collect_thread || add == add_thread_frames;
    listing->add = add;
    listing->matched = 0;
    return hprof_heap_threads(listing->heap, &query, filter, listing);
}

/* These tables cover the threads within the limit, and always the one that ran out of memory. */
static enum hprof_status list_details(struct listing *listing)
{
    static const struct {
        const struct table *table;
        hprof_thread_fn *add;
    } details[] = {
        {&frames_table, add_thread_frames},
        {&stack_objects_table, add_thread_objects},
        {&thread_locals_table, add_thread_locals},
    };
    enum hprof_status status = HPROF_OK;
    listing->adds_details = true;
    for (size_t i = 0; !status && i < COUNT_OF(details); i++) {
        output_table(listing->call->output, details[i].table);
        if (output_shows_table(listing->call->output))
            status = each_thread(listing, details[i].add);
    }
    return status;
}

static void sort_as_listed(struct listing *listing)
{
    thread_groups_sort(&listing->groups, listing->by_stack ? compare_counts : compare_sizes);
}

/* The threads arrive in another order than the groups have, so their stacks are collected first. */
static enum hprof_status print_stacks(struct listing *listing)
{
    if (!listing->groups.count)
        return HPROF_OK;
    thread_groups_sort(&listing->groups, compare_firsts);
    enum hprof_status status = each_thread(listing, describe_stack_of_group);
    sort_as_listed(listing);
    for (size_t i = 0; !status && i < listing->groups.count; i++)
        print_stack(listing->call->output, &thread_group_at(&listing->groups, i)->stack);
    return status;
}

static void list_groups(struct listing *listing)
{
    struct call *call = listing->call;
    sort_as_listed(listing);
    for (size_t i = 0; i < listing->groups.count; i++) {
        struct thread_group *group = thread_group_at(&listing->groups, i);
        group->is_listed = !call->limit || i < call->limit || group->out_of_memory;
        if (listing->by_stack)
            add_stack(call->output, group);
        else
            add_group(call->output, group);
    }
    if (listing->groups.count && thread_group_at(&listing->groups, 0)->id != HPROF_ABSENT)
        listing->hint_id = thread_group_at(&listing->groups, 0)->id;
}

static enum hprof_status list_threads(struct listing *listing, bool narrowed)
{
    struct output *output = listing->call->output;
    struct table table = {"threads", COLUMNS(thread_columns)};
    if (listing->by_stack)
        table = (struct table){"stacks", COLUMNS(stack_columns)};
    else if (output_is_text(output))
        table = (struct table){COLUMNS(group_columns)};
    table.empty = narrowed ? NULL : "No threads.";
    table.limit = listing->call->limit;
    output_table(output, &table);
    if (table.columns == thread_columns)
        return each_thread(listing, add_thread);
    enum hprof_status status = each_thread(listing, collect_thread);
    if (!status)
        list_groups(listing);
    return status;
}

static enum exit_status run(struct call *call)
{
    struct listing listing = {.call = call, .pattern = option_text(call, "name")};
    if (call->operands[1] && !call_id(call, 1, &listing.id))
        return EXIT_USAGE;
    listing.heap = call_heap(call, 0);
    if (!listing.heap)
        return EXIT_FAILED;
    bool narrowed = call->operands[1] || listing.pattern;
    listing.by_stack = listing.groups.joins_stackless = option_given(call, "by");
    listing.folds = listing.by_stack || call->limit;
    enum hprof_status status = list_threads(&listing, narrowed);
    if (!status && narrowed && !listing.matched)
        return fail("no thread matches '%s'; leave it out to list all threads",
                    listing.pattern ? listing.pattern : call->operands[1]);
    if (!status && output_is_text(call->output))
        status = print_stacks(&listing);
    else if (!status && !listing.by_stack)
        status = list_details(&listing);
    thread_groups_free(&listing.groups);
    note_stack_gaps(call->output, listing.heap, &listing.gaps);
    if (listing.hint_id)
        call_hint(call, "to see what the first thread holds", "tree",
                  format_cell(cell_id(listing.hint_id)).text, NULL);
    else
        call_hint(call, "to see who holds the memory", "tree", NULL);
    return call_check(listing.heap, status);
}

const struct command threads_command = {
    .name = "threads",
    .operands = "FILE [ID]",
    .summary = "list the threads, their stacks and what they hold",
    .details = "Lists the live threads, including virtual ones, by retained size. Their stacks "
               "follow, with the objects that each frame holds and the thread locals. Text shows "
               "threads with equal stacks together, and begins with the thread "
               "that ran out of memory. ID selects one thread by the id of its object.",
    .example = "threads app.hprof --name 'http-*'",
    .second_example = "threads app.hprof --format json",
    .uses = USES_TABLES | USES_CLASS | USES_HEAP,
    .options =
        (const struct option_spec[]){
            {"by", OPTION_CHOICE, "stack", .help = "list the stacks, with the most threads first"},
            {"name", OPTION_TEXT, "GLOB", .help = "show only the threads whose name matches"},
            {0},
        },
    .default_limit = 25,
    .run = run,
};
