/*
 * The tree of owners, which gives each reachable object one path from a root.
 *
 * An object's owner is its parent in a breadth-first search that runs in rounds. What lives longest
 * goes first, so that a static field wins over a frame that happens to be nearer:
 *
 * 1. the statics of the classes that are never unloaded, and roots that a runtime has named;
 * 2. the fields of threads;
 * 3. the other global roots;
 * 4. frames, from the outermost inwards;
 * 5. whatever else is strongly reachable, and last of all what is only weakly reachable.
 *
 * Within a round the nearest start wins. In a tie, the program's classes win against the JDK's, and
 * then the first name in the alphabet, so that addresses do not matter.
 *
 * The first round does not go from an application's class to its loader. The loader leads into the
 * server, whose sessions would otherwise seem to be held by whichever class comes first.
 */
#ifndef HP_ANALYSIS_OWNERS_OWNER_TREE_H
#define HP_ANALYSIS_OWNERS_OWNER_TREE_H

#include "analysis/loaders/loader_table.h"
#include "analysis/owners/reference_table.h"
#include "analysis/paths/root_table.h"

struct hp_owner_tree {
    struct hprof_heap *heap;

    /* These are indexed by node. An unreachable node has 0 in each. */
    uint32_t *owner;          /* It is 0 for a node at the top of the tree. */
    struct hp_numbers weight; /* This is the size of the node and of all that it owns. */
    uint64_t *held;           /* This is the set of strongly reachable nodes. */

    /*
     * This lists the reachable nodes, each after its owner. The virtual root comes first, and then
     * the nodes at the top, in the order of the rounds.
     */
    const uint32_t *order;
    uint32_t count;

    struct {
        struct hp_array owner, weight, held, order;
    } storage;
};

HP_INLINE uint64_t hp_weight(const struct hp_owner_tree *owners, uint32_t node)
{
    return hp_number(owners->weight, node);
}

/* Returns 0 for a leaf. This reads all of the node's edges. */
uint32_t hp_heaviest_child(const struct hp_owner_tree *owners, uint32_t node);

/* The tables are needed only while the tree is built. */
struct hp_owner_inputs {
    const struct hp_root_table *roots;
    struct hp_reference_table *references;
    const struct hp_loader_table *loaders;
};

/* A tree that is zeroed, or that failed to build, may be freed too. */
bool hp_owner_tree_build(struct hprof_heap *heap, const struct hp_owner_inputs *inputs,
                         struct hp_owner_tree *owners);
/* Frees all but `owner` and `held`. */
void hp_owner_tree_drop_weights(struct hp_owner_tree *owners);
void hp_owner_tree_free(struct hp_owner_tree *owners);

#endif
