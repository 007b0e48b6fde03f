/* hprof-dump rewrite writes any dump again, with real sizes and without broken records. */
#include "hprof-dump/commands.h"
#include "hprof-dump/new_dump.h"

static enum exit_status run(struct call *call)
{
    struct hprof_rewrite_options settings = new_dump_options(call);
    settings.android = option_given(call, "android");
    struct output_file output;
    if (!new_dump_open(call, option_text(call, "output"), &output))
        return EXIT_FAILED;
    struct hprof_heap *heap = call_heap(call, 0);
    bool done = heap && new_dump_write(heap, &settings, &output);
    output_file_discard(&output);
    return done ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec options[] = {
    NEW_DUMP_OPTIONS,
    {"android", OPTION_FLAG, .help = "keep Android's heaps and kinds of root, for Android's tools"},
    {0},
};

const struct command rewrite_command = {
    .name = "rewrite",
    .operands = "IN",
    .summary = "Write a dump again: real sizes, repair, redaction, gzip",
    .details = "OUT is a standard HPROF file that other tools can open, even if IN is damaged. It "
               "records any such damage. OUT is compressed if its name ends in .gz, and - means "
               "standard output.",
    .example = "rewrite app.hprof --redact -o shareable.hprof.gz",
    .second_example = "rewrite truncated.hprof -o repaired.hprof",
    .uses = USES_READER | USES_SCAN | USES_OUTPUT,
    .options = options,
    .run = run,
};
