/* The counters that a runtime recorded, and the figures of its process. */
#include "analysis/query.h"
#include "model/metadata.h"

#include <errno.h>

#define GC_CPU_TOTAL "sun.threads.total_gc_cpu_time"
#define GC_CPU_PART "sun.threads.cpu_time.gc_"

static bool read_counter(const struct hp_metadata_record *note, struct hprof_counter_row *row)
{
    const char *name = hp_metadata_text(note, "name"), *value = hp_metadata_text(note, "value");
    if (!name || !value)
        return false;
    char *end;
    errno = 0;
    *row =
        (struct hprof_counter_row){name, strtoll(value, &end, 10), hp_metadata_text(note, "unit"),
                                   hp_metadata_text(note, "group")};
    return !errno && end != value && !*end;
}

/* Collectors that do not count their CPU time publish a total of 0, and none of its parts. */
static bool counts_gc_cpu(const struct hprof_heap *heap)
{
    struct hprof_counter_row row;
    for (const struct hp_metadata_record *note = NULL;
         (note = hp_metadata_next(heap, note, "counter"));)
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
    for (const struct hp_metadata_record *note = NULL;
         (note = hp_metadata_next(heap, note, "counter"));)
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
    for (const struct hp_metadata_record *note = NULL;
         (note = hp_metadata_next(heap, note, "native"));) {
        uint64_t bytes = hp_metadata_number(note, key);
        if (bytes == HPROF_ABSENT || !hp_metadata_text(note, "category"))
            continue;
        if (__builtin_add_overflow(sum, bytes, &sum))
            return HPROF_ABSENT;
        any = true;
    }
    return any ? sum : HPROF_ABSENT;
}

static bool build_process(struct hprof_heap *heap, void *self)
{
    const struct hp_metadata_record *note = hp_metadata_next(heap, NULL, "process");
    const char *tracking = hp_metadata_text(note, "tracking");
    struct hprof_process_summary *process = self;
    *process = (struct hprof_process_summary){
        .untracked = tracking && !strcmp(tracking, "off"),
        .redacted = heap->file.redacted,
        .command = hp_metadata_text(note, "command"),
        .resident = hp_metadata_number(note, "resident"),
        .limit = hp_metadata_number(note, "limit"),
        .reserved = sum_of_categories(heap, "reserved"),
        .committed = sum_of_categories(heap, "committed"),
        .unaccounted = HPROF_ABSENT,
        .gc_cpu_nanoseconds = HPROF_ABSENT,
    };
    if (process->resident != HPROF_ABSENT && process->committed <= process->resident)
        process->unaccounted = process->resident - process->committed;
    return hprof_heap_counters(heap, take_gc_cpu, &process->gc_cpu_nanoseconds) == HPROF_OK;
}

static const struct hp_part process_part = {.id = HP_PART_PROCESS,
                                            .saving = HP_SAVE_NEVER,
                                            .size = sizeof(struct hprof_process_summary),
                                            .build = build_process};

enum hprof_status hprof_heap_process(struct hprof_heap *heap,
                                     const struct hprof_process_summary **out)
{
    hp_query_reset(heap);
    if (hp_index_require(heap, &process_part))
        *out = hp_part_view(heap, HP_PART_PROCESS);
    return heap->error.status;
}
