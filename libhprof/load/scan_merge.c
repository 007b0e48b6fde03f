#include "load/scan_merge.h"

#include "base/saturated.h"
#include "store/sort.h"

struct keyed_counter {
    uint64_t key;
    const struct hp_class_counter *counter;
};

struct merger {
    struct hprof_heap *heap;
    const struct hp_scan_worker *workers;
    struct hp_scan_totals *totals;
    struct keyed_counter *sorted; /* It has room for all counters. */
    /* The next items of the result go here. */
    struct hp_class_stats *class_stats;
    uint32_t *residues;
    struct hp_sample *samples;
};

static void absorb(struct hp_class_counter *sum, const struct hp_class_counter *part)
{
    struct hp_class_stats *stats = &sum->stats;
    stats->count += part->stats.count;
    stats->regions |= part->placed == part->stats.count ? part->stats.regions : UINT64_MAX;
    stats->elements += part->stats.elements;
    stats->own_bytes = hp_saturated_sum(stats->own_bytes, part->stats.own_bytes);
    stats->shortest = (uint32_t)hp_min(stats->shortest, part->stats.shortest);
    stats->longest = (uint32_t)hp_max(stats->longest, part->stats.longest);
    for (size_t i = 0; part->residues && i < HP_MAX_ALIGNMENT; i++)
        sum->residues[i] += part->residues[i];
    for (size_t i = 0; i < part->samples.count; i++)
        sum->samples.items[sum->samples.count++] = part->samples.items[i];
    hp_thin_samples(sum);
}

/* Adds up the workers' counters for one class. */
static void emit(struct merger *merger, const struct keyed_counter *parts, size_t count)
{
    /* A worker has at most twice as many samples as are kept. */
    struct hp_sample samples[3 * HP_MAX_SAMPLES];
    uint8_t tag = parts->counter->stats.tag;
    struct hp_class_counter sum = {.residues = merger->residues,
                                   .stats = {.key = parts->key, .shortest = UINT32_MAX, .tag = tag},
                                   .samples.items = samples};
    for (size_t i = 0; i < count; i++)
        absorb(&sum, parts[i].counter);
    sum.stats.sample_count = (uint32_t)sum.samples.count;
    struct hp_scan_totals *totals = merger->totals;
    *(tag == HP_SUB_INSTANCE       ? &totals->instances
      : tag == HP_SUB_OBJECT_ARRAY ? &totals->object_arrays
                                   : &totals->primitive_arrays) += sum.stats.count;
    *merger->class_stats++ = sum.stats;
    memcpy(merger->samples, samples, sum.samples.count * sizeof *samples);
    merger->samples += sum.samples.count;
    merger->residues += tag == HP_SUB_INSTANCE ? 0 : HP_MAX_ALIGNMENT;
}

/* Counters for one class are neighbours after sorting. */
static bool merge_tag(struct merger *merger, uint8_t tag)
{
    struct keyed_counter *sorted = merger->sorted;
    size_t count = 0;
    for (unsigned i = 0; i < merger->heap->work.threads; i++) {
        for (size_t j = 0; j < merger->workers[i].counters.count; j++) {
            const struct hp_class_counter *counter = merger->workers[i].counters.items[j];
            if (counter->stats.tag == tag)
                sorted[count++] = (struct keyed_counter){counter->stats.key, counter};
        }
    }
    if (!hp_sort_by_key(hp_heap_backing(merger->heap), sorted, count, sizeof *sorted))
        return false;
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && sorted[next].key == sorted[first].key)
            next++;
        emit(merger, sorted + first, next - first);
    }
    return true;
}

/* Makes arrays that would suffice if no two workers had met the same class. */
static bool make_arrays(struct hprof_heap *heap, const struct hp_scan_worker *workers,
                        struct hp_scan_result *result, struct hp_array *sorted)
{
    uint64_t counters = 0, residues = 0, samples = 0;
    for (unsigned i = 0; i < heap->work.threads; i++) {
        counters += workers[i].counters.count;
        for (size_t j = 0; j < workers[i].counters.count; j++) {
            const struct hp_class_counter *counter = workers[i].counters.items[j];
            residues += counter->residues ? HP_MAX_ALIGNMENT : 0;
            samples += hp_min(counter->samples.count, HP_MAX_SAMPLES);
        }
    }
    if (!hp_heap_array(heap, &result->class_stats, counters, sizeof(struct hp_class_stats)))
        return false;
    if (!hp_heap_array(heap, &result->residues, residues, sizeof(uint32_t)))
        return false;
    if (!hp_heap_array(heap, &result->samples, samples, sizeof(struct hp_sample)))
        return false;
    return hp_heap_array(heap, sorted, counters, sizeof(struct keyed_counter));
}

