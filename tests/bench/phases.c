/*
 * Times each phase of a first `objects` through the progress callback. A phase's cores are its CPU
 * time over its duration, so those near 1 are the serial part.
 *
 * usage: phases DUMP INDEX_FOLDER
 */
#include <err.h>
#include <hprof/heap.h>
#include <stdio.h>
#include <time.h>

struct stopwatch {
    const char *phase;
    double wall, cpu;
};

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool lap(void *context, const char *phase, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    struct stopwatch *watch = context;
    if (phase == watch->phase)
        return true;
    struct stopwatch now = {phase, seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)};
    if (watch->phase)
        printf("%s\t%.4f\t%.4f\n", watch->phase, now.wall - watch->wall, now.cpu - watch->cpu);
    *watch = now;
    return true;
}

static bool ignore(void *context, const struct hprof_object *object)
{
    (void)context, (void)object;
    return true;
}

int main(int count, char **arguments)
{
    if (count != 3)
        errx(2, "usage: phases DUMP INDEX_FOLDER");
    struct stopwatch watch = {0};
    struct hprof_error error = {0};
    struct hprof_heap_options options = {sizeof options, .index_dir = arguments[2], .progress = lap,
                                         .progress_context = &watch};
    lap(&watch, "opening", 0, 0);
    struct hprof_heap *heap = hprof_heap_open(arguments[1], &options, &error);
    if (!heap)
        errx(1, "%s", error.message);
    struct hprof_query query = {sizeof query, .limit = 25};
    if (hprof_heap_objects(heap, &query, ignore, NULL) || hprof_heap_save_index(heap))
        errx(1, "%s", hprof_heap_error(heap)->message);
    lap(&watch, "closing", 0, 0);
    hprof_heap_close(heap);
    lap(&watch, NULL, 0, 0);
    return 0;
}
