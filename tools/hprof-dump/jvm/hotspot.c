#include "hprof-dump/jvm/hotspot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/message.h"
#include "hprof-dump/parse/perfdata.h"

/* What the process has mapped. */
struct mappings {
    bool jvm, launcher, openj9;
    char perfdata_directory[NAME_MAX + 1]; /* Its name within the JVM's /tmp, or empty. */
};

bool hotspot_open(struct hotspot *jvm, pid_t pid)
{
    *jvm = (struct hotspot){.tmp = -1};
    if (!process_open(&jvm->process, pid))
        return false;
    jvm->tmp = process_open_directory(&jvm->process, "/tmp");
    return true;
}

void hotspot_close(struct hotspot *jvm)
{
    if (jvm->tmp >= 0)
        close(jvm->tmp);
    buffer_free(&jvm->perfdata);
    process_close(&jvm->process);
}

/* If the JDK was upgraded while the JVM ran, its libraries are listed as deleted. */
static bool is_library(struct span line, const char *name)
{
    if (!span_contains(line, " r-xp ") || !span_take_through(&line, name))
        return false;
    return !line.length || span_equals(line, " (deleted)");
}

/*
 * A file with the right name may belong to a dead JVM or to another container, so only a file that
 * the process has mapped counts as its own.
 */
static void note_perfdata(struct mappings *found, struct span line, pid_t inner_pid)
{
    struct span user;
    uint64_t pid;
    if (!span_contains(line, " rw-s ") || !span_take_through(&line, "/hsperfdata_"))
        return;
    if (!span_take_piece(&line, '/', &user) || !span_take_number(&line, 10, &pid))
        return;
    if (!line.length && pid == (uint64_t)inner_pid)
        snprintf(found->perfdata_directory, sizeof found->perfdata_directory, "hsperfdata_%.*s",
                 SPAN_ARGUMENTS(user));
}

static bool read_mappings(const struct process *process, struct mappings *found)
{
    struct buffer text = {0};
    bool readable = process_read(process, "maps", &text);
    if (!readable)
        fail("cannot read /proc/%d/maps: %s", process->pid, strerror(errno));
    *found = (struct mappings){0};
    for (struct span rest = span_of_buffer(&text), line; span_take_piece(&rest, '\n', &line);) {
        found->jvm |= is_library(line, "/libjvm.so");
        found->launcher |= is_library(line, "/libjli.so");
        found->openj9 |= span_contains(line, "/libj9vm");
        note_perfdata(found, line, process->inner_pid);
    }
    buffer_free(&text);
    return readable;
}

/*
 * Where the mappings are hidden, a thread that only HotSpot has identifies it. Its counters stay
 * unread, because nothing shows that a file with the right name is its own.
 */
static bool identify(const struct process *process, struct mappings *found)
{
    if (!process->is_opaque)
        return read_mappings(process, found);
    *found = (struct mappings){.jvm = process_has_thread(process, "VM Thread")};
    if (found->jvm)
        return true;
    return report_failure(
        "process %d (%s) hides its mappings and has no thread of HotSpot's, so it "
        "was left alone; if it is a JVM, run this as root with CAP_SYS_PTRACE",
        process->pid, process->name);
}

static void copy_perfdata(struct hotspot *jvm, const char *directory_name)
{
    jvm->perfdata.length = 0;
    int directory = openat(jvm->tmp, directory_name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0)
        return;
    char name[16];
    snprintf(name, sizeof name, "%d", jvm->process.inner_pid);
    read_all(&jvm->perfdata, process_open_own_file(&jvm->process, directory, name));
    close(directory);
}

/*
 * This is the fallback for a JVM without counters. The last mention of the option wins, and the
 * command line overrides the environment.
 */
static bool options_disable_attach(const struct process *process)
{
    static const char *const sources[] = {"environ", "cmdline"};
    struct buffer text = {0};
    bool disabled = false;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        process_read(process, sources[i], &text);
        for (struct span rest = span_of_buffer(&text); span_take_through(&rest, "-XX:");) {
            disabled |= span_starts(rest, "+DisableAttachMechanism");
            disabled &= !span_starts(rest, "-DisableAttachMechanism");
        }
    }
    buffer_free(&text);
    return disabled;
}

static bool is_timestamp_set(struct span perfdata, const char *name)
{
    struct perf_entry entry;
    return perfdata_find(perfdata, name, &entry) && entry.number;
}

static bool attach_is_disabled(const struct hotspot *jvm)
{
    struct perf_entry capabilities;
    if (!jvm->perfdata.length)
        return options_disable_attach(&jvm->process);
    return perfdata_find(span_of_buffer(&jvm->perfdata), "sun.rt.jvmCapabilities", &capabilities) &&
           span_starts(capabilities.text, "0");
}

/*
 * A handler for SIGQUIT is not enough, because under -Xrs it belongs to the program that embeds the
 * JVM. HotSpot starts its Signal Dispatcher thread only if it handles SIGQUIT itself.
 */
static bool handles_sigquit(const struct hotspot *jvm)
{
    struct span perfdata = span_of_buffer(&jvm->perfdata);
    if (perfdata.length && !is_timestamp_set(perfdata, "sun.rt.vmInitDoneTime"))
        return false;
    if (process_has_thread(&jvm->process, "Signal Dispatch"))
        return true;
    if (process_has_thread(&jvm->process, "VM Thread") ||
        process_has_thread(&jvm->process, "Reference Handl"))
        return false;

    /* Early updates of JDK 8 do not name their threads, so the counters must decide. */
    if (!is_timestamp_set(perfdata, "sun.rt.createVmEndTime"))
        return false;
    struct perf_entry options;
    if (!perfdata_find(perfdata, "java.rt.vmArgs", &options))
        return false;
    return !span_contains(options.text, "-Xrs") &&
           !span_contains(options.text, "+ReduceSignalUsage");
}

static bool is_candidate(const struct process *process, struct process_state *state,
                         struct mappings *mappings)
{
    if (!process_state(process, state))
        return report_failure("process %d has ended", process->pid);
    if (!identify(process, mappings))
        return false;
    if (mappings->openj9)
        return report_failure("process %d is an OpenJ9 JVM, which writes no HPROF dumps",
                              process->pid);
    if (!mappings->jvm && !mappings->launcher)
        return report_failure(
            "process %d (%s) is not a HotSpot JVM, and was left alone; if it is a "
            "wrapper, `pgrep -aP %d` lists its children",
            process->pid, process->name, process->pid);
    if (state->stopped)
        return report_failure("JVM %d is stopped; `kill -CONT %d` lets it run again", process->pid,
                              process->pid);
    return true;
}

static bool allows_attach(const struct hotspot *jvm)
{
    if (attach_is_disabled(jvm))
        return report_failure("JVM %d has attach disabled, and was left alone; restart it without "
                              "-XX:+DisableAttachMechanism",
                              jvm->process.pid);
    if (jvm->tmp < 0)
        return report_failure("JVM %d has no /tmp for its attach socket; give it a writable one",
                              jvm->process.pid);
    return true;
}

enum hotspot_state hotspot_examine(struct hotspot *jvm)
{
    struct process_state state;
    struct mappings mappings;
    if (!is_candidate(&jvm->process, &state, &mappings))
        return HOTSPOT_REFUSED;
    if (!mappings.jvm)
        return HOTSPOT_STARTING;
    copy_perfdata(jvm, mappings.perfdata_directory);
    if (!allows_attach(jvm))
        return HOTSPOT_REFUSED;
    return state.catches_quit && handles_sigquit(jvm) ? HOTSPOT_READY : HOTSPOT_NO_SIGQUIT;
}
