/*
 * roster.c finds the threads and their roots; stack.c and java.c describe one thread at a time,
 * which threads.c hands to the caller.
 */
#ifndef HP_ANALYSIS_THREADS_THREADS_H
#define HP_ANALYSIS_THREADS_THREADS_H

#include "analysis/query.h"
#include "model/object.h"

struct hp_thread {
    uint64_t retained, serial;
    uint64_t trace;  /* the offset of its TRACE, or 0 */
    uint32_t node;   /* or 0 */
    uint32_t number; /* in order of discovery */
};

struct hp_stack_root {
    uint64_t position; /* the thread's number << 32 | frame; UINT32_MAX is no frame */
    uint64_t retained;
    uint32_t node;
    enum hprof_root_kind kind;
};

struct hp_threads {
    struct hprof_heap *heap;
    bool no_values;
    HP_LIST(struct hp_thread) list;
    HP_LIST(struct hp_stack_root) roots;  /* by position, then most retained first */
    struct hp_map frames, traces, starts; /* id or serial -> offset of the record */
    struct hp_map loads;                  /* class serial -> struct hp_class_load * */
    struct hp_map by_serial, by_node;     /* -> 1 + the thread's number */

    /* java.c fills these on first use. */
    struct hp_map virtual_states; /* value of VirtualThread.state -> const char * */
    struct hp_map statics;        /* id -> struct hp_static * */
    uint32_t classes_mapped;      /* in `statics` */
    struct hp_arena arena;

    struct hp_arena row; /* for what lives until the next thread */
};

bool hp_threads_find(struct hp_threads *threads);
void hp_threads_free(struct hp_threads *threads);

/* Points at the name in `row` or in the heap, or leaves `*name` null where there is none. */
bool hp_thread_name(struct hp_threads *threads, const struct hp_thread *thread, const char **name);
/* Sets the names and line of a frame, unless the stack is not that deep. */
bool hp_thread_frame(struct hp_threads *threads, const struct hp_thread *thread, uint32_t depth,
                     struct hprof_stack_frame *frame);
/* That of a java.lang.Thread, as above. */
bool hp_java_thread_name(struct hp_threads *threads, const struct hp_object *thread,
                         const char **name);

/* Decodes the top-level record at an offset. All of it is zero for offset 0. */
struct hprof_record hp_threads_record(const struct hp_threads *threads, uint64_t offset);
/* Zeroed memory in `row`, or null with the error set. */
void *hp_threads_take(struct hp_threads *threads, size_t size);
const char *hp_threads_copy(struct hp_threads *threads, const char *text);
/* Describes a node above 0 in `row`, with its label unless `label` is null. Null on failure. */
const struct hprof_object *hp_threads_object(struct hp_threads *threads, uint32_t node,
                                             const char **label);

/* Sets the frames, the objects and out_of_memory. */
bool hp_describe_stack(struct hp_threads *threads, const struct hp_thread *thread,
                       struct hprof_thread *row);

bool hp_is_virtual_thread(const struct hp_class *cls);
bool hp_learn_virtual_states(struct hp_threads *threads);
/* After that: whether the object says that it has started and not ended. */
bool hp_thread_is_alive(const struct hp_threads *threads, uint32_t node);
/* Sets what the fields of a java.lang.Thread tell, and leaves the rest. */
bool hp_describe_java_thread(struct hp_threads *threads, uint32_t node, struct hprof_thread *row);

#endif
