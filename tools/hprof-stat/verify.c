/* hprof-stat verify: what is wrong with a dump, and what other tools would stumble over. */
#include "common/advice.h"
#include "hprof-stat/commands.h"

struct listing {
    struct output *output;
    bool mendable;
};

void begin_defects(struct call *call, const char *title)
{
    static const struct column columns[] = {
        {.name = "offset"}, {.name = "severity"}, {"message", .wrap = true}};
    output_table(
        call->output,
        &(struct table){.name = "defects", .title = title, COLUMNS(columns), .limit = call->limit});
}

bool add_defect(void *output, const struct hprof_defect *defect)
{
    static const char *const severities[] = {"note", "warning", "damage"};
    return OUTPUT_ROW(output, cell_count(defect->offset),
                      cell_marked(cell_text(severities[defect->severity]),
                                  defect->severity == HPROF_SEVERITY_DAMAGE),
                      cell_text(defect->message));
}

static bool list_defect(void *context, const struct hprof_defect *defect)
{
    struct listing *listing = context;
    listing->mendable |= defect->severity != HPROF_SEVERITY_NOTE;
    return add_defect(listing->output, defect);
}

static enum exit_status run(struct call *call)
{
    struct hprof_heap *heap = call_heap(call, 0);
    struct listing listing = {call->output, false};
    if (!heap)
        return EXIT_FAILED;
    begin_defects(call, NULL);
    if (call_check(heap, hprof_heap_verify(heap, list_defect, &listing)))
        return EXIT_FAILED;
    if (!hprof_heap_summary(heap)->damaged)
        output_line(call->output, "The dump is whole%s.",
                    listing.mendable ? "" : ", and nothing is known to trouble other tools");
    if (listing.mendable)
        output_line(call->output, "%s", advice_for_defects());
    call_hint(call, "to see who holds the memory", "leaks", NULL);
    return EXIT_DONE;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "FILE",
    .summary = "whether the dump is whole, and other tools will read it",
    .details = "Lists each defect with its offset in the uncompressed file. Damage means that "
               "something is lost, and exit status 3. A warning is something odd, or trouble for "
               "Eclipse MAT or VisualVM. A note is normal.",
    .example = "verify app.hprof",
    .uses = USES_TABLES | USES_HEAP,
    .default_limit = 50,
    .lists_defects = true,
    .run = run,
};
