/* Joins what the threads of a census gathered, in an order that does not depend on them. */
#include "heap/scan/census.h"

#define ADOPT(list) hp_array_adopt((list).items, (list).count * sizeof *(list).items)

static int compare_samples(const void *left, const void *right)
{
    const struct hp_sample *a = left, *b = right;
    return a->id != b->id ? hp_order(hp_sample_hash(a->id), hp_sample_hash(b->id))
                          : hp_order(a->offset, b->offset);
}

void hp_thin_samples(struct hp_counter *counter)
{
    HP_SORT(&counter->samples, compare_samples);
    if (counter->samples.count < HP_MAX_SAMPLES)
        return;
    counter->samples.count = HP_MAX_SAMPLES;
    counter->threshold = hp_sample_hash(counter->samples.items[HP_MAX_SAMPLES - 1].id);
}

static int compare_counters(const void *left, const void *right)
{
    const struct hp_tally *a = &(*(struct hp_counter *const *)left)->tally;
    const struct hp_tally *b = &(*(struct hp_counter *const *)right)->tally;
    return a->tag != b->tag ? hp_order(a->tag, b->tag) : hp_order(a->key, b->key);
}

static bool absorb(struct hp_counter *sum, const struct hp_counter *part)
{
    struct hp_tally *tally = &sum->tally;
    tally->count += part->tally.count;
    tally->elements += part->tally.elements;
    tally->own_bytes = hp_saturated_sum(tally->own_bytes, part->tally.own_bytes);
    tally->shortest = (uint32_t)hp_min(tally->shortest, part->tally.shortest);
    tally->longest = (uint32_t)hp_max(tally->longest, part->tally.longest);
    for (size_t i = 0; sum->residues && i < HP_RESIDUES_EACH; i++)
        sum->residues[i] += part->residues[i];
    return HP_APPEND(&sum->samples, part->samples.items, part->samples.count);
}

struct merged {
    struct hp_census *census;
    HP_LIST(struct hp_tally) tallies;
    HP_LIST(uint32_t) residues;
    HP_LIST(struct hp_sample) samples;
};

static bool emit(struct merged *merged, struct hp_counter *counter)
{
    struct hp_census *census = merged->census;
    struct hp_tally *tally = &counter->tally;
    hp_thin_samples(counter);
    tally->sample_count = (uint32_t)counter->samples.count;
    *(tally->tag == HP_SUB_INSTANCE       ? &census->instances
      : tally->tag == HP_SUB_OBJECT_ARRAY ? &census->object_arrays
                                          : &census->primitive_arrays) += tally->count;
    return HP_PUSH(&merged->tallies, *tally) &&
           HP_APPEND(&merged->samples, counter->samples.items, counter->samples.count) &&
           (!counter->residues ||
            HP_APPEND(&merged->residues, counter->residues, HP_RESIDUES_EACH));
}

static bool merge_counters(struct hprof_heap *heap, const struct hp_teller *tellers)
{
    HP_LIST(struct hp_counter *) all = {0};
    struct merged merged = {.census = HP_COLUMN(heap, HP_CENSUS, struct hp_census)};
    bool ok = true;
    for (unsigned i = 0; i < heap->work.threads; i++)
        for (size_t j = 0; ok && j < tellers[i].counters.count; j++)
            ok = HP_PUSH(&all, tellers[i].counters.items[j]);
    HP_SORT(&all, compare_counters);
    for (size_t first = 0, next = 0; ok && first < all.count; first = next) {
        while (ok && ++next < all.count && !compare_counters(&all.items[first], &all.items[next]))
            ok = absorb(all.items[first], all.items[next]);
        ok = ok && emit(&merged, all.items[first]);
    }
    free(all.items);
    heap->columns[HP_TALLIES] = ADOPT(merged.tallies);
    heap->columns[HP_RESIDUES] = ADOPT(merged.residues);
    heap->columns[HP_SAMPLES] = ADOPT(merged.samples);
    return ok;
}

/* Moves the lists of `from` to the ends of those of `to`. */
static bool join_lists(struct hp_teller *to, const struct hp_teller *from)
{
    to->census.id_bits |= hp_id_adder_bits(&from->adder);
    to->census.tail_references += from->census.tail_references;
    for (size_t i = 0; i < HP_COUNT(to->census.root_kinds); i++)
        to->census.root_kinds[i] |= from->census.root_kinds[i];
    for (size_t i = 0; i < HP_COUNT(to->records); i++)
        if (!HP_APPEND(&to->records[i], from->records[i].items, from->records[i].count))
            return false;
    return HP_APPEND(&to->pieces, from->pieces.items, from->pieces.count) &&
           HP_APPEND(&to->breaks, from->breaks.items, from->breaks.count);
}

bool hp_merge_tellers(struct hprof_heap *heap, struct hp_teller *tellers)
{
    struct hp_teller all = {0};
    bool ok = true;
    for (unsigned i = 0; ok && i < heap->work.threads; i++)
        ok = join_lists(&all, &tellers[i]);
    for (size_t i = 0; i < HP_COUNT(all.records); i++) {
        HP_SORT(&all.records[i], hp_compare_u64);
        heap->columns[HP_CLASS_RECORDS + i] = ADOPT(all.records[i]);
    }
    HP_SORT(&all.pieces, hp_compare_u64);
    HP_SORT(&all.breaks, hp_compare_u64);
    heap->columns[HP_PIECES] = ADOPT(all.pieces);
    heap->columns[HP_BREAKS] = ADOPT(all.breaks);
    if (!hp_make(heap, &heap->columns[HP_CENSUS], 1, sizeof all.census))
        return false;
    *HP_COLUMN(heap, HP_CENSUS, struct hp_census) = all.census;
    return (ok && merge_counters(heap, tellers)) || hp_no_memory(heap);
}
