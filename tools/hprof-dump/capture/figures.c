#include "hprof-dump/capture/figures.h"

#include <fcntl.h>
#include <hprof/reader.h>
#include <stdio.h>
#include <string.h>

#include "hprof-dump/parse/nmt.h"
#include "hprof-dump/parse/perfdata.h"
#include "hprof-dump/refuse.h"

#define CATEGORY_LIMIT 4096 /* a JVM has some thirty */
#define COMMAND_LIMIT 16384

/* The first prefix that fits decides. */
static const struct {
    const char *prefix, *group;
} wanted[] = {
    {"sun.threads.cpu_time.gc_", "GC CPU time"},
    {"sun.threads.total_gc_cpu_time", "GC CPU time"},
    {"sun.threads.cpu_time.", "Other CPU time"},
    {"sun.gc.metaspace.", "Metaspace"},
    {"sun.gc.compressedclassspace.", "Metaspace"},
    {"sun.gc.tlab.", "Allocation buffers"},
    {"sun.gc.policy.", "Policy"},
    {"sun.gc.", "Collector"},
    {"sun.rt.safepoint", "Safepoints"},
    {"sun.rt.applicationTime", "Safepoints"},
    {"sun.threads.vmOperationTime", "Safepoints"},
};

struct label {
    char text[256];
};

static struct label label_of(struct span span)
{
    struct label label;
    hprof_text_decode((const uint8_t *)span.at, span.length, HPROF_ENCODING_UTF8, label.text,
                      sizeof label.text);
    return label;
}

static bool has_categories(const struct text *reply)
{
    struct span rest = text_span(reply);
    return nmt_next(&rest, &(struct nmt_category){0});
}

static bool read_native(struct figures *figures, const struct hotspot *jvm,
                        const struct patience *patience)
{
    /* JDK 8 counts in nothing finer than kilobytes. */
    static const char *const commands[] = {"VM.native_memory summary scale=1",
                                           "VM.native_memory summary"};
    for (size_t i = 0; i < COUNT_OF(commands) && !figures->tracking; i++) {
        struct attach_request request = {"jcmd", {commands[i]}, "its native memory"};
        if (!attach_ask(jvm, patience, &request, &figures->native))
            return false;
        if (has_categories(&figures->native))
            figures->tracking = HPROF_TRACKING_ON;
        else if (span_contains(text_span(&figures->native), "not enabled"))
            figures->tracking = HPROF_TRACKING_OFF;
    }
    return true;
}

static bool read_counters(struct figures *figures, struct hotspot *jvm)
{
    if (hotspot_examine(jvm) == HOTSPOT_REFUSED)
        return false;
    figures->perfdata = jvm->perfdata;
    jvm->perfdata = (struct text){0};
    return true;
}

static struct cgroup_memory read_cgroup(const struct process *process)
{
    struct text membership = {0}, mounts = {0};
    process_read(process, "cgroup", &membership);
    text_load(&mounts, open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC));
    struct cgroup_memory memory = cgroup_memory(text_span(&membership), text_span(&mounts));
    text_free(&membership);
    text_free(&mounts);
    return memory;
}

bool figures_read(struct figures *figures, struct hotspot *jvm, const struct patience *patience)
{
    struct process_state state;
    if (!read_native(figures, jvm, patience) || !read_counters(figures, jvm))
        return false;
    figures->resident = process_state(&jvm->process, &state) ? state.resident : HPROF_ABSENT;
    figures->cgroup = read_cgroup(&jvm->process);
    process_read(&jvm->process, "cmdline", &figures->command);
    for (size_t i = 0; i < figures->command.length; i++)
        if (!figures->command.bytes[i])
            figures->command.bytes[i] = ' ';
    return true;
}

