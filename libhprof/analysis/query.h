/*
 * The analyses, each of which answers one public query about a heap.
 *
 * Every analysis works in the same way. It reads the caller's options with hp_query_begin(), asks
 * the index for the parts that it needs, computes its rows, and hands them one at a time to the
 * caller's callback. A step that fails sets heap->error and returns false, and hp_query_end()
 * returns that status. The objects in the rows come from describe.h.
 *
 * An analysis names no class or field of the JDK or of a library. That knowledge is in java/.
 */
#ifndef HP_ANALYSIS_QUERY_H
#define HP_ANALYSIS_QUERY_H

#include "analysis/describe.h"

struct hp_query {
    uint64_t limit; /* It is UINT64_MAX where the caller wants all rows. */
    bool retained, no_values, unreachable, no_retained;
    bool narrowed; /* The caller gave a class glob. */
    bool *chosen;  /* It says by class index whether a class matches. Without a glob, all do. */
};

/* Clears the error of the last query. hp_query_begin() does that too. */
static inline void hp_query_reset(struct hprof_heap *heap)
{
    heap->error = (struct hprof_error){0};
}

/* Reads `given`, which may be null. The caller must call hp_query_end() even if this fails. */
bool hp_query_begin(struct hprof_heap *heap, const struct hprof_query *given,
                    struct hp_query *query);
/* Frees the query, and returns the status for the public function to return. */
enum hprof_status hp_query_end(struct hprof_heap *heap, struct hp_query *query);

/* Finds the node of an id that a user gave, or fails with HPROF_ERROR_NOT_FOUND. */
bool hp_query_node(struct hprof_heap *heap, uint64_t id, uint32_t *node);

/*
 * These analyses are reached through recorded/queries.c, which saves their answers. Each does what
 * the public function of the same name promises. A new option must become a part of the key there.
 */
enum hprof_status hp_compute_leaks(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_suspect_fn *visit, void *context);
enum hprof_status hp_compute_owners(struct hprof_heap *heap, const struct hprof_query *given,
                                    hprof_owner_fn *visit, void *context);
enum hprof_status hp_compute_waste(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_waste_fn *visit, void *context);
enum hprof_status hp_compute_threads(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_thread_fn *visit, void *context);
enum hprof_status hp_compute_loaders(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_loader_fn *visit, void *context);
enum hprof_status hp_compute_histogram(struct hprof_heap *heap, const struct hprof_query *given,
                                       hprof_histogram_fn *visit, void *context);
enum hprof_status hp_compute_retained(struct hprof_heap *heap, const struct hprof_query *given,
                                      hprof_portion_fn *visit, void *context);
enum hprof_status hp_compute_finalizers(struct hprof_heap *heap, const struct hprof_query *given,
                                        hprof_finalizer_fn *visit, void *context);
enum hprof_status hp_compute_merged_paths(struct hprof_heap *heap, const struct hprof_query *given,
                                          hprof_step_fn *visit, void *context);
enum hprof_status hp_compute_referrers(struct hprof_heap *heap, uint64_t id,
                                       const struct hprof_query *given, hprof_step_fn *visit,
                                       void *context);
enum hprof_status hp_compute_tree(struct hprof_heap *heap, const struct hprof_tree_query *given,
                                  hprof_branch_fn *visit, void *context);
enum hprof_status hp_compute_findings(struct hprof_heap *heap, hprof_finding_fn *visit,
                                      void *context);
enum hprof_status hp_compute_references(struct hprof_heap *heap, hprof_reference_fn *visit,
                                        void *context);
enum hprof_status hp_compute_native(struct hprof_heap *heap, hprof_native_fn *visit, void *context);
enum hprof_status hp_compute_buffer_owners(struct hprof_heap *heap, hprof_buffer_owner_fn *visit,
                                           void *context);

#endif
