#include "analysis/fold.h"

#include "base/system.h"

#define MAX_ROWS (1u << 21) /* each may get a hidden one, and a key has 22 bits for a row */
#define HIDDEN_KIND 0xffffffu
#define CHAIN_WINDOW 12 /* a kind that so many rows above hold... */
#define CHAIN_REPEATS 3 /* ...so often is a link of a chain */

bool hp_fold_begin(struct hprof_heap *heap, uint64_t max_depth, struct hp_fold *fold)
{
    *fold = (struct hp_fold){heap, .max_depth = max_depth};
    return HP_PUSH(&fold->rows, (struct hp_row){.kind = HIDDEN_KIND}) || hp_no_memory(heap);
}

void hp_fold_end(struct hp_fold *fold)
{
    free(fold->rows.items);
    hp_map_free(&fold->children);
}

/* The nearest row from `row` up that a child of this kind would repeat, or 0. */
static uint32_t repeated_row(const struct hp_fold *fold, uint32_t row, uint32_t kind, bool links)
{
    const struct hp_row *rows = fold->rows.items;
    uint32_t nearest = 0, repeats = 0;
    if (links && rows[row].kind == kind)
        return row;
    for (unsigned i = 0; row && i < CHAIN_WINDOW; i++, row = rows[row].parent)
        if (rows[row].kind == kind && !repeats++)
            nearest = row;
    return repeats >= CHAIN_REPEATS ? nearest : 0;
}

static uint32_t new_row(struct hp_fold *fold, uint32_t parent, uint32_t kind)
{
    struct hp_row row = {parent, fold->rows.items[parent].depth + 1, kind,
                         .hidden = kind == HIDDEN_KIND};
    return HP_PUSH(&fold->rows, row) ? (uint32_t)fold->rows.count - 1 : 0;
}

static uint32_t remember(struct hp_fold *fold, uint64_t key, uint32_t row)
{
    return (row && hp_map_put(&fold->children, key, row)) || hp_no_memory(fold->heap) ? row : 0;
}

uint32_t hp_fold_add(struct hp_fold *fold, uint64_t key, bool links)
{
    uint32_t parent = (uint32_t)(key >> (24 + HP_FOLD_VARIANT_BITS));
    uint32_t kind = (uint32_t)(key >> HP_FOLD_VARIANT_BITS) & HIDDEN_KIND;
    if (fold->rows.items[parent].hidden)
        return parent;
    uint32_t row = repeated_row(fold, parent, kind, links);
    if (row) {
        fold->rows.items[row].chained = true;
    } else if (fold->rows.items[parent].depth < fold->max_depth && fold->rows.count < MAX_ROWS) {
        row = new_row(fold, parent, kind);
    } else {
        key |= (uint64_t)HIDDEN_KIND << HP_FOLD_VARIANT_BITS | ((1u << HP_FOLD_VARIANT_BITS) - 1);
        if ((row = (uint32_t)hp_map_get(&fold->children, key)))
            return row;
        row = new_row(fold, parent, HIDDEN_KIND);
    }
    return remember(fold, key, row);
}

struct ranking {
    uint64_t total, row;
};

/* A parent ranks before its children, so the best rows are connected. */
static int compare_rankings(const void *left, const void *right)
{
    const struct ranking *a = left, *b = right;
    return a->total != b->total ? hp_order(b->total, a->total) : hp_order(a->row, b->row);
}

bool hp_fold_select(struct hp_fold *fold, uint64_t limit)
{
    struct hp_row *rows = fold->rows.items;
    struct ranking *best = hp_calloc(fold->rows.count, sizeof *best);
    size_t count = 0;
    if (!best)
        return hp_no_memory(fold->heap);
    for (size_t i = fold->rows.count; i--;) {
        rows[i].total = rows[i].weight + rows[i].omitted;
        if (i)
            rows[rows[i].parent].omitted += rows[i].total;
        if (i && !rows[i].hidden)
            best[count++] = (struct ranking){rows[i].total, i};
    }
    hp_sort(best, count, sizeof *best, compare_rankings);
    for (size_t i = hp_min(count, limit - 1); i--;) {
        struct hp_row *row = &rows[best[i].row], *parent = &rows[row->parent];
        row->next_sibling = parent->first_child;
        parent->first_child = (uint32_t)best[i].row;
        parent->omitted -= row->total;
    }
    free(best);
    return true;
}

uint32_t hp_fold_next(const struct hp_fold *fold, uint32_t row)
{
    const struct hp_row *rows = fold->rows.items;
    if (rows[row].first_child)
        return rows[row].first_child;
    while (row && !rows[row].next_sibling)
        row = rows[row].parent;
    return rows[row].next_sibling;
}
