/*
 * Passes over a forest that is given as each node's parent.
 *
 * A search lists the nodes in an order that jumps all over the heap. But a parent usually lies near
 * its child, so a pass that keeps close to the order of the nodes misses the cache far less.
 */
#ifndef HP_GRAPH_FOREST_H
#define HP_GRAPH_FOREST_H

#include "graph/graph.h"

/*
 * Appends the nodes of the set `pending` to `order`, each after its parent if that is pending too,
 * and otherwise ascending. It empties the set, and returns the end of what it wrote.
 */
uint32_t *hp_order_top_down(const uint32_t *parent, uint32_t nodes, uint64_t *pending,
                            uint32_t *order);

/*
 * Adds to the set `inside` those nodes of `pending` whose nearest ancestor outside `pending` is in
 * `inside`. It empties `pending`.
 */
void hp_add_descendants(const uint32_t *parent, uint32_t nodes, uint64_t *pending,
                        uint64_t *inside);

#endif
