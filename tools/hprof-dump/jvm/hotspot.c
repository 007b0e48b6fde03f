#include "hprof-dump/jvm/hotspot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hprof-dump/parse/perfdata.h"
#include "hprof-dump/refuse.h"

/* What the process has mapped. */
struct mappings {
    bool jvm, launcher, openj9;
    char perfdata_directory[NAME_MAX + 1]; /* in its /tmp; empty for none */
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
    text_free(&jvm->perfdata);
    process_close(&jvm->process);
}

/* A JDK that was upgraded under a running JVM shows as deleted. */
static bool is_library(struct span line, const char *name)
{
    return span_contains(line, " r-xp ") && span_take_through(&line, name) &&
           (!line.length || span_equals(line, " (deleted)"));
}

/* A file of that name may be a dead JVM's or another container's: only a mapped one is its own. */
static void note_perfdata(struct mappings *found, struct span line, pid_t inner_pid)
{
    struct span user;
    uint64_t pid;
    if (span_contains(line, " rw-s ") && span_take_through(&line, "/hsperfdata_") &&
        span_take_piece(&line, '/', &user) && span_take_number(&line, 10, &pid) && !line.length &&
        pid == (uint64_t)inner_pid)
        snprintf(found->perfdata_directory, sizeof found->perfdata_directory, "hsperfdata_%.*s",
                 SPAN_ARGUMENTS(user));
}

static bool read_mappings(const struct process *process, struct mappings *found)
{
    struct text text = {0};
    bool readable = process_read(process, "maps", &text) ||
                    refuse("cannot read /proc/%d/maps: %s", process->pid, strerror(errno));
    *found = (struct mappings){0};
    for (struct span rest = text_span(&text), line; span_take_piece(&rest, '\n', &line);) {
        found->jvm |= is_library(line, "/libjvm.so");
        found->launcher |= is_library(line, "/libjli.so");
        found->openj9 |= span_contains(line, "/libj9vm");
        note_perfdata(found, line, process->inner_pid);
    }
    text_free(&text);
    return readable;
}

static void copy_perfdata(struct hotspot *jvm, const char *directory_name)
{
    jvm->perfdata.length = 0;
    int directory = openat(jvm->tmp, directory_name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0)
        return;
    char name[16];
    snprintf(name, sizeof name, "%d", jvm->process.inner_pid);
    text_load(&jvm->perfdata, process_open_own_file(&jvm->process, directory, name));
    close(directory);
}

/* For a JVM without counters. The last mention wins, and the command line over the environment. */
static bool options_disable_attach(const struct process *process)
{
    static const char *const sources[] = {"environ", "cmdline"};
    struct text text = {0};
    bool disabled = false;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        process_read(process, sources[i], &text);
        for (struct span rest = text_span(&text); span_take_through(&rest, "-XX:");) {
            disabled |= span_starts(rest, "+DisableAttachMechanism");
            disabled &= !span_starts(rest, "-DisableAttachMechanism");
        }
    }
    text_free(&text);
    return disabled;
}

static bool attach_is_disabled(const struct hotspot *jvm)
{
    struct perf_entry capabilities;
    if (!jvm->perfdata.length)
        return options_disable_attach(&jvm->process);
    return perfdata_find(text_span(&jvm->perfdata), "sun.rt.jvmCapabilities", &capabilities) &&
           span_starts(capabilities.text, "0");
}

/*
 * A handler alone proves nothing: under -Xrs it is that of the program that embeds the JVM. HotSpot
 * starts its Signal Dispatcher thread exactly where it takes SIGQUIT for itself.
 */
static bool owns_quit(const struct hotspot *jvm)
{
    struct span perfdata = text_span(&jvm->perfdata);
    struct perf_entry started, options;
    if (perfdata.length &&
        !(perfdata_find(perfdata, "sun.rt.vmInitDoneTime", &started) && started.number))
        return false;
    if (process_has_thread(&jvm->process, "Signal Dispatch"))
        return true;
    /* Early updates of JDK 8 do not name their threads, so there the counters must vouch. */
    return !process_has_thread(&jvm->process, "VM Thread") &&
           !process_has_thread(&jvm->process, "Reference Handl") &&
           perfdata_find(perfdata, "sun.rt.createVmEndTime", &started) && started.number &&
           perfdata_find(perfdata, "java.rt.vmArgs", &options) &&
           !span_contains(options.text, "-Xrs") &&
           !span_contains(options.text, "+ReduceSignalUsage");
}

static bool is_candidate(const struct process *process, struct process_state *state,
                         struct mappings *mappings)
{
    if (!process_state(process, state))
        return refuse("process %d has ended", process->pid);
    if (!read_mappings(process, mappings))
        return false;
    if (mappings->openj9)
        return refuse("process %d is an OpenJ9 JVM, which writes no HPROF dumps", process->pid);
    if (!mappings->jvm && !mappings->launcher)
        return refuse("process %d (%s) is not a HotSpot JVM, and was left alone; if it is a "
                      "wrapper, `pgrep -aP %d` lists its children",
                      process->pid, process->name, process->pid);
    if (state->stopped)
        return refuse("JVM %d is stopped; `kill -CONT %d` lets it run again", process->pid,
                      process->pid);
    return true;
}

static bool allows_attach(const struct hotspot *jvm)
{
    if (attach_is_disabled(jvm))
        return refuse("JVM %d has attach disabled, and was left alone; restart it without "
                      "-XX:+DisableAttachMechanism",
                      jvm->process.pid);
    if (jvm->tmp < 0)
        return refuse("JVM %d has no /tmp for its attach socket; give it a writable one",
                      jvm->process.pid);
    return true;
}

enum hotspot_verdict hotspot_examine(struct hotspot *jvm)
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
    return state.catches_quit && owns_quit(jvm) ? HOTSPOT_READY : HOTSPOT_DEAF;
}
