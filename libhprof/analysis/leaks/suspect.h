/*
 * The search for leak suspects.
 *
 * The dominator tree alone is misleading. A map that is being resized when memory runs out is also
 * held by a frame, and an object that is in two maps is dominated by neither. The search therefore
 * uses a second tree, and has these stages, which leaks.c runs in order:
 *
 * 1. loader_table.h finds the class loaders that define the same classes as others do.
 * 2. owner_tree.h gives each reachable object one *owner*, along the path that a programmer would
 *    name. A node's *weight* is the size of all that it owns, itself included.
 * 3. accumulation.h follows the weight down that tree to the *accumulation points* (points.h),
 * where it spreads over many objects. It uses chains.h and root_groups.h.
 * 4. point_stats.h adds up the objects under each point. point_suspects.h then asks the dominator
 *    tree whether one object retains them, and otherwise reports them as a group.
 * 5. loader_suspects.h adds a suspect for each family of duplicate loaders.
 * 6. path_text.h and description.h put each suspect into words.
 *
 * This header has what the stages share: the threshold, and the suspects themselves.
 */
#ifndef HP_ANALYSIS_LEAKS_SUSPECT_H
#define HP_ANALYSIS_LEAKS_SUSPECT_H

#include "index/tree.h"

#define HP_MAX_CONTENTS 8

struct hp_leak_threshold {
    uint64_t reachable_bytes;
    uint64_t min_suspect_bytes; /* A node of at least this weight is called *heavy*. */
};

struct hp_leak_threshold hp_leak_threshold(uint64_t reachable_bytes);

/* Weaker evidence must reach a multiple of the threshold, but half of the heap is always enough. */
uint64_t hp_raised_threshold(const struct hp_leak_threshold *threshold, unsigned factor);

struct hp_suspect {
    enum hprof_suspect_kind kind;
    uint32_t node; /* This is the object that retains the memory, or one member of the group. */
    uint32_t accumulation_point; /* The suspect's path ends at this node. */
    uint64_t count, retained;
    struct hprof_portion contents[HP_MAX_CONTENTS];
    size_t content_count;
    const struct hp_class *duplicate_class; /* This is one of the classes that the loaders share. */

    /* So many bytes are only weakly reachable. The classes are those of the largest such part. */
    uint64_t weak_bytes;
    const struct hp_class *reference_class, *referent_class;
};

typedef HP_LIST(struct hp_suspect) hp_suspect_list;

/* Keeps the largest of `portions`, which is by class index. This reorders `portions`. */
void hp_suspect_set_contents(const struct hprof_heap *heap, struct hp_suspect *suspect,
                             struct hprof_portion *portions);

/* Whether more than half of the suspect is only weakly reachable. */
bool hp_suspect_is_mostly_weak(const struct hp_suspect *suspect);
/* Whether a notable part of it is waiting to be finalized. */
bool hp_suspect_awaits_finalizers(const struct hp_suspect *suspect);

#endif
