/* Groups the threads that have equal stacks, for `threads`. */
#ifndef TOOLS_HPROF_STAT_THREAD_GROUPS_H
#define TOOLS_HPROF_STAT_THREAD_GROUPS_H

#include <hprof/heap.h>

#include "common/buffer.h"

/* A group's first thread is the one that retains most, and stands for the others. */
struct thread_group {
    uint64_t count, retained;
    uint64_t first; /* So many threads were added before its first. */
    uint64_t id, frame_count, daemon;
    bool is_virtual, out_of_memory, has_name;
    struct buffer name;    /* The first thread's name. */
    struct buffer pattern; /* A shell pattern that covers all of the names. */
    struct buffer state;   /* It is empty unless all threads have the same state. */
    struct buffer frame;   /* The key frame, or nothing. */
    struct buffer stack;   /* The caller may describe the stack here. */
    bool names_differ;
    bool is_listed; /* The caller sets this if the group is within the limit. */
};

/* It starts zeroed, apart from the first member. */
struct thread_groups {
    bool joins_stackless; /* The platform threads that have no frames form one group too. */
    struct buffer items;
    struct buffer by_stack; /* For each stack number, a size_t has the group's index plus 1. */
    size_t count;
    uint64_t threads;
};

/* Unless `may_join` is set, the thread gets a group of its own. */
void thread_groups_add(struct thread_groups *groups, const struct hprof_thread *thread,
                       bool may_join);
/* No thread may be added after this. */
void thread_groups_sort(struct thread_groups *groups, int (*compare)(const void *, const void *));
void thread_groups_free(struct thread_groups *groups);

static inline struct thread_group *thread_group_at(const struct thread_groups *groups, size_t index)
{
    return (struct thread_group *)groups->items.bytes + index;
}

/* Returns the name that all of the threads have, or else their pattern, or NULL for no name. */
const char *thread_group_name(struct thread_group *group);

/* Appends a frame as a Java stack trace spells it. */
void format_frame(struct buffer *text, const struct hprof_stack_frame *frame);

#define NATIVE_METHOD_LINE (-3) /* HPROF's line number for a native method. */

#endif
