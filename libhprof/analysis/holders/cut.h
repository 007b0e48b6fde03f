/* The search from the root in a heap in which some references have been cleared. */
#ifndef HP_ANALYSIS_HOLDERS_CUT_H
#define HP_ANALYSIS_HOLDERS_CUT_H

#include "analysis/owners/reference_table.h"
#include "analysis/paths/step.h"
#include "graph/search.h"

/* An edge that the search left out because its reference is cleared. */
struct hp_cut_edge {
    uint32_t reference, source, target;
};

struct hp_cut_state {
    bool is_cleared;
    uint64_t sources; /* At most so many nodes have an edge of the reference. */
};

/* Its members point at each other, so it must not be copied. */
struct hp_cut {
    struct hprof_heap *heap;
    struct hp_reference_table *references;
    const struct hp_root_table *roots;
    const uint64_t *held; /* It is null where weak edges count like any other. */

    /* After a run, `reached` is what survives. Only hp_cut_run() sets `parent` and the queue. */
    struct hp_search search;
    HP_LIST(struct hp_cut_edge) skipped;

    /* It is indexed by reference, and may be shorter than the table. */
    HP_LIST(struct hp_cut_state) states;
    struct hp_array sources;  /* This is the set of nodes that may have a cleared edge. */
    struct hp_array filtered; /* This adds the nodes to which the collector's rules apply. */
    struct hp_array dropped;  /* This set is empty except while one node is filtered. */
    struct hp_array parent_array, scanned;
    struct hp_array marked; /* This is what was reached at the last hp_cut_mark(). */
    size_t skipped_at_mark;
    HP_LIST(uint32_t) targets;
};

/* This needs hp_dominators_part. A zeroed or failed cut may be closed too. */
bool hp_cut_open(struct hp_cut *cut, struct hp_reference_table *references,
                 const struct hp_root_table *roots);
void hp_cut_close(struct hp_cut *cut);

bool hp_cut_clear(struct hp_cut *cut, uint32_t reference);
/* This is a hp_is_cleared_fn whose context is the cut. */
bool hp_cut_is_cleared(void *cut, uint32_t reference);
/* Changes a reference that hp_cut_clear() has been given, without a search. */
static inline void hp_cut_set(struct hp_cut *cut, uint32_t reference, bool is_cleared)
{
    cut->states.items[reference].is_cleared = is_cleared;
}
/* Restores all references. */
void hp_cut_reset(struct hp_cut *cut);

/* Searches from the root. It never enters the nodes of `removed`, which may be null. */
bool hp_cut_run(struct hp_cut *cut, const uint64_t *removed);

/* Lets hp_cut_resume() search from the root instead, which is faster but finds no parents. */
void hp_cut_restart(struct hp_cut *cut);

/* Remembers the state after a run, to which hp_cut_rewind() returns. */
void hp_cut_mark(struct hp_cut *cut);
void hp_cut_rewind(struct hp_cut *cut);

/*
 * Continues from the mark along the edges whose references have been restored since they were
 * skipped. `budget` is that of hp_search_sweep(), and another call goes on where it ran out.
 */
bool hp_cut_resume(struct hp_cut *cut, uint64_t *budget);

/* Returns a filter with which a step is never named after a cleared reference. */
struct hp_step_filter hp_cut_step_filter(struct hp_cut *cut);

#endif
