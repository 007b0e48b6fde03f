/*
 * The waste analysis finds bytes that a program could save, and says which field to change.
 *
 * One pass on all threads (checks.h) reads the objects. It gives each reachable one a *site*, which
 * is the field to change (sites.h), and leaves a *note* of what its check has to know. Then the
 * checks in collections.h, boxes.h and duplicates.h run in that order, on one thread but with few
 * looks at the dump. Each *charges* what could be saved to the object's site, and all charges of
 * one kind to one site make a *finding*. A check *claims* the objects that it has dealt with, such
 * as a string's array, so that no byte is charged twice. waste.c reports the findings, each with
 * the owner (owners.h) of most of its bytes.
 *
 * This module has the state that the checks share.
 */
#ifndef HP_ANALYSIS_WASTE_FINDINGS_H
#define HP_ANALYSIS_WASTE_FINDINGS_H

#include "analysis/waste/sites.h"

struct hp_finding {
    struct hprof_waste_row row; /* Its example is filled in only when it is reported. */
    uint32_t site, example_node;
    uint64_t example_weight;
    uint32_t owner; /* This owner is charged with most of the bytes, which are `owner_bytes`. */
    uint64_t owner_bytes;
};

struct hp_findings {
    struct hprof_heap *heap;
    struct hp_sites sites;
    struct hp_array claimed; /* This is a set of nodes. */
    struct hp_array notes;   /* Each node has a uint32_t, whose meaning is up to its check. */
    HP_BACKED_LIST(struct hp_finding) list;
    struct hp_map by_site;  /* It leads from a kind and a site to 1 + the index in `list`. */
    struct hp_map by_owner; /* It leads from such an index and an owner to 1 + their bytes. */
    struct hp_arena arena;
};

/* Adds bytes to the node's finding. The node with the greatest weight becomes its example. */
bool hp_charge(struct hp_findings *findings, enum hprof_waste_kind kind, uint32_t node,
               uint64_t bytes, uint64_t weight);

/* Returns an item of zeroed memory for each class, which lives as long as the findings, or null. */
void *hp_findings_per_class(struct hp_findings *findings, size_t item_size);
bool hp_findings_begin(struct hp_findings *findings);
void hp_findings_free(struct hp_findings *findings);

/* Returns whether the node was still unclaimed. */
static inline bool hp_claim(struct hp_findings *findings, uint32_t node)
{
    bool was_unclaimed = !hp_bit(findings->claimed.data, node);
    hp_bit_set(findings->claimed.data, node);
    return was_unclaimed;
}

uint64_t hp_count_nodes(const struct hp_array *set);

#define HP_NODES_PER_RELEASE (1u << 20)

/* A loop over all nodes reads the whole file, whose pages would otherwise stay resident. */
static inline void hp_release_pages(const struct hprof_heap *heap)
{
    hp_source_release(&heap->file.reader->source, 0, heap->file.reader->source.length);
}

static inline void hp_release_pages_at(const struct hprof_heap *heap, uint32_t node)
{
    if (node % HP_NODES_PER_RELEASE == 0)
        hp_release_pages(heap);
}

/* Returns the next reachable node after `node` whose class is `chosen`, by index, or else 0. */
static inline uint32_t hp_next_chosen(const struct hprof_heap *heap, const bool *chosen,
                                      uint32_t node)
{
    while (++node < heap->ids.nodes) {
        uint32_t index = hp_node_type(heap, node);
        if (index < heap->classes.count && chosen[index] && hp_has_site(heap, node))
            return node;
    }
    return 0;
}

#endif
