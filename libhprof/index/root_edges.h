/* The edges that the dump's roots add to the graph: from a thread, or from the virtual root. */
#ifndef HP_INDEX_ROOT_EDGES_H
#define HP_INDEX_ROOT_EDGES_H

#include "index/index.h"
#include "model/roots.h"

extern const struct hp_part hp_root_edges_part;

struct hp_root_edge {
    uint64_t nodes; /* This is source << 32 | target, by which the edges are sorted. */
    uint64_t root;  /* This is the number for hp_root_at(). Several roots may make one edge. */
};

struct hp_root_edges {
    const struct hp_root_edge *items;
    size_t count;
    uint64_t dangling; /* So many roots name an id that is not in the dump. */
};

static inline uint32_t hp_root_edge_source(const struct hp_root_edge *edge)
{
    return (uint32_t)(edge->nodes >> 32);
}

static inline uint32_t hp_root_edge_target(const struct hp_root_edge *edge)
{
    return (uint32_t)edge->nodes;
}

static inline struct hp_root_edges hp_root_edges(const struct hprof_heap *heap)
{
    return *(const struct hp_root_edges *)hp_part_view(heap, HP_PART_ROOT_EDGES);
}

/* Returns those that leave one node. */
struct hp_root_edges hp_root_edges_from(const struct hprof_heap *heap, uint32_t source);
/* Whether a root makes this edge. */
bool hp_has_root_edge(const struct hprof_heap *heap, uint32_t source, uint32_t target);
/*
 * Returns the target of the edge from each object of a class to that class, or 0 where the graph
 * has no such edge. A class that is a root is dominated by the virtual root whatever leads to it.
 */
uint32_t hp_class_edge(const struct hprof_heap *heap, const struct hp_class *cls);
/* Returns the node that a root's edge leaves: its thread, or 0 for the virtual root. */
uint32_t hp_root_source(const struct hprof_heap *heap, const struct hprof_root *root);

#endif
