#include "hprof-stat/growth.h"

#include <stdio.h>

#include "common/output_file.h"

#define BRIEF_ROWS 5
#define DESCRIBED_SUSPECTS 3
#define MS_PER_SECOND 1000

enum exit_status growth_check_operands(const struct call *call)
{
    unsigned streams = 0;
    for (unsigned i = 0; call->operands[i]; i++)
        streams += !strcmp(call->operands[i], "-");
    if (streams > 1)
        return fail_usage("only one of the dumps can come from standard input");
    return EXIT_DONE;
}

bool growth_read(struct growth *growth, struct call *call, bool no_values)
{
    struct hprof_error error = {0};
    growth->series = hprof_series_open(&error);
    if (!growth->series)
        return report_failure("%s", error.message);
    struct hprof_query query = call_query(call);
    query.no_values = no_values;
    for (unsigned i = 0; call->operands[i]; i++) {
        if (i)
            call_close_heap(call, i - 1);
        struct hprof_heap *heap = call_heap(call, i);
        if (!heap || call_check(heap, hprof_series_add(growth->series, heap, &query)))
            return false;
    }
    if (hprof_series_compare(growth->series, &growth->summary, &error))
        return report_failure("%s", error.message);
    return true;
}

void growth_close(struct growth *growth)
{
    hprof_series_close(growth->series);
}

const struct hprof_owner_growth *growth_largest(const struct growth *growth)
{
    const struct hprof_owner_growth *largest = NULL, *owner;
    for (size_t rank = 0; (owner = hprof_series_owner(growth->series, rank)); rank++)
        if (owner->bytes_delta > (largest ? largest->bytes_delta : 0))
            largest = owner;
    return largest;
}

static struct cell_string format_duration(double seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && seconds < 2 * units[unit].seconds)
        unit++;
    struct cell_string result;
    snprintf(result.text, sizeof result.text, "%.1f %s", seconds / units[unit].seconds,
             units[unit].name);
    return result;
}

/* ---- Warnings ---- */

static const struct hprof_series_dump *dump_at(const struct growth *growth, size_t position)
{
    const struct hprof_series_dump *dump = growth->summary->dumps;
    while (dump->position != position)
        dump++;
    return dump;
}

static void note_restarts(const struct growth *growth, struct call *call, struct output *output)
{
    const struct hprof_series_dump *dumps = growth->summary->dumps;
    size_t count = growth->summary->dump_count;
    for (size_t i = 1; count > 2 && i < count; i++)
        if (dumps[i].follows_restart && !dumps[i].mismatch && !dumps[i - 1].mismatch)
            output_note(output,
                        "The program was restarted between %s and %s. An owner that this emptied "
                        "shows what it gained within one run.",
                        file_name(call->operands[dumps[i - 1].position]),
                        file_name(call->operands[dumps[i].position]));
}

void growth_warn(const struct growth *growth, struct call *call, struct output *output)
{
    size_t count = growth->summary->dump_count;
    const char *first = file_name(call->operands[0]);
    for (size_t i = 1; i < count; i++) {
        const struct hprof_series_dump *dump = dump_at(growth, i);
        const char *name = file_name(call->operands[i]);
        uint64_t lead_ms = dump_at(growth, i - 1)->time_ms - dump->time_ms;
        if (dump->is_out_of_order)
            output_note(output, "Warning: the dumps are out of order: %s is %s older than %s. %s",
                        name, format_duration((double)lead_ms / MS_PER_SECOND).text,
                        file_name(call->operands[i - 1]),
                        count > 2 ? "Owners are compared in the order of the timestamps."
                                  : "What grew over time therefore seems to shrink.");
        if (dump->mismatch == HPROF_MISMATCH_PROGRAM)
            output_note(output,
                        "Warning: the dumps seem to be of different programs: %s ran %s, and %s "
                        "ran %s.",
                        first, dump_at(growth, 0)->program, name, dump->program);
        else if (dump->mismatch)
            output_note(output,
                        "Warning: the dumps seem to be of different programs: %s and %s share few "
                        "classes outside the JDK.",
                        first, name);
    }
    note_restarts(growth, call, output);
}

/* ---- Tables ---- */

