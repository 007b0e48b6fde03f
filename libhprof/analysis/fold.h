/*
 * Folds a tree of objects into a far smaller tree of rows: siblings of one kind share a row, and a
 * chain goes back into the rows that it repeats. Row 0 is the top. A row comes after its parent.
 */
#ifndef HP_ANALYSIS_FOLD_H
#define HP_ANALYSIS_FOLD_H

#include "index/nodes.h"
#include "model/object.h"

#define HP_FOLD_VARIANT_BITS 18

struct hp_row {
    uint32_t parent, depth, kind;
    uint32_t sample; /* the caller's, as are the next three */
    uint64_t sample_weight, count, weight;
    uint64_t total,
        omitted; /* with all rows below; and of those directly below that are left out */
    uint32_t first_child, next_sibling;
    bool chained;
    bool hidden; /* takes all that lies too deep, or for which there is no room */
};

struct hp_fold {
    struct hprof_heap *heap;
    uint64_t max_depth;
    HP_LIST(struct hp_row) rows;
    struct hp_map children; /* row, kind and variant -> row */
};

/* Whatever it returns, hp_fold_end() follows. */
bool hp_fold_begin(struct hprof_heap *heap, uint64_t max_depth, struct hp_fold *fold);
void hp_fold_end(struct hp_fold *fold);

/* A kind for each class's instances, and above those, one for each class itself. */
HP_INLINE uint32_t hp_fold_kind(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t index = hp_node_type(heap, node);
    const struct hp_class *itself = index < heap->classes.count ? NULL : hp_as_class(heap, node);
    return index + (itself ? itself->index : 0);
}

uint32_t hp_fold_add(struct hp_fold *fold, uint64_t key, bool links);

/*
 * The row for a child of an object in row `parent`, or 0 on failure. Siblings share it where kind
 * and variant agree. With `links`, a child of the parent's own kind stays in the parent's row.
 */
HP_INLINE uint32_t hp_fold_child(struct hp_fold *fold, uint32_t parent, uint32_t kind,
                                 uint32_t variant, bool links)
{
    uint64_t key = ((uint64_t)parent << 24 | kind) << HP_FOLD_VARIANT_BITS |
                   variant % (1u << HP_FOLD_VARIANT_BITS);
    uint64_t known = hp_map_get(&fold->children, key);
    return HP_LIKELY(known) ? (uint32_t)known : hp_fold_add(fold, key, links);
}

/* Adds up the weights, and links the `limit` rows with the largest totals, the top included. */
bool hp_fold_select(struct hp_fold *fold, uint64_t limit);
/* After that: the next linked row in preorder, the largest first, or 0 after the last. */
uint32_t hp_fold_next(const struct hp_fold *fold, uint32_t row);

#endif
