/* Restores the original names and line of a stack frame, with the heap's mapping. */
#ifndef HP_MODEL_RETRACE_H
#define HP_MODEL_RETRACE_H

#include "model/heap.h"

/*
 * Where the optimizer inlined calls, one frame of the dump stands for several of the source. Level
 * 0 is the method that the VM ran, level 1 is the call that was inlined into it, and so on. This
 * changes `frame` into the given level, and sets `*levels` to the number that there are.
 */
bool hp_retrace(struct hprof_heap *heap, uint32_t level, struct hprof_stack_frame *frame,
                uint32_t *levels);

#endif
