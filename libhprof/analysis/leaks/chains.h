/*
 * Recognizes linked lists and similar chains in the tree of owners. A node starts a chain if its
 * class recurs along the *heavy path*, which leads from each node to its heaviest child, and if the
 * weight falls gradually along the way.
 */
#ifndef HP_ANALYSIS_LEAKS_CHAINS_H
#define HP_ANALYSIS_LEAKS_CHAINS_H

#include "analysis/owners/owner_tree.h"

/* A position on a heavy path. */
struct hp_chain_cursor {
    uint32_t node;
    /* Unless this is 0, no chain starts above that node. This keeps the search linear. */
    uint32_t checked_until;
};

bool hp_starts_chain(const struct hp_owner_tree *owners, struct hp_chain_cursor *cursor);

/* Returns the collection that owns the chain's first node, or else that node itself. */
uint32_t hp_chain_head(const struct hp_owner_tree *owners, uint32_t first);

#endif
