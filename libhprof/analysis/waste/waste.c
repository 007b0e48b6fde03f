#include "analysis/waste/waste.h"

#include "index/offsets.h"
#include "java/label.h"
#include "model/metadata.h"

static const char *const kind_names[] = {
    [HPROF_WASTE_DUPLICATE_STRING] = "duplicate-string",
    [HPROF_WASTE_DUPLICATE_ARRAY] = "duplicate-array",
    [HPROF_WASTE_EMPTY_COLLECTION] = "empty-collection",
    [HPROF_WASTE_OVERSIZED_COLLECTION] = "oversized-collection",
    [HPROF_WASTE_ZERO_ARRAY] = "zero-array",
    [HPROF_WASTE_BOXED_NUMBER] = "boxed-number",
    [HPROF_WASTE_PADDING] = "padding",
};

const char *hprof_waste_kind_name(enum hprof_waste_kind kind)
{
    return (unsigned)kind < HP_COUNT(kind_names) ? kind_names[kind] : NULL;
}

bool hp_charge(struct hp_waste *waste, enum hprof_waste_kind kind, uint32_t node, uint64_t bytes,
               uint64_t weight)
{
    uint32_t site = ((const uint32_t *)waste->sites.data)[node];
    uint64_t key = (uint64_t)kind << 32 | site, number = hp_map_get(&waste->tally_of, key);
    if (!number) {
        if (!HP_PUSH(&waste->tallies, (struct hp_waste_tally){{.kind = kind}, site, node, 0}) ||
            !hp_map_put(&waste->tally_of, key, waste->tallies.count))
            return hp_no_memory(waste->heap);
        number = waste->tallies.count;
    }
    struct hp_waste_tally *tally = &waste->tallies.items[number - 1];
    tally->row.count++;
    tally->row.bytes += bytes;
    if (weight > tally->example_weight) {
        tally->example = node;
        tally->example_weight = weight;
    }
    return true;
}

static bool judge_objects(struct hp_waste *waste)
{
    struct hprof_heap *heap = waste->heap;
    bool ok = hp_index_require(heap, &hp_paths_part, &hp_offsets_part) && hp_find_sites(waste) &&
              hp_heap_array(heap, &waste->claimed, hp_bits_bytes(heap->ids.nodes), 1) &&
              hp_judge_collections(waste) && hp_judge_boxes(waste) && hp_judge_contents(waste);
    for (size_t i = 0; ok && i < waste->tallies.count; i++)
        ok = hp_name_site(waste, waste->tallies.items[i].site, &waste->tallies.items[i].row);
    return ok;
}

static bool add_padding(void *context, const struct hprof_ledger_row *row)
{
    struct hp_waste *waste = context;
    if (!row->cls || !row->lost)
        return true;
    struct hp_waste_tally tally = {.row = {HPROF_WASTE_PADDING, row->cls->name, row->cls,
                                           .count = row->cls->count, .bytes = row->lost}};
    return HP_PUSH(&waste->tallies, tally) || hp_no_memory(waste->heap);
}

static int compare_tallies(const void *left, const void *right)
{
    const struct hp_waste_tally *a = left, *b = right;
    int order = hp_order(b->row.bytes, a->row.bytes);
    order = order ? order : hp_order(a->row.kind, b->row.kind);
    order = order ? order : strcmp(a->row.where, b->row.where);
    order = order ? order : hp_order(a->row.owner->id, b->row.owner->id);
    return order ? order : hp_order(a->site, b->site);
}

static const char *label_of(const struct hprof_heap *heap, const struct hp_waste_tally *tally,
                            char label[HP_LABEL_SIZE])
{
    struct hp_object object;
    if (!hp_object_of(heap, tally->example, &object))
        return NULL;
    if (tally->row.kind != HPROF_WASTE_ZERO_ARRAY)
        return hp_label(heap, &object, label) ? label : NULL;
    *label = '\0';
    hp_append(label, HP_LABEL_SIZE, "length %u", object.count);
    return label;
}

static void visit_rows(struct hp_waste *waste, struct hp_query *query, hprof_waste_fn *visit,
                       void *context)
{
    HP_SORT(&waste->tallies, compare_tallies);
    for (size_t i = 0; query->limit && i < waste->tallies.count; i++) {
        const struct hp_waste_tally *tally = &waste->tallies.items[i];
        struct hprof_waste_row row = tally->row;
        char label[HP_LABEL_SIZE];
        if (!row.count || !query->chosen[hp_class_from(row.owner)->index])
            continue;
        row.example_id = tally->example ? hp_id(waste->heap, tally->example) : HPROF_ABSENT;
        row.example = query->no_values ? NULL : label_of(waste->heap, tally, label);
        query->limit = visit(context, &row) ? query->limit - 1 : 0;
    }
}

enum hprof_status hprof_heap_waste(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_waste_fn *visit, void *context)
{
    struct hp_waste waste = {.heap = heap};
    struct hp_query query;
    if (hp_query_begin(heap, given, &query) && (heap->file.redacted || judge_objects(&waste)) &&
        !hprof_heap_ledger(heap, NULL, add_padding, &waste))
        visit_rows(&waste, &query, visit, context);
    hp_array_free(&heap->store, &waste.sites);
    hp_array_free(&heap->store, &waste.claimed);
    free(waste.tallies.items);
    hp_map_free(&waste.tally_of);
    hp_arena_free(&waste.arena);
    return hp_query_end(heap, &query);
}
