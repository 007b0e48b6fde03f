/*
 * sites.c finds the field that owns each object. The other files each judge some of the reachable
 * objects, and charge what could be saved to that field.
 */
#ifndef HP_ANALYSIS_WASTE_WASTE_H
#define HP_ANALYSIS_WASTE_WASTE_H

#include "analysis/query.h"
#include "index/paths.h"

struct hp_waste_tally {
    struct hprof_waste_row row; /* without its example */
    uint32_t site, example;
    uint64_t example_weight;
};

struct hp_waste {
    struct hprof_heap *heap;
    uint64_t *first_site;    /* by class index */
    struct hp_array sites;   /* uint32_t by node */
    struct hp_array claimed; /* a bit for each node that has been judged as part of another */
    HP_LIST(struct hp_waste_tally) tallies;
    struct hp_map tally_of; /* site and kind -> 1 + index in `tallies` */
    struct hp_arena arena;
};

bool hp_find_sites(struct hp_waste *waste);
/* Sets `where` and `owner`, and a `count` of 0 where the row is of no use. */
bool hp_name_site(struct hp_waste *waste, uint32_t site, struct hprof_waste_row *row);

/* The object of the greatest weight becomes its row's example. */
bool hp_charge(struct hp_waste *waste, enum hprof_waste_kind kind, uint32_t node, uint64_t bytes,
               uint64_t weight);

bool hp_judge_collections(struct hp_waste *waste);
bool hp_judge_boxes(struct hp_waste *waste);
/* Strings, then the arrays that are still unclaimed. */
bool hp_judge_contents(struct hp_waste *waste);

static inline bool hp_is_reached(const struct hprof_heap *heap, uint32_t node)
{
    return hp_parent(heap, node) != HP_UNREACHED;
}

/* Returns whether the node was still free. */
static inline bool hp_claim(struct hp_waste *waste, uint32_t node)
{
    bool was_free = !hp_bit(waste->claimed.data, node);
    hp_bit_set(waste->claimed.data, node);
    return was_free;
}

/* A walk by node reads the whole file, which would otherwise stay in memory. */
static inline void hp_release_behind(const struct hprof_heap *heap, uint32_t node)
{
    if (node % (1u << 20) == 0)
        hp_source_release(&heap->file.reader->source, 0, heap->file.reader->source.length);
}

/* The next reachable node above `node` whose class is `chosen`, by index; or 0. */
static inline uint32_t hp_next_chosen(const struct hprof_heap *heap, const bool *chosen,
                                      uint32_t node)
{
    while (++node < heap->ids.nodes) {
        hp_release_behind(heap, node);
        uint32_t index = hp_node_type(heap, node);
        if (index < heap->classes.count && chosen[index] && hp_is_reached(heap, node))
            return node;
    }
    return 0;
}

/* Zeroed memory for each class that lives as long as the query, or null with the error set. */
static inline void *hp_per_class(struct hp_waste *waste, size_t size)
{
    void *memory = hp_arena_take(&waste->arena, waste->heap->classes.count * size);
    if (!memory)
        hp_no_memory(waste->heap);
    return memory;
}

#endif
