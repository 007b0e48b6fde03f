/*
 * Passes over all objects of the dump, on the heap's worker threads. A pass reports its progress,
 * and gives back the pages that it has read. Where ids repeat, it runs on one thread and visits
 * every record in file order, so that its callback can tell which came first.
 */
#ifndef HP_MODEL_PASS_H
#define HP_MODEL_PASS_H

#include "model/object.h"

/* Both callbacks run as a hp_task_fn does. */
typedef bool hp_object_fn(void *context, const struct hp_object *object, unsigned worker,
                          struct hprof_error *error);
typedef bool hp_run_fn(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                       struct hprof_error *error);

/* Visits each object whose class is `chosen`, by index. Where that is null, it visits all. */
bool hp_each_object(struct hprof_heap *heap, const char *phase, const bool *chosen,
                    hp_object_fn *visit, void *context);

/* Hands out runs of sub-records undecoded, for loops that are too hot for a call an object. */
bool hp_each_run(struct hprof_heap *heap, const char *phase, hp_run_fn *task, void *context);

/* Each range begins at a multiple of 64, so a task may change its nodes' bits in any set. */
typedef void hp_node_range_fn(void *context, uint32_t begin, uint32_t end);

/* Hands out all nodes, the virtual root included. It reads no record, and cannot fail. */
void hp_each_node_range(struct hprof_heap *heap, hp_node_range_fn *task, void *context);

/* Fails because a pass met other objects or edges than an earlier one did. */
bool hp_fail_file_changed(struct hprof_error *error, uint64_t offset);

#endif