static struct cell entries_delta(const struct hprof_owner_growth *owner)
{
    if (owner->entries_before == HPROF_ABSENT || owner->entries_after == HPROF_ABSENT)
        return cell_absent();
    return cell_count_delta((int64_t)(owner->entries_after - owner->entries_before));
}

static void list_owners(const struct growth *growth, struct output *output, uint64_t limit,
                        bool all)
{
    size_t last = growth->summary->dump_count - 1;
    const struct column columns[] = {
        {"owner", .last = true},
        {"bytes_delta", .title = "bytes"},
        {"entries_delta", .title = "entries"},
        {"path", .audience = ONLY_MACHINE},
        {"trend", .audience = last > 1 ? EVERYWHERE : ONLY_MACHINE},
        {"suspect", .audience = ONLY_MACHINE},
        {"count_delta", .audience = ONLY_MACHINE},
        {"bytes_old", .audience = ONLY_MACHINE},
        {"bytes_new", .title = "bytes now"},
        {"entries_old", .audience = ONLY_MACHINE},
        {"entries_new", .title = "entries now"},
        {"bytes_per_hour", .audience = ONLY_MACHINE},
        {"seconds_until_full", .audience = ONLY_MACHINE},
        {"id", .audience = ONLY_MACHINE},
    };
    output_table(output, &(struct table){.name = "growth", COLUMNS(columns), .limit = limit});
    const struct hprof_owner_growth *owner;
    for (size_t rank = 0; (owner = hprof_series_owner(growth->series, rank)); rank++)
        if (all || owner->trend != HPROF_TREND_STEADY)
            OUTPUT_ROW(
                output, cell_marked(cell_text(owner->name), owner->is_suspect),
                cell_bytes_delta(owner->bytes_delta), entries_delta(owner), cell_text(owner->path),
                cell_text(hprof_trend_name(owner->trend)), cell_flag(owner->is_suspect),
                cell_count_delta(owner->count_delta), cell_bytes(owner->bytes[owner->first_dump]),
                cell_bytes(owner->bytes[owner->last_dump]), cell_count(owner->entries_before),
                cell_count(owner->entries_after), cell_bytes(owner->bytes_per_hour),
                cell_count(owner->seconds_until_full), cell_id(owner->id));
}

typedef void owner_rows_fn(const struct growth *growth, struct output *output,
                           const struct hprof_owner_growth *owner);

static void add_contents(const struct growth *growth, struct output *output,
                         const struct hprof_owner_growth *owner)
{
    (void)growth;
    for (size_t i = 0; i < owner->content_count; i++)
        OUTPUT_ROW(output, cell_text(owner->name), cell_text(owner->contents[i].class_name),
                   cell_count_delta(owner->contents[i].count_delta),
                   cell_bytes_delta(owner->contents[i].bytes_delta));
}

static void add_keys(const struct growth *growth, struct output *output,
                     const struct hprof_owner_growth *owner)
{
    (void)growth;
    for (size_t i = 0; i < owner->new_key_count; i++)
        OUTPUT_ROW(output, cell_text(owner->name), cell_text(owner->new_keys[i]));
}

static void add_history(const struct growth *growth, struct output *output,
                        const struct hprof_owner_growth *owner)
{
    for (size_t i = 0; i < growth->summary->dump_count; i++)
        OUTPUT_ROW(output, cell_text(owner->name),
                   cell_count(growth->summary->dumps[i].position + 1), cell_bytes(owner->bytes[i]));
}

static void list_details(const struct growth *growth, struct output *output, uint64_t limit,
                         bool all)
{
    static const struct column contents[] = {
        {.name = "owner"}, {.name = "class"}, {.name = "count_delta"}, {.name = "bytes_delta"}};
    static const struct column keys[] = {{.name = "owner"}, {"key", .values = true}};
    static const struct column history[] = {{.name = "owner"}, {.name = "dump"}, {.name = "bytes"}};
    static const struct {
        struct table table;
        owner_rows_fn *add_rows;
    } details[] = {
        {{"contents", COLUMNS(contents), .audience = ONLY_MACHINE}, add_contents},
        {{"new_keys", COLUMNS(keys), .audience = ONLY_MACHINE}, add_keys},
        {{"history", COLUMNS(history), .audience = ONLY_MACHINE}, add_history},
    };
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        output_table(output, &details[i].table);
        const struct hprof_owner_growth *owner;
        uint64_t listed = 0;
        for (size_t rank = 0; (owner = hprof_series_owner(growth->series, rank)); rank++)
            if ((all || owner->trend != HPROF_TREND_STEADY) && (!limit || listed++ < limit))
                details[i].add_rows(growth, output, owner);
    }
}

