/* What all queries share. */
#ifndef HP_ANALYSIS_QUERY_H
#define HP_ANALYSIS_QUERY_H

#include "index/index.h"

struct hp_query {
    uint64_t limit; /* UINT64_MAX for all */
    bool retained, no_values;
    bool narrowed; /* by a class glob */
    bool *chosen;  /* by a class's index */
};

/* Forgets the error of the last query. hp_query_begin() does that too. */
static inline void hp_query_reset(struct hprof_heap *heap)
{
    heap->error = (struct hprof_error){0};
}

/* Takes in `given`, which may be null. Whatever it returns, hp_query_end() follows. */
bool hp_query_begin(struct hprof_heap *heap, const struct hprof_query *given,
                    struct hp_query *query);
/* Returns the status for the caller. */
enum hprof_status hp_query_end(struct hprof_heap *heap, struct hp_query *query);

/* Finds the node of an id that a user gave, or fails with HPROF_ERROR_NOT_FOUND. */
bool hp_query_node(struct hprof_heap *heap, uint64_t id, uint32_t *node);

/* With hp_dominators_part: the row for a place above 0. */
struct hprof_object hp_describe_preorder(const struct hprof_heap *heap, uint32_t place);
/* With hp_preorder_part: the row for any node above 0. */
struct hprof_object hp_describe(const struct hprof_heap *heap, uint32_t node);

/*
 * By class index: what the instances retain that no other of their class dominates. Classes count
 * as the one that `leader`, unless null, gives for them. The caller frees it. Null on failure.
 */
uint64_t *hp_retained_by_class(struct hprof_heap *heap, const uint32_t *leader);

#endif
