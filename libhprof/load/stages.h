/* The steps that load.c runs, in order. Each has a file of its own. */
#ifndef HP_LOAD_STAGES_H
#define HP_LOAD_STAGES_H

#include "load/scan_result.h"
#include "model/heap.h"

bool hp_walk_top_level(struct hprof_heap *heap);
bool hp_build_classes(struct hprof_heap *heap, const struct hp_scan_result *scan);
bool hp_detect_dialect(struct hprof_heap *heap, const struct hp_scan_totals *totals);
bool hp_size_flat_values(struct hprof_heap *heap);
bool hp_size_art_strings(struct hprof_heap *heap);
bool hp_sum_histogram(struct hprof_heap *heap, const struct hp_scan_result *scan);

#endif