/* Wider headers and references make a dump 1.5 to 2 times the heap. Symbols come on top. */
uint64_t figures_dump_size(const struct figures *figures)
{
    struct perf_cursor cursor;
    uint64_t heap = 0, metaspace = 0;
    perfdata_begin(&cursor, text_span(&figures->perfdata));
    for (struct perf_entry entry; perfdata_next(&cursor, &entry);) {
        if (span_starts(entry.name, "sun.gc.generation.") && span_ends(entry.name, ".used"))
            heap += (uint64_t)entry.number;
        if (span_equals(entry.name, "sun.gc.metaspace.used"))
            metaspace = (uint64_t)entry.number;
    }
    if (!heap && figures->resident != HPROF_ABSENT)
        heap = figures->resident;
    return 2 * heap + metaspace + (4 << 20);
}

bool figures_dump_has_parts(const struct figures *figures)
{
    struct perf_entry entry;
    uint64_t version;
    return !perfdata_find(text_span(&figures->perfdata), "java.property.java.version", &entry) ||
           !span_take_number(&entry.text, 10, &version) || version >= 22;
}

/* Collectors, generations and spaces go by number; a text counter beside them has the name. */
static struct label group_of(struct span perfdata, struct span name, const char *otherwise)
{
    bool numbered =
        span_starts(name, "sun.gc.collector.") || span_starts(name, "sun.gc.generation.");
    for (const char *dot; numbered && (dot = memrchr(name.at, '.', name.length));) {
        char sibling[sizeof(struct label)];
        struct perf_entry entry;
        name.length = (size_t)(dot - name.at);
        snprintf(sibling, sizeof sibling, "%.*s.name", SPAN_ARGUMENTS(name));
        /* G1 calls the one space of its old generation just "space". */
        if (perfdata_find(perfdata, sibling, &entry) && entry.text.length &&
            !span_equals(entry.text, "space"))
            return label_of(entry.text);
    }
    return label_of(span_of(otherwise));
}

static const char *unit_of(const struct perf_entry *entry, bool ticks_are_nanoseconds)
{
    if (entry->unit == PERF_UNIT_BYTES)
        return "bytes";
    if (entry->unit == PERF_UNIT_EVENTS)
        return "events";
    /* The policies label milliseconds and percentages as ticks too. */
    if (entry->unit != PERF_UNIT_TICKS || span_starts(entry->name, "sun.gc.policy."))
        return NULL;
    return ticks_are_nanoseconds || span_contains(entry->name, "cpu_time") ? "nanoseconds"
                                                                           : "ticks";
}

static size_t kind_of(struct span name)
{
    size_t kind = 0;
    while (kind < COUNT_OF(wanted) && !span_starts(name, wanted[kind].prefix))
        kind++;
    return kind;
}

static void write_counters(struct span perfdata, struct hprof_writer *writer)
{
    struct perf_entry entry;
    bool nanoseconds =
        perfdata_find(perfdata, "sun.os.hrt.frequency", &entry) && entry.number == 1000000000;
    for (size_t kind = 0; kind < COUNT_OF(wanted); kind++) {
        struct perf_cursor cursor;
        perfdata_begin(&cursor, perfdata);
        while (perfdata_next(&cursor, &entry)) {
            if (entry.is_text || entry.name.length > 128 || kind_of(entry.name) != kind)
                continue;
            hprof_write_counter(writer, label_of(entry.name).text, entry.number,
                                unit_of(&entry, nanoseconds),
                                group_of(perfdata, entry.name, wanted[kind].group).text);
        }
    }
}

void figures_write(const struct figures *figures, struct hprof_writer *writer, bool redact)
{
    char command[COMMAND_LIMIT];
    struct span words = span_trim(text_span(&figures->command));
    hprof_text_decode((const uint8_t *)words.at, words.length, HPROF_ENCODING_UTF8, command,
                      sizeof command);
    hprof_write_process(writer, figures->resident, figures->cgroup.limit,
                        redact || !words.length ? NULL : command, figures->tracking);

    struct span reply = text_span(&figures->native);
    struct nmt_category category;
    for (size_t written = 0; written < CATEGORY_LIMIT && nmt_next(&reply, &category); written++)
        hprof_write_native(writer, label_of(category.name).text, category.reserved,
                           category.committed, category.peak);
    write_counters(text_span(&figures->perfdata), writer);
}

void figures_free(struct figures *figures)
{
    text_free(&figures->perfdata);
    text_free(&figures->native);
    text_free(&figures->command);
}
