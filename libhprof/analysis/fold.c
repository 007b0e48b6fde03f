#include "analysis/fold.h"

#include "base/system.h"

/* A key has 22 bits for a row, and each of these rows may also get an overflow row. */
#define MAX_ROWS (1u << 21)
#define OVERFLOW_KIND ((1u << HP_FOLD_KIND_BITS) - 1)
/* A kind forms a chain if it occurs MIN_CHAIN_REPEATS times among the nearest CHAIN_WINDOW rows. */
#define CHAIN_WINDOW 12
#define MIN_CHAIN_REPEATS 3

bool hp_fold_begin(struct hprof_heap *heap, uint64_t max_depth, struct hp_fold *fold)
{
    *fold = (struct hp_fold){heap, .max_depth = max_depth};
    /* No child has this kind, so none is ever merged into the top. */
    return HP_PUSH(&fold->rows, (struct hp_fold_row){.kind = OVERFLOW_KIND}) || hp_no_memory(heap);
}

void hp_fold_end(struct hp_fold *fold)
{
    free(fold->rows.items);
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
    if (hp_map_put(&fold->children, key, row))
        return row;
    hp_no_memory(fold->heap);
    return 0;
}

static uint32_t add_row(struct hp_fold *fold, uint64_t key, uint32_t parent, uint32_t kind)
{
    struct hp_fold_row row = {.parent = parent,
                              .depth = fold->rows.items[parent].depth + 1,
                              .kind = kind,
                              .is_overflow = kind == OVERFLOW_KIND};
    if (HP_PUSH(&fold->rows, row))
        return map_key(fold, key, (uint32_t)fold->rows.count - 1);
    hp_no_memory(fold->heap);
    return 0;
}

uint32_t hp_fold_add(struct hp_fold *fold, uint64_t key, bool merges_with_parent)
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
    if (fold->rows.items[parent].depth < fold->max_depth && fold->rows.count < MAX_ROWS)
        return add_row(fold, key, parent, kind);
    uint64_t overflow_key = hp_fold_key(parent, OVERFLOW_KIND, 0);
    row = (uint32_t)hp_map_get(&fold->children, overflow_key);
    return row ? row : add_row(fold, overflow_key, parent, OVERFLOW_KIND);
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

bool hp_fold_select(struct hp_fold *fold, uint64_t limit)
{
    struct hp_fold_row *rows = fold->rows.items;
    struct ranked_row *ranked = hp_calloc(fold->rows.count, sizeof *ranked);
    if (!ranked)
        return hp_no_memory(fold->heap);
    /* Every row counts as omitted until it is selected. */
    size_t count = 0;
    for (uint32_t i = (uint32_t)fold->rows.count - 1; i > 0; i--) {
        rows[i].total = rows[i].weight + rows[i].omitted;
        rows[rows[i].parent].omitted += rows[i].total;
        if (!rows[i].is_overflow)
            ranked[count++] = (struct ranked_row){rows[i].total, i};
    }
    rows[0].total = rows[0].weight + rows[0].omitted;
    hp_sort(ranked, count, sizeof *ranked, compare_ranked_rows);
    for (size_t i = hp_min(count, limit - 1); i--;) {
        struct hp_fold_row *row = &rows[ranked[i].index], *parent = &rows[row->parent];
        row->next_sibling = parent->first_child;
        parent->first_child = ranked[i].index;
        parent->omitted -= row->total;
    }
    free(ranked);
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
