/*
 * hprof-dump capture has a running JVM dump its heap, and rewrites that raw dump with the JVM's
 * class histogram, native memory and counters.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/advice.h"
#include "common/message.h"
#include "common/parse.h"
#include "hprof-dump/capture/instance_sizes.h"
#include "hprof-dump/capture/metrics.h"
#include "hprof-dump/capture/salvage.h"
#include "hprof-dump/capture/schedule.h"
#include "hprof-dump/capture/staging.h"
#include "hprof-dump/commands.h"
#include "hprof-dump/new_dump.h"
#include "hprof-dump/parse/histogram.h"

#define DEFAULT_TIMEOUT_SECONDS 900
#define MAX_SERIES 999
/* The space check expects gzip to shrink a dump by at least this factor. */
#define GZIP_RATIO 3
/* A dying JVM closes its socket a moment before the kernel shows that it has ended. */
#define EXIT_WAIT_SECONDS 1
#define EXIT_POLL_MICROSECONDS 10000

struct capture {
    const struct call *call;
    struct hprof_rewrite_options settings;
    struct output_file output;
    struct deadline deadline;
    struct hotspot jvm;
    struct metrics metrics;
    struct staging staging;
    struct buffer histogram;
    bool raw_is_whole, jvm_died;
};

static bool prepare_staging(struct capture *capture)
{
    bool check = !option_given(capture->call, "no-space-check");
    uint64_t bytes = check ? metrics_dump_size(&capture->metrics) : 0;
    struct staging_needs needs = {
        .directory = option_text(capture->call, "staging"),
        .output = capture->output.path,
        .output_fd = capture->output.stream ? -1 : capture->output.fd,
        .raw_bytes = bytes,
        .part_bytes = metrics_dump_has_parts(&capture->metrics) ? bytes : 0,
        .output_bytes = capture->settings.gzip_level ? bytes / GZIP_RATIO : bytes,
        .memory_bytes = capture->metrics.cgroup.headroom,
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
        return report_failure("JVM %d ended before its dump was complete",
                              capture->jvm.process.pid);
    return report_failure("JVM %d could not write its dump: %.*s", capture->jvm.process.pid,
                          SPAN_ARGUMENTS(reason));
}

static bool request_dump(struct capture *capture)
{
    const char *objects = option_given(capture->call, "all") ? "-all" : "-live";
    struct attach_request request = {"dumpheap", {capture->staging.path, objects}, "the dump"};
    struct buffer reply = {0};
    struct span rest;
    bool done = attach_send(&capture->jvm, &capture->deadline, &request, &reply);
    if (done && !span_find_line(span_of_buffer(&reply), "Heap dump file created", &rest))
        done = explain_failed_dump(capture, span_of_buffer(&reply));
    buffer_free(&reply);
    return done;
}

/*
 * The histogram is taken after the dump, so that it has every class of the dump. "-all" avoids a
 * second collection.
 */
static void request_histogram(struct capture *capture)
{
    struct attach_request request = {"inspectheap", {"-all"}, "its class histogram"};
    bool received = attach_send(&capture->jvm, &capture->deadline, &request, &capture->histogram);
    if (received && histogram_is_whole(span_of_buffer(&capture->histogram)))
        return;
    capture->histogram.length = 0;
    warning("the JVM gave no class histogram, so sizes are inferred from the dump alone");
}

static bool has_ended(const struct process *process)
{
    struct process_state state;
    for (double start = seconds_now(); process_state(process, &state);) {
        if (seconds_now() - start > EXIT_WAIT_SECONDS)
            return false;
        usleep(EXIT_POLL_MICROSECONDS);
    }
    return true;
}

static bool pause_and_dump(struct capture *capture)
{
    pid_t pid = capture->jvm.process.pid;
    if (deadline_signal_pending(&capture->deadline))
        return report_failure("interrupted; the JVM was not paused");
    inform("the raw dump goes to %s; remove its directory if this command is killed",
           capture->staging.outer_path);
    inform("JVM %d will now pause while it %s its heap", pid,
           option_given(capture->call, "all") ? "dumps" : "collects garbage and dumps");
    double start = seconds_now();
    if (!request_dump(capture)) {
        if (!deadline_signal_pending(&capture->deadline))
            capture->jvm_died = has_ended(&capture->jvm.process);
        return false;
    }
    request_histogram(capture);
    inform("JVM %d was paused for at most %.2f s", pid, seconds_now() - start);
    return true;
}

static bool show_progress(void *context, const char *phase, uint64_t done, uint64_t total)
{
    const struct capture *capture = context;
    return progress_show(NULL, phase, done, total) && !deadline_signal_pending(&capture->deadline);
}

static void annotate(void *context, struct hprof_writer *writer)
{
    const struct capture *capture = context;
    metrics_write(&capture->metrics, writer, capture->settings.redact);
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

static bool write_output(struct capture *capture, struct hprof_heap *heap, struct buffer *sizes)
{
    if (hprof_heap_summary(heap)->damaged)
        return report_failure("the JVM reported success, but its dump is incomplete; `hprof-stat "
                              "verify` lists the damage");
    if (!instance_sizes_from_histogram(heap, span_of_buffer(&capture->histogram), sizes))
        return false;

    struct hprof_rewrite_options settings = capture->settings;
    settings.instance_sizes = (const struct hprof_instance_size *)sizes->bytes;
    settings.instance_size_count = sizes->length / sizeof *settings.instance_sizes;
    settings.annotate = annotate;
    settings.annotate_context = capture;
    return new_dump_write(heap, &settings, &capture->output);
}

static bool rewrite_raw(struct capture *capture)
{
    struct hprof_heap *heap = open_raw(capture);
    if (!heap)
        return false;
    struct buffer sizes = {0};
    bool done = write_output(capture, heap, &sizes);
    buffer_free(&sizes);
    hprof_heap_close(heap);
    return done;
}

static void report_missing_metrics(const struct metrics *metrics, const struct process *process)
{
    if (process->is_opaque)
        inform("the dump has no GC counters, because the kernel hides the JVM's mappings");
    else if (!metrics->perfdata.length)
        inform("the dump has no GC counters, because the JVM shares no hsperfdata file; "
               "-XX:-UsePerfData and -XX:+PerfDisableSharedMem turn that off");
    if (metrics->tracking == HPROF_TRACKING_OFF)
        inform("native memory tracking is off; -XX:NativeMemoryTracking=summary turns it on");
}

static bool run_steps(struct capture *capture, pid_t pid)
{
    if (!hotspot_open(&capture->jvm, pid))
        return false;
    if (!attach_begin(&capture->jvm, &capture->deadline))
        return false;
    if (!metrics_read(&capture->metrics, &capture->jvm, &capture->deadline))
        return false;
    if (!prepare_staging(capture))
        return false;
    if (!pause_and_dump(capture))
        return false;
    return rewrite_raw(capture);
}

/*
 * A complete raw dump outlives a failed rewrite, so that the JVM need not be paused again. An
 * interrupt is the exception, because the user then wants nothing left behind.
 */
static bool should_keep_raw(const struct capture *capture)
{
    if (!capture->raw_is_whole)
        return false;
    return !deadline_signal_pending(&capture->deadline);
}

static bool salvage(const struct capture *capture)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s.partial",
                  capture->output.stream ? capture->staging.name : capture->output.path);
    bool done = salvage_partial_dump(&capture->staging, buffer_text(&path),
                                     option_given(capture->call, "force"));
    buffer_free(&path);
    return done;
}

