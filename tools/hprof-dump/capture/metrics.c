#include "hprof-dump/capture/metrics.h"

#include <fcntl.h>
#include <hprof/reader.h>
#include <stdio.h>
#include <string.h>

#include "common/message.h"
#include "hprof-dump/parse/heap_info.h"
#include "hprof-dump/parse/nmt.h"
#include "hprof-dump/parse/perfdata.h"

#define CATEGORY_LIMIT 4096 /* A JVM has about thirty categories. */
#define COMMAND_LIMIT 16384
#define COUNTER_NAME_LIMIT 128
#define NANOSECONDS_PER_SECOND 1000000000
#define FIRST_JDK_WITH_PARTS 22

/* Wider headers and references make a dump 1.5 to 2 times as large as the heap. */
#define DUMP_TO_HEAP_RATIO 2
#define DUMP_MARGIN_BYTES (4 << 20)

/* The counters to record. The first prefix that matches a counter's name selects its group. */
static const struct {
    const char *prefix, *group;
} counter_groups[] = {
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

static bool has_categories(const struct buffer *reply)
{
    struct span rest = span_of_buffer(reply);
    return nmt_next(&rest, &(struct nmt_category){0});
}

static bool read_native(struct metrics *metrics, const struct hotspot *jvm,
                        const struct deadline *deadline)
{
    /* JDK 8 rejects scale=1, and reports kilobytes at best. */
    static const char *const commands[] = {"VM.native_memory summary scale=1",
                                           "VM.native_memory summary"};
    for (size_t i = 0; i < COUNT_OF(commands) && !metrics->tracking; i++) {
        struct attach_request request = {"jcmd", {commands[i]}, "its native memory"};
        if (!attach_send(jvm, deadline, &request, &metrics->native))
            return false;
        if (has_categories(&metrics->native))
            metrics->tracking = HPROF_TRACKING_ON;
        else if (span_contains(span_of_buffer(&metrics->native), "not enabled"))
            metrics->tracking = HPROF_TRACKING_OFF;
    }
    return true;
}

/* The counters of the heap in use may date from the last collection, as they do on JDK 25. */
static bool read_heap_used(struct metrics *metrics, const struct hotspot *jvm,
                           const struct deadline *deadline)
{
    struct attach_request request = {"jcmd", {"GC.heap_info"}, "the size of its heap"};
    struct buffer reply = {0};
    bool received = attach_send(jvm, deadline, &request, &reply);
    metrics->heap_used = heap_info_used(span_of_buffer(&reply));
    buffer_free(&reply);
    return received;
}

static bool read_counters(struct metrics *metrics, struct hotspot *jvm)
{
    if (hotspot_examine(jvm) == HOTSPOT_REFUSED)
        return false;
    metrics->perfdata = jvm->perfdata;
    jvm->perfdata = (struct buffer){0};
    return true;
}

static struct cgroup_memory read_cgroup(const struct process *process)
{
    struct buffer membership = {0}, mounts = {0};
    process_read(process, "cgroup", &membership);
    read_all(&mounts, open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC));
    struct cgroup_memory memory =
        cgroup_memory(span_of_buffer(&membership), span_of_buffer(&mounts));
    buffer_free(&membership);
    buffer_free(&mounts);
    return memory;
}

bool metrics_read(struct metrics *metrics, struct hotspot *jvm, const struct deadline *deadline)
{
    struct process_state state;
    if (!read_native(metrics, jvm, deadline))
        return false;
    if (!read_heap_used(metrics, jvm, deadline))
        return false;
    if (!read_counters(metrics, jvm))
        return false;
    metrics->resident = process_state(&jvm->process, &state) ? state.resident : HPROF_ABSENT;
    metrics->cgroup = read_cgroup(&jvm->process);
    process_read(&jvm->process, "cmdline", &metrics->command);
    for (size_t i = 0; i < metrics->command.length; i++)
        if (!metrics->command.bytes[i])
            metrics->command.bytes[i] = ' ';
    return true;
}

/* The size of the metaspace stands for that of the symbols, which the dump also holds. */
uint64_t metrics_dump_size(const struct metrics *metrics)
{
    struct perf_cursor cursor;
    uint64_t heap = 0, metaspace = 0;
    perfdata_begin(&cursor, span_of_buffer(&metrics->perfdata));
    for (struct perf_entry entry; perfdata_next(&cursor, &entry);) {
        if (span_starts(entry.name, "sun.gc.generation.") && span_ends(entry.name, ".used"))
            heap += (uint64_t)entry.number;
        if (span_equals(entry.name, "sun.gc.metaspace.used"))
            metaspace = (uint64_t)entry.number;
    }
    if (heap < metrics->heap_used)
        heap = metrics->heap_used;
    /* Without counters the size of the metaspace is unknown, and the resident size includes it. */
    if ((!heap || !metaspace) && metrics->resident != HPROF_ABSENT && heap < metrics->resident)
        heap = metrics->resident;
    return DUMP_TO_HEAP_RATIO * heap + metaspace + DUMP_MARGIN_BYTES;
}

bool metrics_dump_has_parts(const struct metrics *metrics)
{
    struct perf_entry entry;
    uint64_t version;
    /* If the version is unknown, it is safer to reserve the space. */
    if (!perfdata_find(span_of_buffer(&metrics->perfdata), "java.property.java.version", &entry))
        return true;
    if (!span_take_number(&entry.text, 10, &version))
        return true;
    return version >= FIRST_JDK_WITH_PARTS;
}

/* Collectors, generations and spaces are numbered. A text counter beside them has their name. */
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

static size_t group_index_of(struct span name)
{
    size_t group = 0;
    while (group < COUNT_OF(counter_groups) && !span_starts(name, counter_groups[group].prefix))
        group++;
    return group;
}

static void write_counters(struct span perfdata, struct hprof_writer *writer)
{
    struct perf_entry entry;
    bool nanoseconds = perfdata_find(perfdata, "sun.os.hrt.frequency", &entry) &&
                       entry.number == NANOSECONDS_PER_SECOND;
    for (size_t group = 0; group < COUNT_OF(counter_groups); group++) {
        struct perf_cursor cursor;
        perfdata_begin(&cursor, perfdata);
        while (perfdata_next(&cursor, &entry)) {
            if (entry.is_text || entry.name.length > COUNTER_NAME_LIMIT ||
                group_index_of(entry.name) != group)
                continue;
            hprof_write_counter(writer, label_of(entry.name).text, entry.number,
                                unit_of(&entry, nanoseconds),
                                group_of(perfdata, entry.name, counter_groups[group].group).text);
        }
    }
}

void metrics_write(const struct metrics *metrics, struct hprof_writer *writer, bool redact)
{
    char command[COMMAND_LIMIT];
    struct span words = span_trim(span_of_buffer(&metrics->command));
    hprof_text_decode((const uint8_t *)words.at, words.length, HPROF_ENCODING_UTF8, command,
                      sizeof command);
    hprof_write_process(writer, metrics->resident, metrics->cgroup.limit,
                        redact || !words.length ? NULL : command, metrics->tracking);

    struct span reply = span_of_buffer(&metrics->native);
    struct nmt_category category;
    for (size_t written = 0; written < CATEGORY_LIMIT && nmt_next(&reply, &category); written++)
        hprof_write_native(writer, label_of(category.name).text, category.reserved,
                           category.committed, category.peak);
    write_counters(span_of_buffer(&metrics->perfdata), writer);
}

void metrics_free(struct metrics *metrics)
{
    buffer_free(&metrics->perfdata);
    buffer_free(&metrics->native);
    buffer_free(&metrics->command);
}
