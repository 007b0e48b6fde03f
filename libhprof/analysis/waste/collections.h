/* Finds collections that are empty, or whose arrays are far larger than they need. */
#ifndef HP_ANALYSIS_WASTE_COLLECTIONS_H
#define HP_ANALYSIS_WASTE_COLLECTIONS_H

#include "analysis/waste/findings.h"

/* It starts out zeroed, and must be freed even where it failed to begin. */
struct hp_collection_check {
    struct hp_findings *findings;
    bool *chosen; /* These classes, by index, are the growable collections. */
    struct hp_collection_class *classes;
    /* A collection's note is its array. Here it has a uint32_t with the slots that it needs. */
    struct hp_array needs;
};

bool hp_collections_begin(struct hp_findings *findings, struct hp_collection_check *check);
void hp_note_collection(const struct hp_collection_check *check, const struct hp_object *object,
                        uint32_t node);
bool hp_check_collections(const struct hp_collection_check *check);
void hp_collections_free(struct hprof_heap *heap, struct hp_collection_check *check);

#endif
