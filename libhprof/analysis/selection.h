/*
 * Finds the instances of a few classes in the cheapest way that is at hand: from the samples of the
 * scan if those are complete, from the node table if it is ready, and otherwise by a pass over the
 * dump. It builds no part of the index.
 */
#ifndef HP_ANALYSIS_SELECTION_H
#define HP_ANALYSIS_SELECTION_H

#include "model/object.h"

struct hp_selection {
    struct hp_array offsets; /* Each is a uint64_t. They ascend, however they were found. */
    uint64_t count;
};

/* `chosen` is indexed by class. The caller must free the selection even where this fails. */
bool hp_select(struct hprof_heap *heap, const bool *chosen, struct hp_selection *selection);
void hp_selection_free(struct hprof_heap *heap, struct hp_selection *selection);

/* Decodes the next object. `*position` starts at 0. Returns false at the end. */
bool hp_selection_next(const struct hprof_heap *heap, const struct hp_selection *selection,
                       uint64_t *position, struct hp_object *object);

#endif
