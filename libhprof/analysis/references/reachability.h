/*
 * Finds the objects that references of some kinds keep alive beyond the strongly reachable ones.
 * The summary of references and the finalizer backlog are both built on it.
 */
#ifndef HP_ANALYSIS_REFERENCES_REACHABILITY_H
#define HP_ANALYSIS_REFERENCES_REACHABILITY_H

#include "graph/search.h"
#include "java/references.h"

struct hp_reference_search {
    struct hprof_heap *heap;
    /* Both arrays are indexed by class. */
    bool *is_reference;
    struct hp_reference_layout *layouts;
    struct hp_reference_queues queues;
    struct hp_search search;
    unsigned followed_kinds;
};

struct hp_reached {
    uint64_t objects, bytes;
};

/* The caller must close the search even where this fails. */
bool hp_reference_search_open(struct hp_reference_search *search, struct hprof_heap *heap);
/* A search that is all zeros may be closed too. */
void hp_reference_search_close(struct hp_reference_search *search);

/*
 * Follows the references whose kind has its bit in `kinds`, and counts what they add to the
 * strongly reachable objects. Afterwards, search->search.reached holds both sets.
 */
bool hp_follow_references(struct hp_reference_search *search, unsigned kinds,
                          struct hp_reached *added);

/* Both take an instance of a class for which `is_reference` is set. */
static inline enum hprof_reference_kind hp_searched_kind(const struct hp_reference_search *search,
                                                         const struct hp_object *object)
{
    return search->layouts[object->cls->index].kind;
}

static inline struct hp_reference hp_searched_reference(const struct hp_reference_search *search,
                                                        const struct hp_object *object)
{
    return hp_read_reference(search->heap, object, &search->layouts[object->cls->index],
                             &search->queues);
}

/* Adds to a total that other workers add to as well. */
static inline void hp_add_to_total(uint64_t *total, uint64_t amount)
{
    if (amount)
        __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

#endif
