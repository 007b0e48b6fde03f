#include "analysis/fold.h"

#include "base/saturated.h"
#include "store/sort.h"

/* A key has 22 bits for a row, and each of these rows may also get an overflow row. */
#define MAX_ROWS (1u << 21)
/* The rows become scarce at this many, or at FREE_ROWS_PER_SELECTED for each that is wanted. */
#define MIN_FREE_ROWS (1u << 17)
#define MAX_FREE_ROWS (MAX_ROWS / 4 * 3)
#define FREE_ROWS_PER_SELECTED 8
/* A new row then takes this part of the whole weight, and twice as much after each step. */
#define FIRST_WEIGHT_DIVISOR (1u << 18)
#define ROWS_PER_STEP (1u << 15)
#define OVERFLOW_KIND ((1u << HP_FOLD_KIND_BITS) - 1)
/* A kind forms a chain if it occurs MIN_CHAIN_REPEATS times among the nearest CHAIN_WINDOW rows. */
#define CHAIN_WINDOW 12
#define MIN_CHAIN_REPEATS 3

bool hp_fold_begin(struct hprof_heap *heap, struct hp_fold_options options, struct hp_fold *fold)
{
    uint64_t wanted = hp_min(options.limit, MAX_ROWS) * FREE_ROWS_PER_SELECTED;
    *fold = (struct hp_fold){heap, options,
                             .raise_at = hp_min(hp_max(wanted, MIN_FREE_ROWS), MAX_FREE_ROWS),
                             .children.backing = hp_heap_backing(heap)};
    /* No child has this kind, so none is ever merged into the top. */
    return HP_BACKED_PUSH(hp_heap_backing(heap), &fold->rows,
                          (struct hp_fold_row){.kind = OVERFLOW_KIND});
}

void hp_fold_end(struct hp_fold *fold)
{
    if (!fold->heap)
        return;
    hp_array_free(&fold->heap->store, &fold->rows.memory);
    hp_map_free(&fold->children);
}

/* Returns the nearest row from `row` upwards with which this kind forms a chain, or 0. */
static uint32_t find_chain_row(const struct hp_fold *fold, uint32_t row, uint32_t kind,
                               bool merges_with_parent)
{
    const struct hp_fold_row *rows = fold->rows.items;
    if (merges_with_parent && rows[row].kind == kind)
        return row;
    uint32_t nearest = 0, repeats = 0;
    for (unsigned i = 0; row && i < CHAIN_WINDOW; i++, row = rows[row].parent) {
        if (rows[row].kind != kind)
            continue;
        if (!nearest)
            nearest = row;
        repeats++;
    }
    return repeats >= MIN_CHAIN_REPEATS ? nearest : 0;
}

/* The next two return the row, or 0 on failure. */

static uint32_t map_key(struct hp_fold *fold, uint64_t key, uint32_t row)
{
    return hp_map_put(&fold->children, key, row) ? row : 0;
}

static uint32_t add_row(struct hp_fold *fold, uint64_t key, uint32_t parent, uint32_t kind)
{
    struct hp_fold_row row = {.parent = parent,
                              .depth = fold->rows.items[parent].depth + 1,
                              .kind = kind,
                              .is_overflow = kind == OVERFLOW_KIND};
    if (!HP_BACKED_PUSH(hp_heap_backing(fold->heap), &fold->rows, row))
        return 0;
    return map_key(fold, key, (uint32_t)fold->rows.count - 1);
}

static bool raise_min_weight(struct hp_fold *fold)
{
    uint64_t whole = fold->options.weigh(fold->options.context, 0);
    if (whole == UINT64_MAX)
        return false;
    uint64_t doubled = hp_saturated_sum(fold->min_weight, fold->min_weight);
    fold->min_weight = hp_max(whole / FIRST_WEIGHT_DIVISOR + 1, doubled);
    fold->raise_at += ROWS_PER_STEP;
    return true;
}

