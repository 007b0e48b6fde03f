/* hprof-dump capture: has a running JVM dump its heap, and rewrites that with all else it tells. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/advice.h"
#include "common/parse.h"
#include "hprof-dump/capture/census.h"
#include "hprof-dump/capture/figures.h"
#include "hprof-dump/capture/staging.h"
#include "hprof-dump/commands.h"
#include "hprof-dump/parse/histogram.h"
#include "hprof-dump/refuse.h"
#include "hprof-dump/rewrite/rewrite.h"

#define DEFAULT_TIMEOUT 900

struct capture {
    const struct call *call;
    struct rewrite_settings settings;
    struct output_file output;
    struct patience patience;
    struct hotspot jvm;
    struct figures figures;
    struct staging staging;
    struct text histogram;
    bool raw_is_whole;
};

static bool prepare_staging(struct capture *capture)
{
    bool check = !option_given(capture->call, "no-space-check");
    uint64_t bytes = check ? figures_dump_size(&capture->figures) : 0;
    struct staging_needs needs = {
        .directory = option_text(capture->call, "staging"),
        .output = capture->output.path,
        .output_fd = capture->output.stream ? -1 : capture->output.fd,
        .raw_bytes = bytes,
        .part_bytes = figures_dump_has_parts(&capture->figures) ? bytes : 0,
        .output_bytes = capture->settings.gzip_level ? bytes / 3 : bytes,
        .memory_bytes = capture->figures.cgroup.headroom,
    };
    return staging_create(&capture->staging, &capture->jvm.process, &needs);
}

static bool explain_failed_dump(const struct capture *capture, struct span reply)
{
    struct span reason = {"", 0};
    for (struct span line; span_take_piece(&reply, '\n', &line);)
        if (span_trim(line).length && !span_starts(line, "Dumping heap to"))
            reason = span_trim(line);
    if (!reason.length)
        return refuse("JVM %d ended before its dump was complete", capture->jvm.process.pid);
    return refuse("JVM %d could not write its dump: %.*s", capture->jvm.process.pid,
                  SPAN_ARGUMENTS(reason));
}

static bool request_dump(struct capture *capture)
{
    const char *objects = option_given(capture->call, "all") ? "-all" : "-live";
    struct attach_request request = {"dumpheap", {capture->staging.path, objects}, "the dump"};
    struct text reply = {0};
    struct span rest;
    bool done = attach_ask(&capture->jvm, &capture->patience, &request, &reply) &&
                (span_find_line(text_span(&reply), "Heap dump file created", &rest) ||
                 explain_failed_dump(capture, text_span(&reply)));
    text_free(&reply);
    return done;
}

/* After the dump, so that every class in it is loaded; and with no second collection. */
static void request_histogram(struct capture *capture)
{
    struct attach_request request = {"inspectheap", {"-all"}, "its class histogram"};
    if (attach_ask(&capture->jvm, &capture->patience, &request, &capture->histogram) &&
        histogram_is_whole(text_span(&capture->histogram)))
        return;
    capture->histogram.length = 0;
    warning("the JVM gave no class histogram, so sizes are worked out from the dump alone");
}

static bool pause_and_dump(struct capture *capture)
{
    pid_t pid = capture->jvm.process.pid;
    if (patience_interrupted(&capture->patience))
        return refuse("interrupted; the JVM was not paused");
    inform("JVM %d will now pause while it %s its heap", pid,
           option_given(capture->call, "all") ? "dumps" : "collects garbage and dumps");
    double start = seconds_now();
    if (!request_dump(capture))
        return false;
    request_histogram(capture);
    inform("JVM %d was paused for at most %.2f s", pid, seconds_now() - start);
    return true;
}

static bool show_progress(void *context, const char *phase, uint64_t done, uint64_t total)
{
    const struct capture *capture = context;
    return progress_show(NULL, phase, done, total) && !patience_interrupted(&capture->patience);
}

static void annotate(void *context, struct hprof_writer *writer)
{
    const struct capture *capture = context;
    figures_write(&capture->figures, writer, capture->settings.redact);
}

