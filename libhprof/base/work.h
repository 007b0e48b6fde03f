/* Runs the phases of a long job: on several threads, with progress, until the first error. */
#ifndef HP_BASE_WORK_H
#define HP_BASE_WORK_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

#define HP_MAX_THREADS 256

struct hp_work {
    unsigned threads;
    struct hprof_error *error; /* for the thread that owns the job */
    hprof_progress_fn *progress;
    void *progress_context;
    const char *phase;
    uint64_t done, total;
    pthread_mutex_t lock;
};

/* `threads` may be 0, for one on each usable core. There is nothing to release. */
void hp_work_init(struct hp_work *work, unsigned threads, hprof_progress_fn *progress,
                  void *context, struct hprof_error *error);
/* Both return false, with the error set, when the job is cancelled. */
bool hp_work_phase(struct hp_work *work, const char *phase, uint64_t total);
bool hp_work_advance(struct hp_work *work, uint64_t amount, struct hprof_error *error);

/* No two tasks run at once under one `worker`, which is below work->threads. */
typedef bool hp_task_fn(void *context, uint64_t task, unsigned worker, struct hprof_error *error);

/* Starts tasks 0 to `count` - 1 in order, and waits. If threads cannot start, fewer do the job. */
bool hp_work_run(struct hp_work *work, uint64_t count, hp_task_fn *task, void *context);

#endif
