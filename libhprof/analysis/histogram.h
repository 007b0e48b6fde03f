/* The bytes that the instances of each class retain together. */
#ifndef HP_ANALYSIS_HISTOGRAM_H
#define HP_ANALYSIS_HISTOGRAM_H

#include "model/heap.h"

/*
 * Returns an array by class index, which the caller frees, or null on failure. An instance that
 * another of its class dominates is not counted again. Where `leader` is not null, it maps each
 * class index to the index that the class is counted under, so that several classes count as one.
 */
uint64_t *hp_retained_by_class(struct hprof_heap *heap, const uint32_t *leader);

#endif