static void list_dumps(const struct growth *growth, struct output *output)
{
    static const struct column columns[] = {
        {.name = "dump"}, {.name = "time_ms"}, {.name = "bytes"}};
    output_table(output, &(struct table){"dumps", COLUMNS(columns), .audience = ONLY_MACHINE});
    for (size_t i = 0; i < growth->summary->dump_count; i++) {
        const struct hprof_series_dump *dump = &growth->summary->dumps[i];
        OUTPUT_ROW(output, cell_count(dump->position + 1), cell_integer_or_absent(dump->time_ms),
                   cell_bytes(dump->bytes));
    }
}

/* ---- Text ---- */

static void describe_suspect(const struct hprof_owner_growth *owner, struct output *output)
{
    output_heading(output, "%s", owner->name);
    if (owner->path)
        output_line(output, "  Path:      %s", owner->path);
    if (owner->bytes_per_hour != HPROF_ABSENT)
        output_line(output, "  Rate:      %s an hour",
                    format_cell(cell_bytes(owner->bytes_per_hour)).text);
    for (size_t i = 0; i < owner->content_count; i++) {
        const struct hprof_content_growth *content = &owner->contents[i];
        output_line(output, "  %-10s %s in %s (%s objects)", i ? "" : "Gained:",
                    format_cell(cell_bytes((uint64_t)content->bytes_delta)).text,
                    content->class_name, format_cell(cell_count_delta(content->count_delta)).text);
    }
    for (size_t i = 0; i < owner->new_key_count; i++)
        output_line(output, "  %-10s %s", i ? "" : "New keys:", owner->new_keys[i]);
}

static void conclude(const struct hprof_series_summary *summary, struct output *output)
{
    if (!summary->suspects) {
        output_note(output, summary->dump_count > 2 ? "No owner keeps growing."
                                                    : "No owner grew by enough to matter.");
        return;
    }
    if (output_is_text(output))
        output_line(output, "%s", "");
    if (summary->seconds_until_full != HPROF_ABSENT)
        output_note(output, "At %s an hour, the heap reaches its limit of %s in %s.",
                    format_cell(cell_bytes(summary->bytes_per_hour)).text,
                    format_cell(cell_bytes(summary->heap_limit)).text,
                    format_duration((double)summary->seconds_until_full).text);
    if (summary->dump_count == 2 && output_is_text(output))
        output_note(output, "A third dump would show whether the growth goes on.");
}

void growth_list(const struct growth *growth, struct output *output, uint64_t limit, bool all)
{
    list_owners(growth, output, limit, all);
    list_details(growth, output, limit, all);
    list_dumps(growth, output);
    size_t described = limit && limit < DESCRIBED_SUSPECTS ? (size_t)limit : DESCRIBED_SUSPECTS;
    for (size_t rank = 0; rank < growth->summary->suspects && rank < described; rank++)
        describe_suspect(hprof_series_owner(growth->series, rank), output);
    conclude(growth->summary, output);
}

void growth_list_briefly(const struct growth *growth, struct output *output)
{
    static const struct column columns[] = {
        {"owner", .last = true}, {.name = "bytes"}, {.name = "entries"}};
    output_table(output, &(struct table){"growth", "Owners that grew most", COLUMNS(columns),
                                         .audience = ONLY_TEXT, .limit = BRIEF_ROWS});
    const struct hprof_owner_growth *owner;
    for (size_t rank = 0; (owner = hprof_series_owner(growth->series, rank)); rank++)
        if (owner->trend < HPROF_TREND_STEADY)
            OUTPUT_ROW(output, cell_text(owner->name), cell_bytes_delta(owner->bytes_delta),
                       entries_delta(owner));
}