/* Decides whether a child that has no row gets one. */
static bool admit(struct hp_fold *fold, uint32_t parent, uint32_t object, bool *admitted)
{
    struct hp_fold_row *row = &fold->rows.items[parent];
    *admitted = false;
    if (fold->is_recounting || row->depth >= fold->options.max_depth ||
        fold->rows.count >= MAX_ROWS)
        return true;
    if (fold->rows.count >= fold->raise_at && !raise_min_weight(fold))
        return false;
    uint64_t weight = fold->min_weight ? fold->options.weigh(fold->options.context, object) : 0;
    if (weight == UINT64_MAX)
        return false;
    row->passed_over += weight;
    *admitted = row->passed_over >= fold->min_weight;
    if (*admitted)
        row->passed_over = 0;
    return true;
}

uint32_t hp_fold_add(struct hp_fold *fold, uint64_t key, uint32_t object, bool merges_with_parent)
{
    uint32_t parent = (uint32_t)(key >> (HP_FOLD_KIND_BITS + HP_FOLD_VARIANT_BITS));
    uint32_t kind = (uint32_t)(key >> HP_FOLD_VARIANT_BITS) % (1u << HP_FOLD_KIND_BITS);
    if (fold->rows.items[parent].is_overflow)
        return parent;
    uint32_t row = find_chain_row(fold, parent, kind, merges_with_parent);
    if (row) {
        fold->rows.items[row].chained = true;
        return map_key(fold, key, row);
    }
    bool admitted;
    if (!admit(fold, parent, object, &admitted))
        return 0;
    if (admitted)
        return add_row(fold, key, parent, kind);
    uint64_t overflow_key = hp_fold_key(parent, OVERFLOW_KIND, 0);
    row = (uint32_t)hp_map_get(&fold->children, overflow_key);
    return row ? row : add_row(fold, overflow_key, parent, OVERFLOW_KIND);
}

bool hp_fold_needs_recount(struct hp_fold *fold)
{
    if (!fold->min_weight || fold->is_recounting)
        return false;
    fold->is_recounting = true;
    for (size_t i = 0; i < fold->rows.count; i++) {
        struct hp_fold_row *row = &fold->rows.items[i];
        row->sample_weight = row->count = row->weight = 0;
    }
    return true;
}

struct ranked_row {
    uint64_t total;
    uint32_t index;
};

/* A parent ranks before its children, so the selected rows always form a tree. */
static int compare_ranked_rows(const void *left, const void *right)
{
    const struct ranked_row *a = left, *b = right;
    int order = hp_order(b->total, a->total);
    return order ? order : hp_order(a->index, b->index);
}

bool hp_fold_select(struct hp_fold *fold)
{
    struct hp_fold_row *rows = fold->rows.items;
    struct hp_array ranking;
    if (!hp_heap_array(fold->heap, &ranking, fold->rows.count, sizeof(struct ranked_row)))
        return false;
    struct ranked_row *ranked = ranking.data;
    /* Every row counts as omitted until it is selected. */
    size_t count = 0;
    for (uint32_t i = (uint32_t)fold->rows.count - 1; i > 0; i--) {
        rows[i].total = rows[i].weight + rows[i].omitted;
        rows[rows[i].parent].omitted += rows[i].total;
        if (!rows[i].is_overflow)
            ranked[count++] = (struct ranked_row){rows[i].total, i};
    }
    rows[0].total = rows[0].weight + rows[0].omitted;
    count =
        hp_sort_least(ranked, count, sizeof *ranked, fold->options.limit - 1, compare_ranked_rows);
    for (size_t i = count; i--;) {
        struct hp_fold_row *row = &rows[ranked[i].index], *parent = &rows[row->parent];
        row->next_sibling = parent->first_child;
        parent->first_child = ranked[i].index;
        parent->omitted -= row->total;
        row->is_selected = true;
    }
    for (size_t i = fold->rows.count - 1; i > 0; i--)
        if (!rows[i].is_selected && rows[i].total)
            rows[rows[i].parent].omitted_rows += rows[i].omitted_rows + 1;
    hp_array_free(&fold->heap->store, &ranking);
    return true;
}

uint32_t hp_fold_next(const struct hp_fold *fold, uint32_t row)
{
    const struct hp_fold_row *rows = fold->rows.items;
    if (rows[row].first_child)
        return rows[row].first_child;
    while (row && !rows[row].next_sibling)
        row = rows[row].parent;
    return rows[row].next_sibling;
}
