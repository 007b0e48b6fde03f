/*
 * A small runtime with typed objects, a heap for each thread and a stop-the-world collector. heap.c
 * has the allocator and the collector, and dump.c has everything that the runtime needs to write
 * heap dumps. shop.c is a program that runs on it.
 */
#ifndef DEMO_RUNTIME_H
#define DEMO_RUNTIME_H

#include <hprof/writer.h>
#include <pthread.h>

#define THREADS 4
#define GRANULE 16      /* every size is a multiple of this */
#define SIZE_CLASSES 32 /* cells of fewer granules than this go onto free lists */
#define MAX_FRAMES 8
#define MAX_TYPES 16

/* The collector finds references by the same descriptors that the writer takes. */
struct type {
    const char *name;
    size_t size;
    const struct hprof_field_spec *fields;
    size_t field_count;
    struct hprof_writer_class declared;
};

struct object {
    _Alignas(GRANULE) struct type *type; /* null in a free cell */
    uint32_t bytes;
    bool marked;
};

struct text {
    struct object header;
    uint32_t length;
    char bytes[];
};

struct list {
    struct object header;
    uint32_t length;
    void *items[];
};

struct weak {
    struct object header;
    void *referent;
};

struct thread_object {
    struct object header;
    struct text *name;
};

struct frame {
    struct hprof_frame_spec location;
    void *local;
};

struct thread {
    pthread_t handle;
    struct thread_object *object;
    struct frame stack[MAX_FRAMES];
    unsigned depth;
    char *heap, *top;
    struct free_cell *free_cells[SIZE_CLASSES];
    uint64_t allocations;
    struct hprof_writer_thread declared;
};

struct runtime {
    struct thread threads[THREADS];
    struct type *types[MAX_TYPES];
    unsigned type_count;
    const char *global_name; /* the program's one global variable */
    void *global;
    uint64_t collections, collector_ns, weak_processed, weak_ns, peak_mark_stack;
};

extern struct type text_type, list_type, weak_type, thread_type;

#define HEAP_BYTES ((size_t)64 << 20) /* reserved for each thread */
#define MARK_STACK_BYTES (THREADS * HEAP_BYTES / GRANULE * sizeof(void *))

#define FOR_EACH_CELL(cell, thread)                                                       \
    for (struct object * (cell) = (void *)(thread)->heap; (char *)(cell) < (thread)->top; \
         (cell) = (void *)((char *)(cell) + (cell)->bytes))

/* Pushes a frame that holds `local`. */
#define ENTER(thread, local)              \
    ((thread)->stack[(thread)->depth++] = \
         (struct frame){{.method = __func__, .file = __FILE__, .line = __LINE__}, (local)})
#define LEAVE(thread) ((thread)->depth--)

void runtime_start(struct runtime *runtime);
void runtime_register(struct runtime *runtime, struct type *type);
/* These two need the world stopped. On failure, runtime_dump() prints why and returns false. */
void runtime_collect(struct runtime *runtime);
bool runtime_dump(struct runtime *runtime, const char *path);

/* These allocate zeroed objects. They end the process if the heap is full. */
void *new_object(struct thread *thread, struct type *type, size_t alignment);
struct list *new_list(struct thread *thread, uint32_t length);
struct text *new_text(struct thread *thread, const char *prefix, unsigned number);
#define NEW(thread, name) ((struct name *)new_object(thread, &name##_type, _Alignof(struct name)))

#endif
