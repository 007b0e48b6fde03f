/*
 * The one pass over all sub-records that every opening needs. It counts the objects of each class
 * and collects their ids. It needs no CLASS_DUMP, so classes may come last in the file. Its result
 * is the same for any number of threads.
 */
#ifndef HP_LOAD_SCAN_H
#define HP_LOAD_SCAN_H

#include "load/scan_result.h"
#include "model/heap.h"

/* The caller frees the arrays of `result`, even on failure. */
bool hp_scan(struct hprof_heap *heap, struct hp_scan_result *result);

#endif
