/*
 * Chooses, of the references along each path of a tree, the one that a program's author can act on.
 *
 * Going down from a root, each node is charged to the same reference as its parent, unless the edge
 * between them *takes over*. The node that such an edge leads to is an *anchor*.
 *
 * - A root, a static field, a thread local and a global variable always take over.
 * - A field of a collection, a lambda or the like never does, and neither does a link such as
 *   Node.next, or the array of children in a tree such as Page$NonLeaf.children. The JDK's other
 *   fields do only where they hold a collection or a class loader.
 * - Any other field does if its object is one of a kind: its class has one instance, or has few and
 *   no collection or link lies between it and the last anchor. So Service.sessions takes over from
 *   the server that holds the service, and Session.cart does not take over from Service.sessions.
 * - It also does where it leads to an outlier, which has far more than its share of the weight. So
 *   Channel.outbound takes over for the one channel whose queue has grown.
 *
 * The weights are the caller's: all bytes for the owners of a heap, and only the bytes of some
 * objects for their holders.
 */
#ifndef HP_ANALYSIS_OWNERS_ATTRIBUTION_H
#define HP_ANALYSIS_OWNERS_ATTRIBUTION_H

#include "analysis/owners/reference_table.h"
#include "analysis/paths/root_table.h"

struct hp_weighted_tree {
    const uint32_t *parent;   /* It is indexed by node, as is `weight`. */
    struct hp_numbers weight; /* This includes all descendants, and is 0 outside the tree. */
    /* The virtual root comes first, then its children, and each other node after its parent. */
    const uint32_t *order;
    uint32_t count;
};

/* Whether an edge has been cleared, so that it cannot be the one that leads to a child. */
typedef bool hp_is_cleared_fn(void *context, uint32_t reference);

struct hp_attribution_rules {
    struct hp_reference_table *references;
    const struct hp_root_table *roots;
    const uint8_t *roles;         /* See class_roles.h. */
    hp_is_cleared_fn *is_cleared; /* It may be null. */
    void *context;
};

struct hp_anchor {
    uint32_t reference, node;
    uint32_t outer; /* The node's parent is charged to this anchor. It is 0 at a root. */
    uint64_t weight;
};

struct hp_attribution {
    HP_BACKED_LIST(struct hp_anchor) anchors; /* The first entry is unused. */
    /* Each node of the tree has its anchor's index here, shifted left by one. */
    uint32_t *marks;
    struct hp_array mark_array;
};

/* `result` starts zeroed, and may be used again for another tree. The caller frees it. */
bool hp_attribute(const struct hp_attribution_rules *rules, const struct hp_weighted_tree *tree,
                  struct hp_attribution *result);
void hp_attribution_free(struct hprof_heap *heap, struct hp_attribution *result);

/* Returns 0 for a node that is not in the tree. */
static inline uint32_t hp_anchor_index(const struct hp_attribution *result, uint32_t node)
{
    return result->marks[node] >> 1;
}

static inline const struct hp_anchor *hp_anchor_of(const struct hp_attribution *result,
                                                   uint32_t node)
{
    return &result->anchors.items[hp_anchor_index(result, node)];
}

#endif
