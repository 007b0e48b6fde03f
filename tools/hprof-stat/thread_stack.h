/* Prints a thread's stack, with the objects that it holds and its thread locals. */
#ifndef TOOLS_HPROF_STAT_THREAD_STACK_H
#define TOOLS_HPROF_STAT_THREAD_STACK_H

#include "common/call.h"

/*
 * Appends a heading and further lines, each of which ends in a null byte. The heading says so if
 * the thread stands for `others` with the same stack.
 */
void describe_stack(struct call *call, const struct hprof_thread *thread, uint64_t others,
                    struct buffer *lines);
void print_stack(struct output *output, const struct buffer *lines);

/* CSV and JSON have the same in three tables. Each visitor takes a struct output. */
extern const struct table frames_table, stack_objects_table, thread_locals_table;
hprof_thread_fn add_thread_frames, add_thread_objects, add_thread_locals;

static inline uint64_t id_of(const struct hprof_object *object)
{
    return object ? object->id : HPROF_ABSENT;
}

static inline const char *shown_name(const char *name)
{
    return name && *name ? name : "(unnamed)";
}

/* The ways in which a dump's stacks are incomplete. It starts zeroed. */
struct stack_gaps {
    bool unmatched_stacks, unrooted_virtual;
};

void find_stack_gaps(struct stack_gaps *gaps, const struct hprof_thread *thread);
void note_stack_gaps(struct output *output, const struct hprof_heap *heap,
                     const struct stack_gaps *gaps);

#endif
