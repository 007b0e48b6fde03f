/* Threads, their stacks and what they hold. See hprof_heap_threads(3). Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_THREADS_H
#define HPROF_HEAP_THREADS_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

/* Each of the lists below is linked through `next`, and is NULL if it is empty. */

/* An object that a stack holds. The list has the most retained bytes first. */
struct hprof_stack_object {
    const struct hprof_stack_object *next;
    const struct hprof_object *object;
    const char *label; /* its value as people read it, or NULL; may quote a string */
    enum hprof_root_kind kind;
};

/* A stack frame. The list has the innermost first. Each string is NULL if the dump lacks it. */
struct hprof_stack_frame {
    const struct hprof_stack_frame *next;
    const char *class_name, *method, *signature, *file;
    int32_t line; /* 0: none, -1: unknown, -2: compiled, -3: native */
    const struct hprof_stack_object *objects;
    /* Only the mapping knows of this call. It is a part of the next frame, which has the objects.
     */
    bool is_inlined;
};

/* A thread's value for one ThreadLocal. The list has the most retained bytes first. */
struct hprof_thread_local {
    const struct hprof_thread_local *next;
    /* NULL if the key was collected. The entry is then stale, but still holds its value. */
    const struct hprof_object *key;
    const char *key_name; /* a static field that holds the key, or NULL */
    const struct hprof_object *value;
    const char *label; /* of the value, or NULL; may quote a string */
    bool inheritable;
};

struct hprof_thread {
    /*
     * The thread's object, or NULL if the dump has none. Its retained size includes the objects
     * that only its stack holds.
     */
    const struct hprof_object *object;
    const char *name;  /* or NULL */
    const char *state; /* a name of java.lang.Thread.State, or NULL */
    /* Its serial in the dump; HPROF_ABSENT for a virtual thread that is not a root. */
    uint64_t serial;
    uint64_t priority; /* or HPROF_ABSENT */
    uint64_t daemon;   /* 0, 1 or HPROF_ABSENT */
    bool is_virtual;
    bool out_of_memory;   /* it threw the OutOfMemoryError that caused the dump */
    uint64_t frame_count; /* HPROF_ABSENT if the dump has no stack for it */
    const struct hprof_stack_frame *frames;
    const struct hprof_stack_object *objects; /* held by its stack, but by no known frame */
    const struct hprof_thread_local *locals;
    /* Threads with equal stacks have the same number. They count from 0 in the order of the rows.
     */
    uint64_t stack_number;
    const char *name_pattern; /* the name with `*` in place of each number, or NULL */
    /* The one of `frames` that says best what the thread is doing, or NULL. */
    const struct hprof_stack_frame *key_frame;
};

typedef bool hprof_thread_fn(void *context, const struct hprof_thread *thread);

/* Visits the live threads whose objects match, most retained bytes first and then by serial. */
HPROF_API enum hprof_status hprof_heap_threads(struct hprof_heap *heap,
                                               const struct hprof_query *query,
                                               hprof_thread_fn *visit, void *context);

HPROF_END_DECLS
#endif
