#include "load/scan_merge.h"

#include "base/saturated.h"

static int compare_counters(const void *left, const void *right)
{
    const struct hp_class_stats *a = &(*(struct hp_class_counter *const *)left)->stats;
    const struct hp_class_stats *b = &(*(struct hp_class_counter *const *)right)->stats;
    return a->tag != b->tag ? hp_order(a->tag, b->tag) : hp_order(a->key, b->key);
}

static bool absorb(struct hp_class_counter *sum, const struct hp_class_counter *part)
{
    struct hp_class_stats *stats = &sum->stats;
    stats->count += part->stats.count;
    stats->elements += part->stats.elements;
    stats->own_bytes = hp_saturated_sum(stats->own_bytes, part->stats.own_bytes);
    stats->shortest = (uint32_t)hp_min(stats->shortest, part->stats.shortest);
    stats->longest = (uint32_t)hp_max(stats->longest, part->stats.longest);
    for (size_t i = 0; sum->residues && i < HP_MAX_ALIGNMENT; i++)
        sum->residues[i] += part->residues[i];
    return HP_APPEND(&sum->samples, part->samples.items, part->samples.count);
}

struct merged {
    struct hp_scan_totals *totals;
    HP_LIST(struct hp_class_stats) class_stats;
    HP_LIST(uint32_t) residues;
    HP_LIST(struct hp_sample) samples;
};

static bool emit(struct merged *merged, struct hp_class_counter *counter)
{
    struct hp_scan_totals *totals = merged->totals;
    struct hp_class_stats *stats = &counter->stats;
    hp_thin_samples(counter);
    stats->sample_count = (uint32_t)counter->samples.count;
    *(stats->tag == HP_SUB_INSTANCE       ? &totals->instances
      : stats->tag == HP_SUB_OBJECT_ARRAY ? &totals->object_arrays
                                          : &totals->primitive_arrays) += stats->count;
    if (!HP_PUSH(&merged->class_stats, *stats))
        return false;
    if (!HP_APPEND(&merged->samples, counter->samples.items, counter->samples.count))
        return false;
    return !counter->residues || HP_APPEND(&merged->residues, counter->residues, HP_MAX_ALIGNMENT);
}

struct counter_list {
    struct hp_class_counter **items;
    size_t count, capacity;
};

/* Counters for one class are neighbours after sorting, and the first absorbs the others. */
static bool merge_sorted(struct counter_list *all, struct merged *merged)
{
    HP_SORT(all, compare_counters);
    for (size_t first = 0, next = 0; first < all->count; first = next) {
        while (++next < all->count && !compare_counters(&all->items[first], &all->items[next]))
            if (!absorb(all->items[first], all->items[next]))
                return false;
        if (!emit(merged, all->items[first]))
            return false;
    }
    return true;
}

static bool merge_counters(const struct hp_scan_worker *workers, unsigned count,
                           struct hp_scan_result *result)
{
    struct counter_list all = {0};
    struct merged merged = {.totals = result->totals.data};
    bool ok = true;
    for (unsigned i = 0; i < count; i++)
        for (size_t j = 0; ok && j < workers[i].counters.count; j++)
            ok = HP_PUSH(&all, workers[i].counters.items[j]);
    ok = ok && merge_sorted(&all, &merged);
    free(all.items);
    result->class_stats = HP_ARRAY_FROM_LIST(merged.class_stats);
    result->residues = HP_ARRAY_FROM_LIST(merged.residues);
    result->samples = HP_ARRAY_FROM_LIST(merged.samples);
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
#define IN_FILE_ORDER(list) (HP_SORT(&(list), hp_compare_u64), HP_ARRAY_FROM_LIST(list))

bool hp_merge_workers(struct hprof_heap *heap, const struct hp_scan_worker *workers,
                      struct hp_scan_result *result)
{
    if (!hp_heap_array(heap, &result->totals, 1, sizeof(struct hp_scan_totals)))
        return false;
    struct hp_scan_lists all = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < heap->work.threads; i++)
        ok = join_lists(&all, &workers[i]);
    result->class_records = IN_FILE_ORDER(all.class_records);
    result->root_records = IN_FILE_ORDER(all.root_records);
    result->chunk_records = IN_FILE_ORDER(all.chunk_records);
    result->tasks = IN_FILE_ORDER(all.tasks);
    result->bad_records = IN_FILE_ORDER(all.bad_records);
    *(struct hp_scan_totals *)result->totals.data = all.totals;
    return (ok && merge_counters(workers, heap->work.threads, result)) || hp_no_memory(heap);
}
