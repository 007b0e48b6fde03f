/* Writes the runtime's heap dump. One helper thread walks each heap, and all share one file. */
#include "runtime.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BUFFER_BYTES (128 << 10)

/* The buffers are reserved in advance, because a dump is needed most when memory has run out. */
static char buffers[1 + THREADS][BUFFER_BYTES];

struct walker {
    pthread_t handle;
    bool started;
    struct hprof_writer *writer;
    const struct thread *thread;
};

static void lock(void *mutex)
{
    pthread_mutex_lock(mutex);
}

static void unlock(void *mutex)
{
    pthread_mutex_unlock(mutex);
}

static void declare_type(struct hprof_writer *writer, struct type *type)
{
    /* Analyzers recognize a weak reference by its superclasses and its `referent` field. */
    static struct hprof_writer_class reference, weak_reference;
    struct hprof_class_spec spec = {.size = sizeof spec,
                                    .instance_size = type->size,
                                    .fields = type->fields,
                                    .field_count = type->field_count};
    if (type == &weak_type) {
        spec.name = "java.lang.ref.Reference";
        hprof_write_class(writer, &reference, &spec);
        spec.name = "java.lang.ref.WeakReference";
        spec.field_count = 0;
        spec.super = &reference;
        hprof_write_class(writer, &weak_reference, &spec);
        spec.super = &weak_reference;
    } else if (type == &list_type) {
        spec.extras = HPROF_EXTRA_SIZE | HPROF_EXTRA_ITEMS;
    } else if (type == &text_type) {
        spec.extras = HPROF_EXTRA_SIZE | HPROF_EXTRA_TEXT;
    }
    spec.name = type->name;
    hprof_write_class(writer, &type->declared, &spec);
}

/* A global is declared as a static field, so that its name appears in every path through it. */
static void declare_global(struct hprof_writer *writer, const struct runtime *runtime)
{
    static struct hprof_writer_class globals;
    static struct hprof_static_spec global;
    global = (struct hprof_static_spec){runtime->global_name, HPROF_TYPE_OBJECT,
                                        HPROF_ID(runtime->global)};
    struct hprof_class_spec spec = {
        .size = sizeof spec, .name = "runtime.Globals", .statics = &global, .static_count = 1};
    hprof_write_class(writer, &globals, &spec);
}

static void declare_thread(struct hprof_writer *writer, struct thread *thread)
{
    struct hprof_frame_spec frames[MAX_FRAMES];
    for (unsigned i = 0; i < thread->depth; i++)
        frames[i] = thread->stack[thread->depth - 1 - i].location;
    hprof_write_thread(writer, &thread->declared, HPROF_ID(thread->object),
                       thread->object->name->bytes, frames, thread->depth);
}

static uint64_t resident_bytes(void)
{
    char text[128] = "", *second;
    int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return HPROF_ABSENT;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    if (length <= 0 || !strtoull(text, &second, 10))
        return HPROF_ABSENT;
    return strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void write_statistics(struct hprof_writer *writer, const struct runtime *runtime)
{
    uint64_t used = 0, allocations = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        used += (uint64_t)(runtime->threads[i].top - runtime->threads[i].heap);
        allocations += runtime->threads[i].allocations;
    }
    hprof_write_native(writer, "Heap", THREADS * HEAP_BYTES, used, used);
    hprof_write_native(writer, "Mark stack", 0, 0, runtime->peak_mark_stack);
    hprof_write_native(writer, "Dump buffers", sizeof buffers, sizeof buffers, HPROF_ABSENT);
    hprof_write_process(writer, resident_bytes(), HPROF_ABSENT, NULL, HPROF_TRACKING_ON);
    hprof_write_counter(writer, "heap.allocations", (int64_t)allocations, "events", "heap");
    hprof_write_counter(writer, "gc.collections", (int64_t)runtime->collections, "events", "gc");
    hprof_write_counter(writer, "gc.cpu_time", (int64_t)runtime->collector_ns, "nanoseconds", "gc");
    hprof_write_references(writer, HPROF_PROCESSED_WEAK, runtime->weak_processed, runtime->weak_ns);
}

static void write_cell(struct hprof_writer *writer, const struct object *cell)
{
    const struct hprof_writer_class *cls = &cell->type->declared;
    struct hprof_object_spec spec = {
        .size = sizeof spec, .id = HPROF_ID(cell), .own_size = cell->bytes};
    if (cell->type == &list_type) {
        spec.items = ((const struct list *)cell)->length;
        hprof_write_object(writer, cls, &spec);
        hprof_write_elements(writer, ((const struct list *)cell)->items, spec.items);
    } else if (cell->type == &text_type) {
        spec.text = ((const struct text *)cell)->length;
        hprof_write_object(writer, cls, &spec);
        hprof_write_elements(writer, ((const struct text *)cell)->bytes, spec.text);
    } else {
        hprof_write_instance(writer, cls, HPROF_ID(cell), cell);
    }
}

static void *walk(void *argument)
{
    struct walker *walker = argument;
    const struct thread *thread = walker->thread;
    for (unsigned i = 0; i < thread->depth; i++)
        hprof_write_root(walker->writer, HPROF_ROOT_JAVA_FRAME, HPROF_ID(thread->stack[i].local),
                         &thread->declared, thread->depth - 1 - i);
    FOR_EACH_CELL(cell, thread)
    {
        if (cell->type)
            write_cell(walker->writer, cell);
    }
    hprof_writer_finish(walker->writer);
    return NULL;
}

static void write_heaps(struct hprof_writer *writer, const struct runtime *runtime)
{
    struct walker walkers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        walkers[i].writer = hprof_writer_fork(writer, buffers[1 + i], BUFFER_BYTES);
        walkers[i].thread = &runtime->threads[i];
        walkers[i].started = !pthread_create(&walkers[i].handle, NULL, walk, &walkers[i]);
        if (!walkers[i].started)
            walk(&walkers[i]);
    }
    for (unsigned i = 0; i < THREADS; i++)
        if (walkers[i].started)
            pthread_join(walkers[i].handle, NULL);
}

bool runtime_dump(struct runtime *runtime, const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        warn("cannot create %s", path);
        return false;
    }
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    struct hprof_vm_layout layout = {
        .size = sizeof layout, .header = sizeof(struct object), .alignment = GRANULE};
    struct hprof_writer_options options = {.size = sizeof options,
                                           .producer = "demo runtime",
                                           .layout = &layout,
                                           .lock = lock,
                                           .unlock = unlock,
                                           .lock_context = &mutex};
    struct hprof_writer *writer = hprof_writer_open_fd(fd, buffers[0], BUFFER_BYTES, &options);
    for (unsigned i = 0; i < runtime->type_count; i++)
        declare_type(writer, runtime->types[i]);
    declare_global(writer, runtime);
    for (unsigned i = 0; i < THREADS; i++)
        declare_thread(writer, &runtime->threads[i]);
    write_statistics(writer, runtime);
    write_heaps(writer, runtime);

    bool written = hprof_writer_finish(writer) == HPROF_OK, closed = !close(fd);
    if (!written)
        warnx("%s", hprof_writer_error(writer)->message);
    else if (!closed)
        warn("cannot write %s", path);
    if (!written || !closed)
        unlink(path);
    return written && closed;
}
