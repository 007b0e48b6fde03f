/* The counters that a runtime recorded, and the figures of its process. */
#include "heap/query/query.h"
#include "heap/scan/notes.h"

#include <errno.h>

#define GC_CPU_TOTAL "sun.threads.total_gc_cpu_time"
#define GC_CPU_PART "sun.threads.cpu_time.gc_"

static bool read_counter(const struct hp_note *note, struct hprof_counter_row *row)
{
    const char *name = hp_note_text(note, "name"), *value = hp_note_text(note, "value");
    if (!name || !value)
        return false;
    char *end;
    errno = 0;
    *row = (struct hprof_counter_row){name, strtoll(value, &end, 10), hp_note_text(note, "unit"),
                                      hp_note_text(note, "group")};
    return !errno && end != value && !*end;
}

/* Collectors that do not count their CPU time publish a total of 0, and none of its parts. */
static bool counts_gc_cpu(const struct hprof_heap *heap)
{
    struct hprof_counter_row row;
    for (const struct hp_note *note = NULL; (note = hp_next_note(heap, note, "counter"));)
        if (read_counter(note, &row) && !strncmp(row.name, GC_CPU_PART, strlen(GC_CPU_PART)))
            return true;
    return false;
}

enum hprof_status hprof_heap_counters(struct hprof_heap *heap, hprof_counter_fn *visit,
                                      void *context)
{
    bool has_total = counts_gc_cpu(heap);
    struct hprof_counter_row row;
    hp_query_reset(heap);
    for (const struct hp_note *note = NULL; (note = hp_next_note(heap, note, "counter"));)
        if (read_counter(note, &row) && (has_total || strcmp(row.name, GC_CPU_TOTAL) != 0) &&
            !visit(context, &row))
            break;
    return HPROF_OK;
}

static bool take_gc_cpu(void *nanoseconds, const struct hprof_counter_row *row)
{
    if (!strcmp(row->name, GC_CPU_TOTAL) && row->value >= 0)
        *(uint64_t *)nanoseconds = (uint64_t)row->value;
    return true;
}

static uint64_t sum_of_categories(const struct hprof_heap *heap, const char *key)
{
    uint64_t sum = 0;
    bool any = false;
    for (const struct hp_note *note = NULL; (note = hp_next_note(heap, note, "native"));) {
        uint64_t bytes = hp_note_number(note, key);
        if (bytes == HPROF_ABSENT || !hp_note_text(note, "category"))
            continue;
        if (__builtin_add_overflow(sum, bytes, &sum))
            return HPROF_ABSENT;
        any = true;
    }
    return any ? sum : HPROF_ABSENT;
}

enum hprof_status hprof_heap_process(struct hprof_heap *heap,
                                     const struct hprof_process_summary **out)
{
    const struct hp_note *note = hp_next_note(heap, NULL, "process");
    const char *tracking = hp_note_text(note, "tracking");
    struct hprof_process_summary *process = &heap->process;
    *process = (struct hprof_process_summary){
        .untracked = tracking && !strcmp(tracking, "off"),
        .redacted = hp_is_redacted(heap),
        .command = hp_note_text(note, "command"),
        .resident = hp_note_number(note, "resident"),
        .limit = hp_note_number(note, "limit"),
        .reserved = sum_of_categories(heap, "reserved"),
        .committed = sum_of_categories(heap, "committed"),
        .unaccounted = HPROF_ABSENT,
        .gc_cpu_nanoseconds = HPROF_ABSENT,
    };
    if (process->resident != HPROF_ABSENT && process->committed <= process->resident)
        process->unaccounted = process->resident - process->committed;
    *out = process;
    return hprof_heap_counters(heap, take_gc_cpu, &process->gc_cpu_nanoseconds);
}
