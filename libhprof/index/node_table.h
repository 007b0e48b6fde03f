/*
 * The format of the node table, which has each node's type and shallow size in one 32-bit word.
 *
 * A node's *type* is the index of its class, or one past the last index for a class object. The
 * word holds 1 + the type in as few high bits as the classes need, and the size in the other bits.
 * A size that does not fit there is in a sorted overflow table. The linker writes the table, and
 * nodes.h has the accessors that everyone else uses.
 */
#ifndef HP_INDEX_NODE_TABLE_H
#define HP_INDEX_NODE_TABLE_H

#include "model/heap.h"

struct hp_large_size {
    uint64_t node, size;
};

/* What the linker found besides the graph. */
struct hp_link_totals {
    uint64_t dangling_references, dangling_roots;
    bool roots_inferred;
};

struct hp_node_columns {
    struct hp_array words;       /* Each node has a uint32_t. */
    struct hp_array large_sizes; /* These are struct hp_large_size. */
    struct hp_array totals;      /* This is one struct hp_link_totals. */
};

struct hp_node_table {
    const uint32_t *words;
    unsigned size_bits;
    const struct hp_large_size *large_sizes;
    size_t large_count;
    const struct hp_link_totals *totals;
};

static inline unsigned hp_size_bits(const struct hprof_heap *heap)
{
    return (unsigned)__builtin_clz(heap->classes.count + 1);
}

/* A word with this size, the largest that fits, refers to the overflow table. */
HP_INLINE uint32_t hp_size_mask(unsigned size_bits)
{
    return (1u << size_bits) - 1;
}

HP_INLINE uint32_t hp_node_word(unsigned size_bits, uint32_t type, uint64_t size)
{
    return (type + 1) << size_bits | (uint32_t)hp_min(size, hp_size_mask(size_bits));
}

static inline struct hp_node_table hp_node_table_in(const struct hprof_heap *heap,
                                                    const struct hp_node_columns *columns)
{
    return (struct hp_node_table){
        columns->words.data, hp_size_bits(heap), columns->large_sizes.data,
        HP_ARRAY_COUNT(columns->large_sizes, struct hp_large_size), columns->totals.data};
}

HP_INLINE uint32_t hp_table_type(const struct hp_node_table *table, uint32_t node)
{
    return (table->words[node] >> table->size_bits) - 1;
}

HP_INLINE uint64_t hp_table_size(const struct hp_node_table *table, uint32_t node)
{
    uint32_t size = table->words[node] & hp_size_mask(table->size_bits);
    if (HP_LIKELY(size != hp_size_mask(table->size_bits)))
        return size;
    const struct hp_large_size *large = table->large_sizes;
    return large[hp_count_below(large, table->large_count, sizeof *large, node)].size;
}

HP_INLINE const struct hp_class *hp_class_of_type(const struct hprof_heap *heap, uint32_t type)
{
    return type < heap->classes.count ? &heap->classes.items[type] : heap->classes.mirror;
}

#endif