static struct hprof_heap *open_raw(struct capture *capture)
{
    int fd = staging_open_dump(&capture->staging);
    if (fd < 0) {
        fail("cannot open the JVM's dump %s: %s", capture->staging.outer_path, strerror(errno));
        return NULL;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    struct hprof_heap_options options = *call_heap_options(capture->call);
    options.no_index = true;
    options.progress = show_progress;
    options.progress_context = capture;
    struct hprof_error error = {0};
    struct hprof_heap *heap = hprof_heap_open(path, &options, &error);
    close(fd);
    capture->raw_is_whole = true;
    if (!heap)
        fail("cannot read the JVM's dump: %s%s", error.message,
             advice_for_error(&error, QUERYING_HEAP, NULL));
    return heap;
}

static bool rewrite_raw(struct capture *capture)
{
    struct hprof_heap *heap = open_raw(capture);
    if (!heap)
        return false;
    struct id_table sizes = ID_TABLE_OF(struct exact_size);
    struct rewrite_settings settings = capture->settings;
    settings.exact_sizes = &sizes;
    settings.annotate = annotate;
    settings.progress = show_progress;
    settings.context = capture;
    bool done = !hprof_heap_summary(heap)->damaged ||
                refuse("the JVM reported success, but its dump is incomplete; `hprof-stat verify` "
                       "tells more");
    done = done && census_match(heap, text_span(&capture->histogram), &sizes) &&
           rewrite_dump(heap, &settings, &capture->output) && output_file_publish(&capture->output);
    id_table_free(&sizes);
    hprof_heap_close(heap);
    return done;
}

static void report_gaps(const struct figures *figures)
{
    if (!figures->perfdata.length)
        inform("the dump has no GC counters, as the JVM shares no hsperfdata file; "
               "-XX:-UsePerfData and -XX:+PerfDisableSharedMem turn that off");
    if (figures->tracking == HPROF_TRACKING_OFF)
        inform("native memory tracking is off; -XX:NativeMemoryTracking=summary turns it on");
}

static bool capture_from(struct capture *capture, pid_t pid)
{
    bool done = hotspot_open(&capture->jvm, pid) &&
                attach_begin(&capture->jvm, &capture->patience) &&
                figures_read(&capture->figures, &capture->jvm, &capture->patience) &&
                prepare_staging(capture) && pause_and_dump(capture) && rewrite_raw(capture);
    bool keep = !done && capture->raw_is_whole && !patience_interrupted(&capture->patience);
    if (keep)
        inform("the raw dump%s is kept as %s", capture->settings.redact ? ", not redacted," : "",
               capture->staging.outer_path);
    if (done)
        report_gaps(&capture->figures);
    staging_close(&capture->staging, keep);
    text_free(&capture->histogram);
    figures_free(&capture->figures);
    hotspot_close(&capture->jvm);
    return done;
}

static enum exit_status run(struct call *call)
{
    uint64_t pid;
    if (!parse_count(call->operands[0], &pid) || !pid || pid > INT32_MAX)
        return fail_usage("'%s' is no process id; `pgrep -a java` lists JVMs", call->operands[0]);
    struct capture capture = {.call = call, .settings = rewrite_settings_of(call)};
    if (!rewrite_open_output(call, &capture.output))
        return EXIT_FAILED;

    patience_begin(&capture.patience, (double)option_number(call, "timeout", DEFAULT_TIMEOUT));
    bool done = capture_from(&capture, (pid_t)pid);
    output_file_discard(&capture.output);
    patience_end(&capture.patience);
    if (done && !capture.output.stream)
        inform("wrote %s; give it to hprof-stat", capture.output.path);
    return done ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec options[] = {
    {"all", OPTION_FLAG, .help = "keep unreachable objects: the JVM does not collect first"},
    {"timeout", OPTION_COUNT, "SECONDS", .help = "how long to wait for the JVM (default: 900)",
     .least = 1},
    {"staging", OPTION_TEXT, "DIR", .help = "where the JVM writes its raw dump, as it sees that"},
    {"no-space-check", OPTION_FLAG, .help = "go ahead even where the dump may not fit"},
    REWRITE_OPTIONS,
    {0},
};

const struct command capture_command = {
    .name = "capture",
    .operands = "PID",
    .summary = "Take a dump from a running JVM, with its native memory and GC counters",
    .details = "The JVM pauses meanwhile. No JDK is needed, and the JVM may be in a container or "
               "belong to another user. A process that is not a HotSpot JVM is never signalled.",
    .example = "capture 4242 -o app.hprof",
    .uses = USES_READER | USES_OUTPUT,
    .options = options,
    .run = run,
};