static bool capture_from(struct capture *capture, pid_t pid)
{
    bool done = run_steps(capture, pid);
    bool keep = !done && should_keep_raw(capture);
    if (capture->jvm_died)
        keep = !salvage(capture);
    if (keep)
        inform("the raw dump%s is kept as %s", capture->settings.redact ? ", not redacted," : "",
               capture->staging.outer_path);
    if (done)
        report_missing_metrics(&capture->metrics, &capture->jvm.process);
    staging_close(&capture->staging, keep);
    buffer_free(&capture->histogram);
    metrics_free(&capture->metrics);
    hotspot_close(&capture->jvm);
    return done;
}

static bool capture_to(const struct call *call, pid_t pid, const char *path)
{
    struct capture capture = {.call = call, .settings = new_dump_options(call)};
    if (!new_dump_open(call, path, &capture.output))
        return false;

    deadline_begin(&capture.deadline,
                   (double)option_number(call, "timeout", DEFAULT_TIMEOUT_SECONDS));
    bool done = capture_from(&capture, pid);
    output_file_discard(&capture.output);
    deadline_end(&capture.deadline);
    if (done && !capture.output.stream)
        inform("wrote %s; analyze it with hprof-stat", capture.output.path);
    return done;
}

/*
 * Returns the number of dumps that were taken. Each has its own check for space. The process's
 * directory is held open, because another process may get its id during a long wait.
 */
