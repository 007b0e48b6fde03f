/*
 * The breadth-first search that serves every question of reachability.
 *
 * The caller adds the nodes to start from and runs the search, and may then add more and run it
 * again. A node that strong edges reach is *held*. One that can be reached only through a weak edge
 * is *weakly reachable*, and hp_search_strong_then_weak() finds those last, so that a weak edge
 * never becomes the parent of a held node.
 */
#ifndef HP_GRAPH_SEARCH_H
#define HP_GRAPH_SEARCH_H

#include "graph/graph.h"

/* Replaces the edges of some nodes. It is for hp_search_all(), to which no edge is weak. */
struct hp_search_filter {
    const uint64_t *nodes; /* This is a set. It is null where there is no filter. */
    /* Returns a list that ends with 0, or null on failure. */
    const uint32_t *(*targets)(void *context, uint32_t node);
    void *context;
};

struct hp_search {
    const struct hp_graph *graph;
    struct hp_work *work;
    uint64_t *reached; /* A node that is set here beforehand is never entered. */
    uint32_t *queue;   /* It ends up with the nodes that were entered, in that order. */
    uint32_t *parent;  /* The caller may set this, to learn from where each node was entered. */
    uint32_t head, tail;
    struct hp_search_filter filter;
    struct hp_store *store;
    struct hp_array reached_array, queue_array;
};

/* Makes `reached` and `queue`. The graph must outlive the search. */
bool hp_search_open(struct hp_search *search, const struct hp_graph *graph, struct hp_store *store,
                    struct hp_work *work);
/* A search that is all zeros, or that failed to open, may be closed too. */
void hp_search_close(struct hp_search *search);
/* Forgets all that was reached. */
void hp_search_reset(struct hp_search *search);

/* Queues `node` unless it has been reached. Returns whether it did. */
bool hp_search_add(struct hp_search *search, uint32_t node, uint32_t parent);

/* Each of these empties the queue, and returns false only when the work is cancelled or the
 * filter fails. */
bool hp_search_strong(struct hp_search *search);
bool hp_search_all(struct hp_search *search);

/*
 * Reaches what hp_search_all() would, several times faster, for a caller that needs neither parents
 * nor an order. It starts from the reached nodes that are not in the set `scanned`, which it brings
 * up to date. It takes each node that it scans from `*budget`, and stops soon after that reaches 0.
 */
bool hp_search_sweep(struct hp_search *search, uint64_t *scanned, uint64_t *budget);

/* Any member may be null. */
struct hp_weak_rules {
    /* Where the held nodes are known, the search starts behind them and does not queue them. */
    const uint64_t *known_held;
    uint64_t *held_out;     /* It receives the nodes that were reached before any weak edge. */
    const uint64_t *closed; /* Only the strong phase may enter these nodes. */
    /* This says whether to follow the weak edge of a node. Without it, all are followed. */
    bool (*follows)(const void *context, uint32_t source);
    const void *context;
};

/* Follows strong edges as far as they lead, and then weak and strong edges alike. */
bool hp_search_strong_then_weak(struct hp_search *search, const struct hp_weak_rules *rules);

#endif
