/*
 * Finds the *holders* of some objects: the references that must all be cleared to free them.
 *
 * Dominators name the one object that keeps another alive, but a real leak is often in two
 * structures at once. The search here works in rounds. Each round traces the heap without the
 * references found so far (cut.h), and asks attribution.h which references lead to the targets that
 * still survive. It ends when none does. Each holder is then restored in turn, and dropped if that
 * brings no target back. What remains is a cut with no member to spare.
 *
 * A round is a few linear passes, and finds a holder for every surviving target at once. So the
 * number of rounds is that of the structures that hold one object, not that of the objects.
 */
#ifndef HP_ANALYSIS_HOLDERS_HOLDERS_H
#define HP_ANALYSIS_HOLDERS_HOLDERS_H

#include "analysis/holders/cut.h"
#include "analysis/owners/ownership.h"
#include "analysis/paths/path.h"

struct hp_targets {
    const uint64_t *nodes; /* This is a set. */
    /*
     * Unless this is set, every target has to be freed. A leak instead shares a few objects, such
     * as constants, with the rest of the heap. So a reference then counts only if it keeps a
     * quarter of the targets' bytes, or a hundredth of them and an object of `element_class`.
     */
    bool by_bulk;
    const struct hp_class *element_class;
};

struct hp_holder {
    uint32_t reference;
    uint32_t node;    /* Of the objects that it refers to, this one keeps most of the targets. */
    uint32_t anchors; /* It refers to so many objects that keep a notable part of the targets. */
    uint64_t targets; /* So many targets were reached through it when it was found. */
    uint64_t frees_alone; /* weighing.h sets this. */
    /* This path leads through `node` to a target, and passes no holder that was found earlier. */
    struct hp_node_path path;
};

struct hp_holders {
    HP_LIST(struct hp_holder) list;
    bool is_complete; /* It is false where the search gave up, so that targets may survive. */
};

/* One finder serves any number of searches. It must not be copied. */
struct hp_holder_finder {
    struct hp_ownership *ownership;
    struct hp_cut cut;
    struct hp_attribution attribution;
    struct hp_array weights;
};

/* A zeroed or failed finder may be closed too. */
bool hp_holder_finder_open(struct hp_holder_finder *finder, struct hp_ownership *ownership);
void hp_holder_finder_close(struct hp_holder_finder *finder);

/*
 * The references that are cleared in finder->cut stay so, and the holders join them. Afterwards its
 * search describes what survives. Where the ownership has been attributed, the first round is
 * taken from that. The caller frees `holders`, even on failure.
 */
bool hp_find_holders(struct hp_holder_finder *finder, const struct hp_targets *targets,
                     struct hp_holders *holders);
void hp_holders_free(struct hp_holders *holders);

#endif