static unsigned capture_series(const struct call *call, pid_t pid, const struct schedule *schedule)
{
    char directory[32];
    snprintf(directory, sizeof directory, "/proc/%d", pid);
    int process = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct buffer name = {0};
    unsigned taken = 0;
    for (;;) {
        double start = seconds_now();
        if (!capture_to(call, pid, schedule_path(schedule, taken + 1, &name)))
            break;
        if (++taken == schedule->count)
            break;
        schedule_wait(schedule, start);
        if (faccessat(process, "stat", F_OK, 0) != 0) {
            fail("JVM %d has ended", pid);
            break;
        }
    }
    buffer_free(&name);
    if (process >= 0)
        close(process);
    return taken;
}

static enum exit_status run(struct call *call)
{
    uint64_t pid;
    if (!parse_count(call->operands[0], &pid) || !pid || pid > INT32_MAX)
        return fail_usage("'%s' is not a process id; `pgrep -a java` lists JVMs",
                          call->operands[0]);
    struct schedule schedule;
    enum exit_status status = schedule_read(call, &schedule);
    if (status)
        return status;
    unsigned taken = capture_series(call, (pid_t)pid, &schedule);
    schedule_report(&schedule, taken);
    return taken == schedule.count ? EXIT_DONE : EXIT_FAILED;
}

static const struct option_spec options[] = {
    {"all", OPTION_FLAG, .help = "keep unreachable objects, by not collecting garbage first"},
    {"count", OPTION_COUNT, "N", .help = "take N dumps, with a number in each name", .min = 1,
     .max = MAX_SERIES},
    {"interval", OPTION_TEXT, "TIME", .help = "the time between them, such as 90s, 10m or 2h"},
    {"timeout", OPTION_COUNT, "SECONDS", .help = "how long to wait for the JVM (default: 900)",
     .min = 1},
    {"staging", OPTION_TEXT, "DIR",
     .help = "the directory for the JVM's raw dump, as the JVM sees that path"},
    {"no-space-check", OPTION_FLAG, .help = "continue even if the dump may not fit"},
    NEW_DUMP_OPTIONS,
    {0},
};

const struct command capture_command = {
    .name = "capture",
    .operands = "PID",
    .summary = "Take a dump from a running JVM, with its native memory and GC counters",
    .details = "The JVM pauses while it writes the dump. No JDK is needed, and the JVM may be in a "
               "container or "
               "belong to another user. A process that is not a HotSpot JVM is never signalled.",
    .example = "capture 4242 -o app.hprof",
    .second_example = "capture 4242 --all -o app.hprof.gz",
    .uses = USES_READER | USES_OUTPUT,
    .options = options,
    .run = run,
};
