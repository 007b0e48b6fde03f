/* Runs the phases of a long job on several threads, reports progress, and stops at an error. */
#ifndef HP_BASE_WORK_H
#define HP_BASE_WORK_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

#define HP_MAX_THREADS 256

struct hp_work {
    unsigned threads;
    struct hprof_error *error; /* only the thread that owns the job uses it directly */
    hprof_progress_fn *progress;
    void *progress_context;
    const char *phase;
    uint64_t done, total;
    pthread_mutex_t lock;
};

/* If `threads` is 0, there is one thread for each usable core. There is nothing to release. */
void hp_work_init(struct hp_work *work, unsigned threads, hprof_progress_fn *progress,
                  void *context, struct hprof_error *error);
/* Both return false, with the error set, when the job is cancelled. */
bool hp_work_phase(struct hp_work *work, const char *phase, uint64_t total);
bool hp_work_advance(struct hp_work *work, uint64_t amount, struct hprof_error *error);

/* `worker` is below work->threads, and two tasks never run at once with the same `worker`. */
typedef bool hp_task_fn(void *context, uint64_t task, unsigned worker, struct hprof_error *error);

/*
 * Starts tasks 0 to `count` - 1 in order, and waits for them. If some threads cannot be created,
 * the others do their share.
 */
bool hp_work_run(struct hp_work *work, uint64_t count, hp_task_fn *task, void *context);

#endif
