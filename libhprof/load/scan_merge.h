/* Adds up what the scan's workers gathered, in an order that does not depend on their number. */
#ifndef HP_LOAD_SCAN_MERGE_H
#define HP_LOAD_SCAN_MERGE_H

#include "load/scan_worker.h"

/* Fills all of `result` but the ids. */
bool hp_merge_workers(struct hprof_heap *heap, const struct hp_scan_worker *workers,
                      struct hp_scan_result *result);

#endif
