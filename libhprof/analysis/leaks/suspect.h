/*
 * The search for leak suspects.
 *
 * The dominator tree alone is misleading. A map that is being resized when memory runs out is also
 * held by a frame, and an object that is in two maps is dominated by neither. The search therefore
 * uses a second tree, and has these stages, which leaks.c runs in order:
 *
 * 1. owners/ownership.h gives each reachable object one path, in the tree of owners, and names the
 *    reference that it is charged to. A node's *weight* is the size of its subtree there.
 * 2. accumulation.h follows the weight down that tree to the *accumulation points* (points.h),
 *    where it spreads over many objects. It uses chains.h and root_groups.h.
 * 3. point_stats.h adds up the objects under each point. point_suspects.h then asks the dominator
 *    tree whether one object retains them, and otherwise reports them as a group. structure.h finds
 *    their collection and its elements.
 * 4. loader_suspects.h adds the dead class loaders.
 * 5. claims.h finds the holders of each suspect, and removes the overlap between suspects.
 * 6. description.h and suspect_row.h put each suspect into words.
 *
 * This header has what the stages share: the threshold, and the suspects themselves.
 */
#ifndef HP_ANALYSIS_LEAKS_SUSPECT_H
#define HP_ANALYSIS_LEAKS_SUSPECT_H

#include "analysis/holders/holders.h"
#include "index/tree.h"

#define HP_MAX_CONTENTS 8

struct hp_leak_threshold {
    uint64_t reachable_bytes;
    uint64_t min_suspect_bytes; /* A node of at least this weight is called *heavy*. */
};

struct hp_leak_threshold hp_leak_threshold(uint64_t reachable_bytes);

/* Weaker evidence must reach a multiple of the threshold, but half of the heap is always enough. */
uint64_t hp_raised_threshold(const struct hp_leak_threshold *threshold, unsigned factor);

struct hp_structure {
    uint32_t node;
    bool is_collection; /* Otherwise `entries` counts the objects of the elements' class. */
    uint64_t entries;   /* It may be HPROF_ABSENT, as may the limit of a bounded collection. */
    uint64_t bound;
    const struct hp_class *element_class; /* It is null where there are no typical elements. */
    bool is_mixed;                        /* Many of the elements are of other classes. */
};

struct hp_suspect {
    enum hprof_suspect_kind kind;
    uint32_t node; /* This is the object that retains the memory, or one member of the group. */
    uint32_t accumulation_point; /* The suspect's path ends at this node. */
    uint64_t count, retained;
    struct hprof_portion contents[HP_MAX_CONTENTS];
    size_t content_count;
    uint32_t points;                /* It has a bit for the index of each of its points. */
    const struct hp_loader *loader; /* For dead loaders, this is the one that `node` names. */
    struct hp_structure structure;

    /* claims.h sets these. */
    struct hp_holders holders;
    uint64_t frees_all; /* Unlike `retained`, this includes what other suspects have claimed. */
    uint64_t elements;  /* The suspect has so many objects of the elements' class. */

    /* So many bytes are only weakly reachable. The classes are those of the largest such part. */
    uint64_t weak_bytes;
    const struct hp_class *reference_class, *referent_class;
};

typedef HP_LIST(struct hp_suspect) hp_suspect_list;

/* Orders struct hp_suspect by their bytes, the largest first. */
int hp_compare_suspects(const void *left, const void *right);

/* Keeps the largest of `portions`, which is by class index. This reorders `portions`. */
void hp_suspect_set_contents(const struct hprof_heap *heap, struct hp_suspect *suspect,
                             struct hprof_portion *portions);

/* Whether more than half of the suspect is only weakly reachable. */
bool hp_suspect_is_mostly_weak(const struct hp_suspect *suspect);
/* Whether a notable part of it is waiting to be finalized. */
bool hp_suspect_awaits_finalizers(const struct hp_suspect *suspect);

#endif
