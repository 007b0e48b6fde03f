/* Allocation, and a mark-and-sweep collector with weak references. */
#include "runtime.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

struct free_cell {
    struct object header;
    struct free_cell *next;
};

static const struct hprof_field_spec weak_fields[] = {
    HPROF_FIELD(struct weak, referent, HPROF_TYPE_OBJECT)};
static const struct hprof_field_spec thread_fields[] = {
    HPROF_FIELD(struct thread_object, name, HPROF_TYPE_OBJECT)};

struct type text_type = {.name = "runtime.Text", .size = sizeof(struct text)};
struct type list_type = {.name = "runtime.List", .size = sizeof(struct list)};
struct type weak_type = {
    .name = "runtime.Weak", .size = sizeof(struct weak), HPROF_FIELDS(weak_fields)};
struct type thread_type = {
    .name = "runtime.Thread", .size = sizeof(struct thread_object), HPROF_FIELDS(thread_fields)};

static void *reserve(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        err(1, "cannot reserve %zu bytes", bytes);
    return memory;
}

static struct object *bump(struct thread *thread, size_t bytes)
{
    if (bytes > HEAP_BYTES - (size_t)(thread->top - thread->heap))
        errx(1, "the heap is full");
    struct object *cell = (void *)thread->top;
    thread->top += bytes;
    cell->bytes = (uint32_t)bytes;
    return cell;
}

static void *allocate(struct thread *thread, struct type *type, size_t bytes, size_t alignment)
{
    size_t granules = (bytes + GRANULE - 1) / GRANULE, gap = -(uintptr_t)thread->top % alignment;
    struct object *cell;
    if (alignment == GRANULE && granules < SIZE_CLASSES && thread->free_cells[granules]) {
        cell = &thread->free_cells[granules]->header;
        thread->free_cells[granules] = thread->free_cells[granules]->next;
        memset(cell + 1, 0, cell->bytes - sizeof *cell);
    } else {
        if (gap)
            bump(thread, gap);
        cell = bump(thread, granules * GRANULE);
    }
    cell->type = type;
    thread->allocations++;
    return cell;
}

void *new_object(struct thread *thread, struct type *type, size_t alignment)
{
    return allocate(thread, type, type->size, alignment);
}

struct list *new_list(struct thread *thread, uint32_t length)
{
    struct list *list = allocate(thread, &list_type,
                                 offsetof(struct list, items) + length * sizeof(void *), GRANULE);
    list->length = length;
    return list;
}

struct text *new_text(struct thread *thread, const char *prefix, unsigned number)
{
    size_t length = (size_t)snprintf(NULL, 0, "%s%u", prefix, number);
    struct text *text =
        allocate(thread, &text_type, offsetof(struct text, bytes) + length + 1, GRANULE);
    text->length = (uint32_t)snprintf(text->bytes, length + 1, "%s%u", prefix, number);
    return text;
}

void runtime_register(struct runtime *runtime, struct type *type)
{
    if (runtime->type_count == MAX_TYPES)
        errx(1, "too many types");
    runtime->types[runtime->type_count++] = type;
}

void runtime_start(struct runtime *runtime)
{
    runtime_register(runtime, &text_type);
    runtime_register(runtime, &list_type);
    runtime_register(runtime, &weak_type);
    runtime_register(runtime, &thread_type);
    for (unsigned i = 0; i < THREADS; i++) {
        struct thread *thread = &runtime->threads[i];
        thread->heap = thread->top = reserve(HEAP_BYTES);
        thread->object = new_object(thread, &thread_type, GRANULE);
        thread->object->name = new_text(thread, "worker-", i);
    }
}

struct marker {
    void **stack;
    size_t depth;
};

static void mark_object(struct marker *marker, void *pointer)
{
    struct object *object = pointer;
    if (object && !object->marked) {
        object->marked = true;
        marker->stack[marker->depth++] = object;
    }
}

static void mark_children(struct marker *marker, struct object *object)
{
    const struct type *type = object->type;
    for (uint32_t i = 0; type == &list_type && i < ((struct list *)object)->length; i++)
        mark_object(marker, ((struct list *)object)->items[i]);
    for (size_t i = 0; type != &weak_type && i < type->field_count; i++) {
        void *target = NULL;
        if (type->fields[i].type == HPROF_TYPE_OBJECT)
            memcpy(&target, (char *)object + type->fields[i].offset, sizeof target);
        mark_object(marker, target);
    }
}

static void mark(struct runtime *runtime)
{
    struct marker marker = {.stack = reserve(MARK_STACK_BYTES)};
    mark_object(&marker, runtime->global);
    for (struct thread *thread = runtime->threads; thread < runtime->threads + THREADS; thread++) {
        mark_object(&marker, thread->object);
        for (unsigned i = 0; i < thread->depth; i++)
            mark_object(&marker, thread->stack[i].local);
    }
    while (marker.depth) {
        if (marker.depth * sizeof(void *) > runtime->peak_mark_stack)
            runtime->peak_mark_stack = marker.depth * sizeof(void *);
        mark_children(&marker, marker.stack[--marker.depth]);
    }
    munmap(marker.stack, MARK_STACK_BYTES);
}

static void clear_weak_references(struct runtime *runtime, struct thread *thread)
{
    FOR_EACH_CELL(cell, thread)
    {
        struct weak *weak = (struct weak *)cell;
        if (cell->type != &weak_type || !cell->marked || !weak->referent)
            continue;
        runtime->weak_processed++;
        if (!((struct object *)weak->referent)->marked)
            weak->referent = NULL;
    }
}

static void sweep(struct thread *thread)
{
    FOR_EACH_CELL(cell, thread)
    {
        size_t granules = cell->bytes / GRANULE;
        if (cell->type && !cell->marked) {
            cell->type = NULL;
            if (cell->bytes >= sizeof(struct free_cell) && granules < SIZE_CLASSES) {
                ((struct free_cell *)cell)->next = thread->free_cells[granules];
                thread->free_cells[granules] = (struct free_cell *)cell;
            }
        }
        cell->marked = false;
    }
}

#define NANOSECONDS_PER_SECOND 1000000000

static uint64_t cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void runtime_collect(struct runtime *runtime)
{
    uint64_t start = cpu_nanoseconds();
    mark(runtime);
    uint64_t marked = cpu_nanoseconds();
    for (unsigned i = 0; i < THREADS; i++)
        clear_weak_references(runtime, &runtime->threads[i]);
    runtime->weak_ns += cpu_nanoseconds() - marked;
    for (unsigned i = 0; i < THREADS; i++)
        sweep(&runtime->threads[i]);
    runtime->collector_ns += cpu_nanoseconds() - start;
    runtime->collections++;
}