static void trim_at(struct hprof_heap *heap, struct hp_array *array, const void *end)
{
    hp_array_trim(&heap->store, array, (uint64_t)((const char *)end - (char *)array->data));
}

static bool merge_counters(struct hprof_heap *heap, const struct hp_scan_worker *workers,
                           struct hp_scan_result *result)
{
    static const uint8_t tags[] = {HP_SUB_INSTANCE, HP_SUB_OBJECT_ARRAY, HP_SUB_PRIMITIVE_ARRAY};
    struct hp_array sorted;
    if (!make_arrays(heap, workers, result, &sorted))
        return false;
    struct merger merger = {.heap = heap,
                            .workers = workers,
                            .totals = result->totals.data,
                            .sorted = sorted.data,
                            .class_stats = result->class_stats.data,
                            .residues = result->residues.data,
                            .samples = result->samples.data};
    bool ok = true;
    for (size_t i = 0; ok && i < HP_COUNT(tags); i++)
        ok = merge_tag(&merger, tags[i]);
    hp_array_free(&heap->store, &sorted);
    trim_at(heap, &result->class_stats, merger.class_stats);
    trim_at(heap, &result->residues, merger.residues);
    trim_at(heap, &result->samples, merger.samples);
    return ok;
}

#define JOIN(to, from, list) HP_APPEND(&(to)->list, (from)->list.items, (from)->list.count)

static bool join_lists(struct hp_scan_lists *to, const struct hp_scan_worker *worker)
{
    const struct hp_scan_lists *from = &worker->lists;
    to->totals.id_bits |= hp_id_adder_bits(&worker->adder);
    to->totals.tail_references += from->totals.tail_references;
    for (size_t i = 0; i < HP_COUNT(to->totals.root_kinds); i++)
        to->totals.root_kinds[i] |= from->totals.root_kinds[i];
    if (!JOIN(to, from, class_records) || !JOIN(to, from, root_records))
        return false;
    if (!JOIN(to, from, chunk_records) || !JOIN(to, from, tasks))
        return false;
    return JOIN(to, from, bad_records);
}

/* Each kind of item begins with its offset. */
#define SORT_BY_OFFSET(heap, list) \
    hp_sort_by_key(hp_heap_backing(heap), (list).items, (list).count, sizeof *(list).items)

static bool sort_lists(struct hprof_heap *heap, struct hp_scan_lists *all)
{
    if (!SORT_BY_OFFSET(heap, all->class_records) || !SORT_BY_OFFSET(heap, all->root_records))
        return false;
    if (!SORT_BY_OFFSET(heap, all->chunk_records) || !SORT_BY_OFFSET(heap, all->tasks))
        return false;
    return SORT_BY_OFFSET(heap, all->bad_records);
}

bool hp_merge_workers(struct hprof_heap *heap, const struct hp_scan_worker *workers,
                      struct hp_scan_result *result)
{
    if (!hp_heap_array(heap, &result->totals, 1, sizeof(struct hp_scan_totals)))
        return false;
    struct hp_scan_lists all = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < heap->work.threads; i++)
        ok = join_lists(&all, &workers[i]);
    result->class_records = HP_ARRAY_FROM_LIST(all.class_records);
    result->root_records = HP_ARRAY_FROM_LIST(all.root_records);
    result->chunk_records = HP_ARRAY_FROM_LIST(all.chunk_records);
    result->tasks = HP_ARRAY_FROM_LIST(all.tasks);
    result->bad_records = HP_ARRAY_FROM_LIST(all.bad_records);
    *(struct hp_scan_totals *)result->totals.data = all.totals;
    if (!ok)
        return hp_no_memory(heap);
    return sort_lists(heap, &all) && merge_counters(heap, workers, result);
}
