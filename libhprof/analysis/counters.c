/* Reports the counters that a runtime recorded, and the figures of its process. */
#include "java/counters.h"
#include "analysis/query.h"
#include "model/metadata.h"

#include <errno.h>

/* Returns false where the record has no name, or its value is not a number. */
static bool read_counter(const struct hp_metadata_record *record, struct hprof_counter_row *row)
{
    const char *name = hp_metadata_text(record, "name"), *value = hp_metadata_text(record, "value");
    if (!name || !value)
        return false;
    char *end;
    errno = 0;
    *row =
        (struct hprof_counter_row){name, strtoll(value, &end, 10), hp_metadata_text(record, "unit"),
                                   hp_metadata_text(record, "group")};
    return !errno && end != value && !*end;
}

static bool measures_gc_cpu(const struct hprof_heap *heap)
{
    struct hprof_counter_row row;
    for (const struct hp_metadata_record *record = NULL;
         (record = hp_metadata_next(heap, record, "counter"));)
        if (read_counter(record, &row) &&
            !strncmp(row.name, HP_GC_CPU_PART_PREFIX, strlen(HP_GC_CPU_PART_PREFIX)))
            return true;
    return false;
}

enum hprof_status hprof_heap_counters(struct hprof_heap *heap, hprof_counter_fn *visit,
                                      void *context)
{
    bool has_total = measures_gc_cpu(heap);
    struct hprof_counter_row row;
    hp_query_reset(heap);
    for (const struct hp_metadata_record *record = NULL;
         (record = hp_metadata_next(heap, record, "counter"));) {
        if (!read_counter(record, &row))
            continue;
        if (!has_total && !strcmp(row.name, HP_GC_CPU_TOTAL_COUNTER))
            continue;
        if (!visit(context, &row))
            break;
    }
    return HPROF_OK;
}

static bool store_gc_cpu(void *nanoseconds, const struct hprof_counter_row *row)
{
    if (!strcmp(row->name, HP_GC_CPU_TOTAL_COUNTER) && row->value >= 0)
        *(uint64_t *)nanoseconds = (uint64_t)row->value;
    return true;
}

static uint64_t sum_of_categories(const struct hprof_heap *heap, const char *key)
{
    uint64_t sum = 0;
    bool any = false;
    for (const struct hp_metadata_record *record = NULL;
         (record = hp_metadata_next(heap, record, "native"));) {
        uint64_t bytes = hp_metadata_number(record, key);
        if (bytes == HPROF_ABSENT || !hp_metadata_text(record, "category"))
            continue;
        if (__builtin_add_overflow(sum, bytes, &sum))
            return HPROF_ABSENT;
        any = true;
    }
    return any ? sum : HPROF_ABSENT;
}

static bool build_process(struct hprof_heap *heap, void *self)
{
    const struct hp_metadata_record *record = hp_metadata_next(heap, NULL, "process");
    const char *tracking = hp_metadata_text(record, "tracking");
    struct hprof_process_summary *process = self;
    *process = (struct hprof_process_summary){
        .untracked = tracking && !strcmp(tracking, "off"),
        .redacted = heap->file.redacted,
        .command = hp_metadata_text(record, "command"),
        .resident = hp_metadata_number(record, "resident"),
        .limit = hp_metadata_number(record, "limit"),
        .reserved = sum_of_categories(heap, "reserved"),
        .committed = sum_of_categories(heap, "committed"),
        .unaccounted = HPROF_ABSENT,
        .gc_cpu_nanoseconds = HPROF_ABSENT,
    };
    if (process->resident != HPROF_ABSENT && process->committed <= process->resident)
        process->unaccounted = process->resident - process->committed;
    return hprof_heap_counters(heap, store_gc_cpu, &process->gc_cpu_nanoseconds) == HPROF_OK;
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
