/*
 * Folds a tree of objects into a far smaller tree of rows.
 *
 * The caller walks its tree from the top, and asks for the row of each child. It describes the
 * child by a *kind*, which is usually its class, and a *variant*, such as the field that leads to
 * it. Siblings that agree in both share a row. Where a kind keeps recurring on the path down, as in
 * a linked list, the child goes back into the row that it repeats. Row 0 is the top, and each row
 * has a higher index than its parent.
 *
 * A tree of many classes can have as many rows as objects, so the number of rows is bounded. Past
 * that bound, the children of a row that have no row of their own collect in an overflow row, and a
 * child gets a row only when enough weight has collected. Heavy objects and frequent kinds thus
 * always get one. Some of their objects may have been passed over by then, so the caller walks its
 * tree once more, which makes every row exact.
 */
#ifndef HP_ANALYSIS_FOLD_H
#define HP_ANALYSIS_FOLD_H

#include "index/nodes.h"

#define HP_FOLD_KIND_BITS 24
#define HP_FOLD_VARIANT_BITS 18

struct hp_fold_row {
    uint32_t parent, depth, kind;

    /* The caller maintains these four. */
    uint32_t sample; /* This object stands for the row. */
    uint64_t sample_weight, count, weight;

    /* hp_fold_select() sets these six. */
    uint64_t total;   /* This is the weight of the row and of all rows below it. */
    uint64_t omitted; /* This is the total of the children that were not selected. */
    uint32_t first_child, next_sibling;
    uint32_t omitted_rows; /* This counts those children and the rows below them. */
    bool is_selected;

    uint64_t passed_over; /* Children of this weight got no row since the last one that did. */
    bool chained;         /* A chain has been folded into this row. */
    bool is_overflow;     /* It is never shown, and takes what is too deep or too light. */
};

/* Returns the weight of an object with all below it, or UINT64_MAX on failure. The top is 0. */
typedef uint64_t hp_fold_weigh_fn(void *context, uint32_t object);

struct hp_fold_options {
    uint64_t max_depth;
    uint64_t limit;          /* So many rows are selected, the top included. */
    hp_fold_weigh_fn *weigh; /* It is called only once the rows are scarce. */
    void *context;
};

struct hp_fold {
    struct hprof_heap *heap;
    struct hp_fold_options options;
    uint64_t min_weight; /* A new row takes this much. It is 0 until the rows are scarce. */
    size_t raise_at;     /* With so many rows, min_weight rises. */
    bool is_recounting;  /* This is the second walk, which adds no rows to show. */
    HP_BACKED_LIST(struct hp_fold_row) rows;
    struct hp_map children; /* It leads from hp_fold_key() to the index of a row. */
};

/* A fold that is zeroed, or that failed to begin, may be ended too. */
bool hp_fold_begin(struct hprof_heap *heap, struct hp_fold_options options, struct hp_fold *fold);
void hp_fold_end(struct hp_fold *fold);

/* Returns the index of the node's class. A class object gets a kind of its own, above those. */
HP_INLINE uint32_t hp_fold_kind(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t type = hp_node_type(heap, node);
    const struct hp_class *itself = type < heap->classes.count ? NULL : hp_as_class(heap, node);
    return type + (itself ? itself->index : 0);
}

HP_INLINE uint64_t hp_fold_key(uint32_t parent, uint32_t kind, uint32_t variant)
{
    return ((uint64_t)parent << HP_FOLD_KIND_BITS | kind) << HP_FOLD_VARIANT_BITS |
           variant % (1u << HP_FOLD_VARIANT_BITS);
}

/* This is the slow path of hp_fold_child(), for a key that is not in the map yet. */
uint32_t hp_fold_add(struct hp_fold *fold, uint64_t key, uint32_t object, bool merges_with_parent);

/*
 * Returns the row for a child of an object in row `parent`, or 0 on failure. With
 * `merges_with_parent`, a child of the parent's own kind stays in the parent's row.
 */
HP_INLINE uint32_t hp_fold_child(struct hp_fold *fold, uint32_t parent, uint32_t kind,
                                 uint32_t variant, uint32_t object, bool merges_with_parent)
{
    uint64_t key = hp_fold_key(parent, kind, variant);
    uint64_t row = hp_map_get(&fold->children, key);
    return HP_LIKELY(row) ? (uint32_t)row : hp_fold_add(fold, key, object, merges_with_parent);
}

/* Call this after each walk. Where it returns true, the rows are empty and need another walk. */
bool hp_fold_needs_recount(struct hp_fold *fold);

/* Adds up the weights, and selects the rows with the largest totals. */
bool hp_fold_select(struct hp_fold *fold);
/* Returns the next selected row in preorder, with the largest sibling first, or 0 at the end. */
uint32_t hp_fold_next(const struct hp_fold *fold, uint32_t row);

#endif
