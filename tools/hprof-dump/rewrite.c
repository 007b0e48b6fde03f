/* hprof-dump rewrite: any dump again, with real sizes and sound framing. */
#include "hprof-dump/rewrite/rewrite.h"
#include "hprof-dump/commands.h"

static enum exit_status run(struct call *call)
{
    struct rewrite_settings settings = rewrite_settings_of(call);
    settings.android = option_given(call, "android");
    struct output_file output;
    if (!rewrite_open_output(call, &output))
        return EXIT_FAILED;
    struct hprof_heap *heap = call_heap(call, 0);
    bool done = heap && rewrite_dump(heap, &settings, &output) && output_file_publish(&output);
    output_file_discard(&output);
    return done ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec options[] = {
    REWRITE_OPTIONS,
    {"android", OPTION_FLAG, .help = "keep Android's heaps and kinds of root, for Android's tools"},
    {0},
};

const struct command rewrite_command = {
    .name = "rewrite",
    .operands = "IN",
    .summary = "Write a dump again: real sizes, repair, redaction, gzip",
    .details = "Whatever wrote IN, and however it is damaged, OUT is a plain HPROF file that other "
               "tools open. A note of any damage goes with it. OUT is compressed where it ends in "
               ".gz, and - is standard output.",
    .example = "rewrite app.hprof --redact -o shareable.hprof.gz",
    .uses = USES_READER | USES_SCAN | USES_OUTPUT,
    .options = options,
    .run = run,
};
