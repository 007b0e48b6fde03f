/*
 * The loader builds the model (model/heap.h) from a file, in three stages.
 *
 * 1. hp_load_top_level() walks the top-level records. It finds the names, the metadata and the
 *    segments of the chosen dump, and reads no object.
 * 2. hp_scan() reads every sub-record once, on all threads (scan.h). Its result is a set of flat
 *    arrays, which the index can save, so this stage is skipped where there is a saved index.
 * 3. hp_load_model() turns that result into classes, recognizes the producer, finds the size of
 *    each class's instances (sizes/), and adds up the histogram. It takes time in proportion to
 *    the classes, not to the objects.
 */
#ifndef HP_LOAD_LOAD_H
#define HP_LOAD_LOAD_H

#include "load/scan_result.h"
#include "model/heap.h"

/* Opens `path`, or `memory` where that is null, and reads the mapping. The stages follow. */
bool hp_load_file(struct hprof_heap *heap, const char *path, struct hp_source memory);
bool hp_load_top_level(struct hprof_heap *heap);
/* The model borrows the arrays of `scan` for as long as it lives. */
bool hp_load_model(struct hprof_heap *heap, const struct hp_scan_result *scan);
/* Frees what the loader made, however far it came. */
void hp_unload(struct hprof_heap *heap);

#endif
