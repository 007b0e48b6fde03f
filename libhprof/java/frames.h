/* Tells how much a stack frame says about what its thread is doing. */
#ifndef HP_JAVA_FRAMES_H
#define HP_JAVA_FRAMES_H

#include <hprof/heap.h>

/* A thread's *key frame* is the innermost of those that have its highest rank. */
enum hp_frame_rank {
    HP_FRAME_UNNAMED,
    HP_FRAME_OF_WAITING, /* It is part of how any thread waits, whatever it waits for. */
    HP_FRAME_OF_JDK,
    HP_FRAME_OF_PROGRAM,
};

enum hp_frame_rank hp_frame_rank(const struct hprof_stack_frame *frame);

#endif
