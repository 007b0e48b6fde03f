/* Allocates what a struct hprof_thread points to. It is all freed after the row is visited. */
#ifndef HP_ANALYSIS_THREADS_ROW_H
#define HP_ANALYSIS_THREADS_ROW_H

#include "model/heap.h"

struct hp_thread_row_builder {
    struct hprof_heap *heap;
    bool no_values, no_retained;
    struct hp_arena arena;
};

/* Each of these returns null on failure, with the heap's error set. */

/* The memory is zeroed. */
void *hp_thread_row_alloc(struct hp_thread_row_builder *builder, size_t size);
const char *hp_thread_row_strdup(struct hp_thread_row_builder *builder, const char *text);
/* Describes a node above 0. It also sets `*label` if that is asked for and the object has one. */
const struct hprof_object *hp_thread_row_object(struct hp_thread_row_builder *builder,
                                                uint32_t node, const char **label);

#endif
