/* hprof-stat verify lists a dump's defects, including those that only trouble other tools. */
#include "common/advice.h"
#include "hprof-stat/commands.h"
#include "hprof-stat/defects.h"

struct listing {
    struct output *output;
    bool has_problems;
};

static bool list_defect(void *context, const struct hprof_defect *defect)
{
    struct listing *listing = context;
    listing->has_problems |= defect->severity != HPROF_SEVERITY_NOTE;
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
                    listing.has_problems ? "" : ", and nothing is known to trouble other tools");
    if (listing.has_problems)
        output_line(call->output, "%s", advice_for_defects());
    call_hint(call, "to see who holds the memory", "leaks", NULL);
    return EXIT_DONE;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "FILE",
    .summary = "check that the dump is whole and readable by other tools",
    .details = "Lists each defect with its offset in the uncompressed file. Damage means that data "
               "is lost, and gives exit status 3. A warning marks something unusual, or something "
               "that Eclipse MAT or VisualVM may reject. A note describes something normal.",
    .example = "verify app.hprof",
    .second_example = "verify app.hprof.gz --format json",
    .uses = USES_TABLES | USES_HEAP,
    .default_limit = 50,
    .lists_defects = true,
    .run = run,
};
