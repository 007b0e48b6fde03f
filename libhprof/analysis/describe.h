/* Turns a node into the struct hprof_object that callers see. */
#ifndef HP_ANALYSIS_DESCRIBE_H
#define HP_ANALYSIS_DESCRIBE_H

#include "index/largest.h"

/* This needs no part of the index. */
struct hprof_object hp_describe_ranked(const struct hprof_heap *heap,
                                       const struct hp_ranked *object);
/* This needs hp_node_table_part. It leaves out the retained size and the dominator. */
struct hprof_object hp_describe_shallow(const struct hprof_heap *heap, uint32_t node);
/* This needs hp_dominators_part. The node must be above 0, and may be unreachable. */
struct hprof_object hp_describe(const struct hprof_heap *heap, uint32_t node);

#endif
