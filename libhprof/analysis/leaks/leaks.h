/*
 * The search for leaks.
 *
 * The dominator tree alone misleads: a map that is being resized when memory runs out is held by a
 * frame too, and an object in two maps belongs to neither. So owners.c gives each object one
 * *owner*, along the path that a programmer would name. piles.c finds where bytes pile up in that
 * tree, and suspects.c asks the dominator tree whether one object retains a pile or a group makes
 * it up. loaders.c adds repeated class loaders, and words.c spells the result.
 */
#ifndef HP_ANALYSIS_LEAKS_LEAKS_H
#define HP_ANALYSIS_LEAKS_LEAKS_H

#include "analysis/paths/steps.h"

#define HP_MAX_PILES 32
#define HP_MAX_CONTENTS 8
#define HP_MAX_STEPS 16

struct hp_pile {
    uint32_t node; /* where the path ends */
    bool of_roots; /* it is spread over like roots, and `node` lies under a typical one */
};

struct hp_suspect {
    enum hprof_suspect_kind kind;
    uint32_t node, pile;
    uint64_t count, retained;
    struct hprof_portion contents[HP_MAX_CONTENTS];
    size_t content_count;
    const struct hp_class *repeated; /* one of the classes that loaders repeat */
    /* What only weak references hold: its bytes, and the classes of the largest part. */
    uint64_t weak_bytes;
    const struct hp_class *reference, *referent;
};

struct hp_loader {
    uint32_t node;
    uint32_t classes, repeated;    /* how many it defines, and how many of them others do too */
    uint32_t copies;               /* how many loaders define `family` */
    const struct hp_class *family; /* the first class that has its most repeated name */
};

struct hp_leaks {
    struct hprof_heap *heap;
    struct hp_steps steps;
    struct hp_graph graph;
    struct hp_tree tree;
    uint64_t bar; /* fewer bytes are never a suspect */

    HP_LIST(struct hp_loader) loaders;
    struct hp_map loader_of; /* id -> 1 + index in `loaders` */

    /* The tree of owners. All are by node, but `order`, which has each after its owner. */
    uint32_t *owner, *order, *heaviest;
    uint64_t *weight; /* the bytes of a node and of all that it owns */
    uint64_t *held;   /* the set that strong references reach */
    uint8_t *pile_of; /* 1 + an index in `piles`, or 0 */
    uint32_t reached;
    struct hp_array arrays[6];

    struct hp_pile piles[HP_MAX_PILES];
    unsigned pile_count;
    HP_LIST(struct hp_suspect) suspects;
};

/* The stages, in order. */
bool hp_list_loaders(struct hp_leaks *leaks);
bool hp_find_owners(struct hp_leaks *leaks);
bool hp_find_piles(struct hp_leaks *leaks);
bool hp_suspect_piles(struct hp_leaks *leaks);
bool hp_suspect_loaders(struct hp_leaks *leaks);
/* Returns false where the caller or an error stops the query. */
bool hp_tell_suspect(struct hp_leaks *leaks, const struct hp_suspect *suspect,
                     hprof_suspect_fn *visit, void *context);

/* Takes the largest of `portions`, which is by class index, and leaves it in disorder. */
void hp_take_contents(const struct hprof_heap *heap, struct hprof_portion *portions,
                      struct hp_suspect *suspect);
/* Adds a place and all that it dominates. */
void hp_add_subtree(const struct hp_leaks *leaks, uint32_t place, struct hprof_portion *portions);

/* For weaker evidence. Half of the heap always does. */
static inline uint64_t hp_raised_bar(const struct hp_leaks *leaks, unsigned times)
{
    return hp_max(leaks->bar, hp_min(times * leaks->bar, leaks->tree.retained[0] / 2));
}

static inline uint64_t hp_retained_by(const struct hp_leaks *leaks, uint32_t node)
{
    return leaks->tree.retained[leaks->tree.preorder[node]];
}

#endif
